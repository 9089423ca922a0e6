// Sampling one of many lights, by stochastic descent of a light tree according to each node's importance at a point.
#pragma once

#include "megakernel/shade/motion.h"

namespace warpath {

struct Receiver {
  Vec3 position;
  Vec3 normal;  // unit, or zero if light counts from every side

  // A non-uniform scale distorts angles. That adds noise but no bias, since a point stays on the same side of every
  // plane.
  template <typename Math>
  WARPATH_FUNCTION Receiver inside(const Placement& placement) const {
    const Vec3 turned = transposed_times(placement.to_world, normal);
    return {placement.point_to_object(position), turned * Math::reciprocal_sqrt(max(dot(turned, turned), 1e-30F))};
  }
};

// An approximate upper bound on the irradiance from the node. It is zero only if the node cannot light the receiver.
template <typename Math>
WARPATH_FUNCTION float importance(const LightNode& node, const Receiver& receiver) {
  const Vec3 offset = receiver.position - node.center;
  const Vec3 half = node.half_extent;
  const Vec3 nearest = max(abs(offset) - half, splat(0));
  const Vec3 farthest = abs(offset) + half;
  const float inverse_nearest = Math::reciprocal_sqrt(max(dot(nearest, nearest), 1e-25F));

  // Each cosine is bounded by the greatest height over the box, divided by the most favourable distance. Unlike a
  // bounding sphere, this distinguishes the part of a low ceiling that is overhead from the part to the side.
  const float along = dot(node.axis, offset);
  const float height = (node.intensity < 0 ? fabsf(along) : along) + dot(abs(node.axis), half);
  const float facing = height * (height >= 0 ? inverse_nearest : Math::reciprocal_sqrt(dot(farthest, farthest)));
  const float sines = safe_sqrt<Math>(fmaf(-facing, facing, 1) * fmaf(-node.cos_spread, node.cos_spread, 1));
  const float emitted = facing >= node.cos_spread ? 1 : max(fmaf(facing, node.cos_spread, sines), 0.0F);

  // Lights behind the receiver keep a small probability, because a lobe may have its own normal. With no normal, all
  // lights get that same factor.
  const float rise = dot(abs(receiver.normal), half) - dot(receiver.normal, offset);
  const float received = clamp(rise * inverse_nearest, 0.01F, 1.0F);
  const float distance_squared = max(fmaf(dot(half, half), 1.0F / 16, dot(offset, offset)), 1e-25F);
  return Math::divide(fabsf(node.intensity) * emitted * received, distance_squared);
}

// The probability of descending to the first of a pair of nodes.
template <typename Math>
WARPATH_FUNCTION float first_child_probability(const LightNode& first, const LightNode& second,
                                               const Receiver& receiver) {
  const float a = importance<Math>(first, receiver);
  const float sum = a + importance<Math>(second, receiver);
  if (!(sum > 1e-35F && sum < 1e35F)) return 0.5F;
  return a == sum ? 1 : min(Math::divide(a, sum), 1.0F);
}

struct LightChoice {
  LightReference light;    // punctual or emitter
  std::uint32_t instance;  // no_light_instance for a light in world space
  float pmf;
};

// Within the subtree at `root`.
template <typename Kernel>
WARPATH_FUNCTION LightChoice choose_light(const SceneView& scene, LightReference root, Receiver receiver, float u,
                                          float time = 0) {
  using Math = typename Kernel::Math;
  LightChoice choice{root, no_light_instance, 1};
  while (true) {
    if (Kernel::has(feature::instances) && choice.light.kind == LightReference::instance) {
      choice.instance = choice.light.index;
      choice.light = scene.lights.instances[choice.instance].root;
      receiver = receiver.inside<Math>(placement_at<Kernel>(scene.tree, choice.instance, time));
    }
    if (choice.light.kind != LightReference::pair) return choice;
    const LightNode first = bvh::load(scene.lights.nodes + choice.light.index);
    const LightNode second = bvh::load(scene.lights.nodes + choice.light.index + 1);
    const float pmf = first_child_probability<Math>(first, second, receiver);
    const bool take_first = u < pmf;
    const float taken = take_first ? pmf : 1 - pmf;
    u = rescale_sample<Math>(u, take_first ? 0 : pmf, taken);
    choice.pmf *= taken;
    choice.light = take_first ? first.content : second.content;
  }
}

// From the root of the scene's tree to this triangle or, if it is instanced, to its instance.
template <typename Kernel>
WARPATH_FUNCTION LightTrail trail_to(const SceneView& scene, std::uint32_t instance, std::uint32_t id) {
  const bool instanced = scene.has_instances<Kernel>() && instance != 0;
  return instanced ? scene.lights.instances[instance].trail : scene.lights.emitters[id].trail;
}

// The probability that choose_light() returns this triangle of this instance, to which `trail` leads from `light`.
template <typename Kernel>
WARPATH_FUNCTION float emitter_pmf(const SceneView& scene, LightReference light, LightTrail trail, Receiver receiver,
                                   std::uint32_t instance, std::uint32_t id, float time = 0) {
  using Math = typename Kernel::Math;
  const Lights& lights = scene.lights;
  for (float product = 1;; trail >>= 1) {
    if (Kernel::has(feature::instances) && light.kind == LightReference::instance) {
      light = lights.instances[instance].root;
      trail = lights.emitters[id].trail;
      receiver = receiver.inside<Math>(placement_at<Kernel>(scene.tree, instance, time));
    }
    if (light.kind != LightReference::pair) return product;
    const LightNode first = bvh::load(lights.nodes + light.index);
    const LightNode second = bvh::load(lights.nodes + light.index + 1);
    const float pmf = first_child_probability<Math>(first, second, receiver);
    const bool take_first = (trail & 1U) == 0;
    product *= take_first ? pmf : 1 - pmf;
    light = take_first ? first.content : second.content;
  }
}

}  // namespace warpath
