// Finding the picture, or another layer, among the parts and channels of any program's EXR.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace warpath {

struct PartOutline {
  std::string name;
  std::vector<std::string> channels;
};

struct ColourLayer {
  int part = 0;
  std::string prefix;                 // of its channels' names, with the dot
  std::array<std::string, 3> colour;  // whole names; one name three times for luminance
  std::string alpha;                  // empty if there is none
};

// The layer named `wanted`, by its prefix, its part or both; or else the main picture. If no name matches exactly, case
// and leading parts are ignored. Throws, naming `file`, if that lacks a channel or if several layers could be meant.
ColourLayer choose_layer(std::span<const PartOutline> parts, const std::string& wanted, const std::string& file);

struct AnyLayer {
  int part = 0;
  std::string name;
  std::vector<std::string> stored;  // whole names
  std::vector<std::string> names;   // R, G, B and perhaps A for a colour; else the same
  bool is_colour = false;
};

// As read_layer() in warpath/layers.h describes. Returns nothing if `wanted` is empty and there are several layers or
// a colour, since that is for choose_layer().
std::optional<AnyLayer> choose_any_layer(std::span<const PartOutline> parts, const std::string& wanted,
                                         const std::string& file);

// Of the colours, the vectors and the channels that are in neither.
std::vector<std::string> layer_names(std::span<const PartOutline> parts);

// The lower-case words of a layer's name, without a view layer before it: "ViewLayer.CryptoObject00" has "crypto" and
// "object". One channel of a vector, such as "N.X", has those of the vector too.
std::vector<std::string> words_of_layer(const std::string& name);

}  // namespace warpath
