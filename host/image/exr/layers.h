// Finding the picture among the parts and channels of any program's EXR.
#pragma once

#include <array>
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

// The layer named `wanted`, by its prefix, its part or both; or else the main picture. Throws, naming `file`, if that
// lacks a channel or if several layers could be meant.
ColourLayer choose_layer(std::span<const PartOutline> parts, const std::string& wanted, const std::string& file);

}  // namespace warpath
