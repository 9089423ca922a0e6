// Choosing one of many lights, by a random walk down a tree towards those that matter to a point.
#pragma once

#include "megakernel/scene/scene_view.h"
#include "megakernel/shade/sampler.h"

namespace warpath {

struct Receiver {
  Vec3 position;
  Vec3 normal;  // unit, or zero if light counts from every side

  // A stretched instance bends angles, which costs only noise: which side of a plane a point is on does not change.
  template <typename Math>
  WARPATH_FUNCTION Receiver inside(const Placement& placement) const {
    const Vec3 turned = transposed_times(placement.to_world, normal);
    return {placement.point_to_object(position), turned * Math::reciprocal_sqrt(max(dot(turned, turned), 1e-30F))};
  }
};

// Near the most irradiance that the node could give; zero only if it can give none.
template <typename Math>
WARPATH_FUNCTION float importance(const LightNode& node, const Receiver& receiver) {
  const Vec3 offset = receiver.position - node.center;
  const float distance_squared = max(dot(offset, offset), 1e-25F);
  const float inverse_distance = Math::reciprocal_sqrt(distance_squared);
  const float falloff = Math::divide(node.intensity, fmaf(0.25F * node.radius, node.radius, distance_squared));
  const float sin_size = node.radius * inverse_distance;
  if (sin_size >= 1) return falloff;
  const float cos_size = Math::sqrt(1 - square(sin_size));

  // The cosine of an angle less an allowance, or 1 if the allowance is the greater.
  const auto narrow = [](float cosine, float cos_allowance, float sin_allowance) {
    if (cosine >= cos_allowance) return 1.0F;
    return fmaf(cosine, cos_allowance, safe_sqrt<Math>(1 - square(cosine)) * sin_allowance);
  };
  const float facing = dot(node.axis, offset) * inverse_distance;
  const float sin_spread = safe_sqrt<Math>(1 - square(node.cos_spread));
  const float emitted =
      narrow(narrow(node.two_sided != 0 ? fabsf(facing) : facing, node.cos_spread, sin_spread), cos_size, sin_size);
  if (emitted <= 0) return 0;
  if (dot(receiver.normal, receiver.normal) == 0) return falloff * emitted;
  // Lights behind the receiver keep a small chance, because a lobe may have a normal of its own.
  return falloff * emitted * max(narrow(-dot(receiver.normal, offset) * inverse_distance, cos_size, sin_size), 0.01F);
}

// The chance of going to the first of a pair of nodes.
template <typename Math>
WARPATH_FUNCTION float chance_of_first(const LightNode& first, const LightNode& second, const Receiver& receiver) {
  const float a = importance<Math>(first, receiver);
  const float sum = a + importance<Math>(second, receiver);
  if (!(sum > 1e-35F && sum < 1e35F)) return 0.5F;
  return a == sum ? 1 : min(Math::divide(a, sum), 1.0F);
}

struct LightChoice {
  LightReference light;    // punctual or emitter
  std::uint32_t instance;  // no_light_node for a light in world space
  float chance;
};

template <typename Kernel>
WARPATH_FUNCTION LightChoice choose_light(const SceneView& scene, Receiver receiver, float u) {
  using Math = typename Kernel::Math;
  LightChoice choice{scene.lights.root, no_light_node, 1};
  while (true) {
    if (Kernel::has(feature::instances) && choice.light.kind == LightReference::instance) {
      choice.instance = choice.light.index;
      choice.light = scene.lights.instances[choice.instance].root;
      receiver = receiver.inside<Math>(bvh::load(scene.tree.placements + choice.instance));
    }
    if (choice.light.kind != LightReference::pair) return choice;
    const LightNode first = bvh::load(scene.lights.nodes + choice.light.index);
    const LightNode second = bvh::load(scene.lights.nodes + choice.light.index + 1);
    const float chance = chance_of_first<Math>(first, second, receiver);
    const bool take_first = u < chance;
    const float taken = take_first ? chance : 1 - chance;
    u = reuse<Math>(u, take_first ? 0 : chance, taken);
    choice.chance *= taken;
    choice.light = take_first ? first.content : second.content;
  }
}

// The chance that a walk from its tree's root reaches `node`.
template <typename Math>
WARPATH_FUNCTION float chance_of_node(const LightNode* nodes, std::uint32_t node, const Receiver& receiver) {
  float product = 1;
  while (node != no_light_node) {
    const LightNode first = bvh::load(nodes + (node & ~1U));
    const float chance = chance_of_first<Math>(first, bvh::load(nodes + (node | 1U)), receiver);
    product *= (node & 1U) == 0 ? chance : 1 - chance;
    node = first.parent;
  }
  return product;
}

// The chance that choose_light() gives this triangle of this instance.
template <typename Kernel>
WARPATH_FUNCTION float chance_of_emitter(const SceneView& scene, Receiver receiver, std::uint32_t instance,
                                         std::uint32_t id) {
  using Math = typename Kernel::Math;
  float chance = 1;
  if (scene.has_instances<Kernel>()) {
    chance = chance_of_node<Math>(scene.lights.nodes, scene.lights.instances[instance].leaf, receiver);
    receiver = receiver.inside<Math>(bvh::load(scene.tree.placements + instance));
  }
  return chance * chance_of_node<Math>(scene.lights.nodes, scene.lights.emitters[id].leaf, receiver);
}

}  // namespace warpath
