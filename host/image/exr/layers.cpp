#include "host/image/exr/layers.h"

#include <algorithm>
#include <map>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <warpath/error.h>

#include "host/image/planes.h"

namespace warpath {
namespace {

// The channels of one part that share a prefix.
struct Layer {
  int part = 0;
  std::string part_name;
  std::string prefix;                           // without the last dot
  std::map<std::string, std::string> channels;  // whole names, by their lower-case ending

  std::string name() const { return prefix.empty() ? part_name : prefix; }

  std::string find(const char* letter, const char* word) const {
    const auto found = channels.contains(letter) ? channels.find(letter) : channels.find(word);
    return found == channels.end() ? "" : found->second;
  }

  std::array<std::string, 3> colour() const {
    std::array<std::string, 3> names = {find("r", "red"), find("g", "green"), find("b", "blue")};
    if (names != std::array<std::string, 3>() || channels.contains("x") || channels.contains("ry")) return names;
    const std::string grey = find("y", "luminance");
    return {grey, grey, grey};
  }
};

std::vector<Layer> find_colour_layers(std::span<const PartOutline> parts) {
  std::vector<Layer> layers;
  for (int part = 0; part < std::ssize(parts); ++part) {
    std::map<std::string, std::map<std::string, std::string>> groups;
    for (const std::string& channel : parts[part].channels) {
      const std::size_t dot = channel.rfind('.');
      const std::string prefix = dot == std::string::npos ? "" : channel.substr(0, dot);
      groups[prefix].emplace(boost::to_lower_copy(channel.substr(dot + 1)), channel);
    }
    for (auto& [prefix, channels] : groups) layers.push_back({part, parts[part].name, prefix, std::move(channels)});
  }
  std::erase_if(layers, [](const Layer& layer) { return layer.colour() == std::array<std::string, 3>(); });
  return layers;
}

// The higher, the more likely the main picture; 0 for layers that are known not to be.
int prominence(const Layer& layer) {
  const std::string name = boost::to_lower_copy(layer.name());
  const std::string ending = name.substr(name.rfind('.') + 1);
  const auto among = [&](std::initializer_list<std::string_view> names) { return std::ranges::count(names, ending); };
  if (among({"albedo", "n", "normal", "p", "position", "depth", "variance", "meanvariance", "relativevariance"})) {
    return 0;
  }
  const bool usual_name = among({"", "beauty", "color", "colour", "combined", "image", "rgb", "rgba"}) > 0;
  return 1 + (usual_name ? 4 : 0) + (layer.prefix.empty() ? (layer.part == 0 ? 2 : 1) : 0);
}

std::string list_channels(std::span<const PartOutline> parts) {
  constexpr std::size_t most = 12;
  std::vector<std::string> names;
  for (const PartOutline& part : parts) names.insert(names.end(), part.channels.begin(), part.channels.end());
  if (names.size() > most) {
    names.resize(most);
    names.emplace_back("...");
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

ColourLayer choose_layer(std::span<const PartOutline> parts, const std::string& wanted, const std::string& file) {
  const auto score = [&](const Layer& layer) -> int {
    if (wanted.empty()) return prominence(layer);
    return wanted == layer.name() || wanted == layer.part_name + "." + layer.prefix;
  };
  std::vector<Layer> layers = find_colour_layers(parts);
  int best = 1;
  for (const Layer& layer : layers) best = std::max(best, score(layer));
  std::erase_if(layers, [&](const Layer& layer) { return score(layer) < best; });

  if (layers.empty()) {
    throw Error(fmt::format("{}: it has no R, G and B and no luminance Y{} (its channels are {}); {}", file,
                            wanted.empty() ? "" : " in a layer named " + wanted, list_channels(parts),
                            wanted.empty() ? "write it as RGB" : "name another layer"));
  }
  if (layers.size() > 1) {
    std::vector<std::string> names;
    names.reserve(layers.size());
    for (const Layer& layer : layers) {
      names.push_back(layer.part_name.empty() || layer.prefix.empty() ? layer.name()
                                                                      : layer.part_name + "." + layer.prefix);
    }
    throw Error(fmt::format("{}: the picture could be any of the layers {}; name one, or write it to its own file",
                            file, fmt::join(names, ", ")));
  }
  const Layer& layer = layers[0];
  const ColourLayer chosen{layer.part, layer.prefix.empty() ? "" : layer.prefix + ".", layer.colour(),
                           layer.find("a", "alpha")};
  for (std::size_t channel = 0; channel < colour_names.size(); ++channel) {
    if (!chosen.colour[channel].empty()) continue;
    throw Error(fmt::format("{}: it has no channel {}{} (its channels are {}); write it as RGB", file, chosen.prefix,
                            colour_names[channel], list_channels(parts)));
  }
  return chosen;
}

}  // namespace warpath
