// The G-buffer's layers as an image's channels.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <warpath/image.h>
#include <warpath/names.h>

namespace warpath {

inline constexpr std::string_view gbuffer_prefix = "GBuffer.";

inline bool is_gbuffer_channel(const Channel& channel) { return channel.name.starts_with(gbuffer_prefix); }

inline bool holds_ids(GBufferLayer layer) {
  return layer == GBufferLayer::instance || layer == GBufferLayer::material || layer == GBufferLayer::triangle;
}

// A letter for each of the layer's channels; empty if it has only one.
inline std::string_view components_of(GBufferLayer layer) {
  using enum GBufferLayer;
  if (layer == position || layer == normal || layer == geometric_normal || layer == camera_normal) return "XYZ";
  if (layer == flow || layer == flow_backward) return "XY";
  return layer == albedo ? "RGB" : layer == uv ? "UV" : "";
}

inline std::vector<std::string> channels_of(GBufferLayer layer) {
  const std::string stem = std::string(gbuffer_prefix) + name_of(layer);
  std::vector<std::string> names;
  for (const char letter : components_of(layer)) names.push_back(stem + '.' + letter);
  return names.empty() ? std::vector{stem} : names;
}

}  // namespace warpath
