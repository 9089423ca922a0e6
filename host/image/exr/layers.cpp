#include "host/image/exr/layers.h"

#include <algorithm>
#include <map>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <warpath/error.h>

#include "host/image/planes.h"

namespace warpath {
namespace {

// The channels of one part that share a prefix.
struct NamedLayer {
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

std::vector<NamedLayer> group_channels(std::span<const PartOutline> parts) {
  std::vector<NamedLayer> layers;
  for (int part = 0; part < std::ssize(parts); ++part) {
    std::map<std::string, std::map<std::string, std::string>> groups;
    for (const std::string& channel : parts[part].channels) {
      const std::size_t dot = channel.rfind('.');
      const std::string prefix = dot == std::string::npos ? "" : channel.substr(0, dot);
      groups[prefix].emplace(boost::to_lower_copy(channel.substr(dot + 1)), channel);
    }
    for (auto& [prefix, channels] : groups) layers.push_back({part, parts[part].name, prefix, std::move(channels)});
  }
  return layers;
}

std::vector<NamedLayer> find_colour_layers(std::span<const PartOutline> parts) {
  std::vector<NamedLayer> layers = group_channels(parts);
  std::erase_if(layers, [](const NamedLayer& layer) { return layer.colour() == std::array<std::string, 3>(); });
  return layers;
}

// The higher, the more likely the main picture; 0 for layers that are known not to be.
int prominence(const NamedLayer& layer) {
  const std::string name = boost::to_lower_copy(layer.name());
  const std::string ending = name.substr(name.rfind('.') + 1);
  const auto among = [&](std::initializer_list<std::string_view> names) { return std::ranges::count(names, ending); };
  if (among({"albedo", "n", "normal", "p", "position", "depth", "variance", "meanvariance", "relativevariance"})) {
    return 0;
  }
  const bool usual_name = among({"", "beauty", "color", "colour", "combined", "image", "rgb", "rgba"}) > 0;
  return 1 + (usual_name ? 4 : 0) + (layer.prefix.empty() ? (layer.part == 0 ? 2 : 1) : 0);
}

std::string list_names(std::vector<std::string> names, std::size_t most) {
  if (names.size() > most) {
    names.resize(most);
    names.emplace_back("...");
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string list_channels(std::span<const PartOutline> parts) {
  std::vector<std::string> names;
  for (const PartOutline& part : parts) names.insert(names.end(), part.channels.begin(), part.channels.end());
  return list_names(std::move(names), 12);
}

// A layer that may be asked for by its name, with or without its part's.
struct Candidate {
  AnyLayer layer;
  std::string whole_name;
  bool is_component = false;  // one channel of a colour or a vector
};

// The group's colour, or else its vector, or else its only channel; no channels if it has none of those.
AnyLayer whole_layer_of(const NamedLayer& group) {
  AnyLayer layer{group.part, group.name()};
  if (const auto colour = group.colour(); std::ranges::count(colour, "") == 0) {
    layer.stored.assign(colour.begin(), colour.end());
    layer.names.assign(colour_names.begin(), colour_names.end());
    layer.is_colour = true;
    if (const std::string alpha = group.find("a", "alpha"); !alpha.empty()) {
      layer.stored.push_back(alpha);
      layer.names.emplace_back("A");
    }
    return layer;
  }
  for (const std::string_view letters : {"xyz", "xy", "uv", "rg"}) {
    const auto is_present = [&](char letter) { return group.channels.contains({letter}); };
    if (!std::ranges::all_of(letters, is_present) || (letters == "rg" && layer.name.empty())) continue;
    for (const char letter : letters) layer.stored.push_back(group.channels.at({letter}));
    break;
  }
  // "Depth.Z" is the layer Depth, but "GBuffer.depth" is a layer by itself.
  const auto& [ending, first] = *group.channels.begin();
  if (group.channels.size() == 1 && ending.size() == 1 && !layer.name.empty()) layer.stored = {first};
  layer.names = layer.stored;
  return layer;
}

std::vector<Candidate> find_candidates(std::span<const PartOutline> parts) {
  std::vector<Candidate> candidates;
  for (const NamedLayer& group : group_channels(parts)) {
    const std::string part = group.part_name.empty() ? "" : group.part_name + ".";
    const AnyLayer whole = whole_layer_of(group);
    if (!whole.stored.empty()) candidates.push_back({whole, group.prefix.empty() ? whole.name : part + whole.name});
    for (const auto& [ending, channel] : group.channels) {
      const bool is_component = std::ranges::count(whole.stored, channel) > 0 && channel != "A";
      candidates.push_back({{group.part, channel, {channel}, {channel}}, part + channel, is_component});
    }
  }
  return candidates;
}

// The higher, the better; 0 for no match.
int match(const Candidate& candidate, const std::string& wanted) {
  static const std::map<std::string, std::string> channels_of_options{
      {"alpha", "A"}, {"depth", "Z"}, {"normal", "N"}, {"position", "P"}, {"variance", "MeanVariance"}};
  const std::string& name = candidate.layer.name;
  const std::string lower = boost::to_lower_copy(wanted);
  if (wanted == name || wanted == candidate.whole_name) return candidate.is_component ? 4 : 5;
  if (lower == boost::to_lower_copy(name)) return 3;
  if (channels_of_options.contains(lower) && channels_of_options.at(lower) == name) return 2;
  const bool is_ending = boost::to_lower_copy("." + candidate.whole_name).ends_with("." + lower);
  return is_ending && (!candidate.is_component || lower.find('.') != std::string::npos) ? 1 : 0;
}

}  // namespace

std::vector<std::string> layer_names(std::span<const PartOutline> parts) {
  std::vector<std::string> names;
  for (const Candidate& candidate : find_candidates(parts)) {
    if (!candidate.is_component && !candidate.layer.name.empty()) names.push_back(candidate.layer.name);
  }
  return names;
}

std::optional<AnyLayer> choose_any_layer(std::span<const PartOutline> parts, const std::string& wanted,
                                         const std::string& file) {
  std::vector<Candidate> found = find_candidates(parts);
  if (wanted.empty()) {
    std::erase_if(found, [](const Candidate& candidate) { return candidate.is_component; });
    if (found.size() == 1 && !found[0].layer.is_colour) return found[0].layer;
    return std::nullopt;
  }
  int best = 1;
  for (const Candidate& candidate : found) best = std::max(best, match(candidate, wanted));
  std::erase_if(found, [&](const Candidate& candidate) { return match(candidate, wanted) < best; });
  if (found.size() == 1) return found[0].layer;

  constexpr std::size_t most = 40;
  if (found.empty()) {
    const std::vector<std::string> names = layer_names(parts);
    throw Error(fmt::format("{}: it has no layer named {} (it has {}); name another layer", file, wanted,
                            names.empty() ? "only its main picture" : list_names(names, most)));
  }
  std::vector<std::string> names(found.size());
  std::ranges::transform(found, names.begin(), &Candidate::whole_name);
  throw Error(fmt::format("{}: {} could be any of the layers {}; name one", file, wanted, list_names(names, most)));
}

std::vector<std::string> words_of_layer(const std::string& name) {
  std::size_t dot = name.rfind('.');
  if (dot != std::string::npos && dot > 0 && dot + 2 == name.size()) dot = name.rfind('.', dot - 1);
  std::vector<std::string> words;
  unsigned char last = ' ';
  for (const unsigned char letter : name.substr(dot + 1)) {
    const bool begins = std::isalpha(last) == 0 || (std::islower(last) != 0 && std::isupper(letter) != 0);
    last = letter;
    if (std::isalpha(letter) == 0) continue;
    if (begins) words.emplace_back();
    words.back() += static_cast<char>(std::tolower(letter));
  }
  return words;
}

ColourLayer choose_layer(std::span<const PartOutline> parts, const std::string& wanted, const std::string& file) {
  const auto score = [&](const NamedLayer& layer) -> int {
    if (wanted.empty()) return prominence(layer);
    const std::string whole_name = layer.part_name + "." + layer.prefix;
    if (wanted == layer.name() || wanted == whole_name) return 3;
    if (boost::iequals(wanted, layer.name())) return 2;
    return boost::iends_with(whole_name, "." + wanted) ? 1 : 0;
  };
  std::vector<NamedLayer> layers = find_colour_layers(parts);
  int best = 1;
  for (const NamedLayer& layer : layers) best = std::max(best, score(layer));
  std::erase_if(layers, [&](const NamedLayer& layer) { return score(layer) < best; });

  if (layers.empty()) {
    throw Error(fmt::format("{}: it has no R, G and B and no luminance Y{} (its channels are {}); {}", file,
                            wanted.empty() ? "" : " in a layer named " + wanted, list_channels(parts),
                            wanted.empty() ? "write it as RGB" : "name another layer"));
  }
  if (layers.size() > 1) {
    std::vector<std::string> names;
    names.reserve(layers.size());
    for (const NamedLayer& layer : layers) {
      names.push_back(layer.part_name.empty() || layer.prefix.empty() ? layer.name()
                                                                      : layer.part_name + "." + layer.prefix);
    }
    throw Error(fmt::format("{}: the picture could be any of the layers {}; name one, or write it to its own file",
                            file, fmt::join(names, ", ")));
  }
  const NamedLayer& layer = layers[0];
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
