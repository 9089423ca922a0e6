#include "host/render/guiding/light_groups.h"

#include <algorithm>
#include <numeric>

namespace warpath {
namespace {

struct Subtree {
  LightReference root;
  std::uint32_t depth, trail;
  float intensity;

  // Brighter subtrees are split first.
  float urgency() const { return root.kind == LightReference::pair && depth < LightCut::max_depth ? intensity : -1; }
};

std::vector<Subtree> cut_tree(const CompiledLights& lights) {
  if (!lights.has_tree) return {};
  std::vector<Subtree> cut{{lights.root, 0, 0, 1}};
  while (cut.size() < light_group::none - light_group::first_subtree) {
    Subtree& split = *std::ranges::max_element(cut, {}, &Subtree::urgency);
    if (split.urgency() < 0) break;
    const auto child = [&lights, parent = split](std::uint32_t side) {
      const LightNode& node = lights.nodes[parent.root.index + side];
      return Subtree{node.content, parent.depth + 1, parent.trail | side << parent.depth, fabsf(node.intensity)};
    };
    split = child(0);
    cut.push_back(child(1));
  }
  return cut;
}

}  // namespace

LightGroups light_groups_of(const CompiledScene& scene) {
  LightGroups groups;
  auto& priors = groups.priors;
  const bool has_map = !scene.sky.texels.empty();
  if (has_map) priors[light_group::sky_map] = 0.5F;
  if (max_component(scene.sky.scale) > 0) priors[light_group::sky_table] = has_map ? 0.5F : 1;
  if (!scene.lights.directional.empty()) priors[light_group::directional] = 1;
  if (!scene.lights.sized.empty()) priors[light_group::sized] = 1;

  const std::vector<Subtree> cut = cut_tree(scene.lights);
  std::uint32_t group = light_group::first_subtree;
  for (const Subtree& subtree : cut) {
    groups.cut.subtrees[group] = {subtree.root, subtree.depth};
    for (std::uint32_t trail = subtree.trail; trail < 1U << LightCut::max_depth; trail += 1U << subtree.depth)
      groups.cut.group_of_trail[trail] = static_cast<std::uint8_t>(group);
    priors[group++] = 1 / static_cast<float>(cut.size());
  }
  const float total = std::accumulate(priors.begin(), priors.end(), 0.0F);
  for (float& prior : priors) prior /= total;
  return groups;
}

}  // namespace warpath
