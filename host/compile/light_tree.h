// Building a light tree top down, by the surface area orientation heuristic of Conty Estevez and Kulla (2018).
#pragma once

#include <span>
#include <vector>

#include "megakernel/scene/light_records.h"

namespace warpath {

// One light, or several taken together.
struct LightCluster {
  Box box;
  Vec3 axis{0, 0, 1};
  float spread = 0;  // radians, up to pi
  float intensity = 0;
  bool two_sided = false;
  LightReference content{};

  void merge(const LightCluster& other);
};

// Appends the tree's nodes, and returns the whole, whose `content` is the root. `lights` is not empty; it is reordered.
LightCluster build_light_tree(std::span<LightCluster> lights, std::vector<LightNode>& nodes);

}  // namespace warpath
