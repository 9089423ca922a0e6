#include "host/import/common/vertex_colors.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "host/image/srgb.h"
#include "host/import/parallel.h"

namespace warpath::import {

bool scale_to_unit_range(std::span<Float4> colors) {
  const auto is_large = [](float channel) { return channel >= 2 && channel <= 255; };
  if (std::ranges::none_of(colors, [&](const Float4& color) { return std::ranges::any_of(color, is_large); }))
    return false;
  for (Float4& color : colors) color = {color[0] / 255, color[1] / 255, color[2] / 255, color[3]};
  return true;
}

bool is_all_black(std::span<const Float4> colors) {
  const auto is_dark = [](float channel) { return std::abs(channel) < 0.01F; };
  return std::ranges::all_of(colors, [&](const Float4& c) { return is_dark(c[0]) && is_dark(c[1]) && is_dark(c[2]); });
}

bool accepts_vertex_colors(const ImportedMaterial& material, Warnings& warnings) {
  if (!material.material.base_color_texture) return true;
  warnings.add(fmt::format("material \"{}\" has a texture, so vertex colours are ignored", material.material.name));
  return false;
}

void decode_srgb(std::span<Float4> colors) {
  for_each_item(colors, [](Float4& color) {
    for (std::size_t channel = 0; channel < 3; ++channel) color[channel] = linear_of_srgb(color[channel]);
  });
}

}  // namespace warpath::import
