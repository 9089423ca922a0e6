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
  const Vec3 half = node.half_extent;
  const Vec3 nearest = max(abs(offset) - half, splat(0));
  const Vec3 farthest = abs(offset) + half;
  const float inverse_nearest = Math::reciprocal_sqrt(max(dot(nearest, nearest), 1e-25F));

  // Each cosine is bounded by the greatest height over the box and the distance that favours it most. Unlike a
  // sphere's, this bound tells the part of a low ceiling that is overhead from the part beside it.
  const float along = dot(node.axis, offset);
  const float height = (node.intensity < 0 ? fabsf(along) : along) + dot(abs(node.axis), half);
  const float facing = height * (height >= 0 ? inverse_nearest : Math::reciprocal_sqrt(dot(farthest, farthest)));
  const float sines = safe_sqrt<Math>(fmaf(-facing, facing, 1) * fmaf(-node.cos_spread, node.cos_spread, 1));
  const float emitted = facing >= node.cos_spread ? 1 : max(fmaf(facing, node.cos_spread, sines), 0.0F);

  // Lights behind the receiver keep a small chance, because a lobe may have a normal of its own. With no normal, all
  // lights have that same factor.
  const float rise = dot(abs(receiver.normal), half) - dot(receiver.normal, offset);
  const float received = clamp(rise * inverse_nearest, 0.01F, 1.0F);
  const float distance_squared = max(fmaf(dot(half, half), 1.0F / 16, dot(offset, offset)), 1e-25F);
  return Math::divide(fabsf(node.intensity) * emitted * received, distance_squared);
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
  std::uint32_t instance;  // no_light_instance for a light in world space
  float chance;
};

template <typename Kernel>
WARPATH_FUNCTION LightChoice choose_light(const SceneView& scene, Receiver receiver, float u) {
  using Math = typename Kernel::Math;
  LightChoice choice{scene.lights.root, no_light_instance, 1};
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

// The chance that choose_light() gives this triangle of this instance.
template <typename Kernel>
WARPATH_FUNCTION float chance_of_emitter(const SceneView& scene, Receiver receiver, std::uint32_t instance,
                                         std::uint32_t id) {
  using Math = typename Kernel::Math;
  const Lights& lights = scene.lights;
  const bool instanced = scene.has_instances<Kernel>() && instance != 0;
  LightTrail trail = instanced ? lights.instances[instance].trail : lights.emitters[id].trail;
  LightReference light = lights.root;
  for (float product = 1;; trail >>= 1) {
    if (Kernel::has(feature::instances) && light.kind == LightReference::instance) {
      light = lights.instances[instance].root;
      trail = lights.emitters[id].trail;
      receiver = receiver.inside<Math>(bvh::load(scene.tree.placements + instance));
    }
    if (light.kind != LightReference::pair) return product;
    const LightNode first = bvh::load(lights.nodes + light.index);
    const LightNode second = bvh::load(lights.nodes + light.index + 1);
    const float chance = chance_of_first<Math>(first, second, receiver);
    const bool take_first = (trail & 1U) == 0;
    product *= take_first ? chance : 1 - chance;
    light = take_first ? first.content : second.content;
  }
}

}  // namespace warpath
