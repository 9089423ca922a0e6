// Sampling a direction towards a light, for next-event estimation.
#pragma once

#include "megakernel/shade/light_tree.h"
#include "megakernel/shade/sized_lights.h"
#include "megakernel/shade/sky.h"
#include "megakernel/shade/surface.h"

namespace warpath {

struct LightSample {
  static constexpr float near_limit = 1 - 0x1p-20F;  // of a shadow ray that ends at `target`

  Vec3 direction{};
  Vec3 weight{};  // radiance over pdf, before occlusion; zero if the sample failed
  float pdf = 0;  // per solid angle; zero for a delta light
  bool distant = false;
  Vec3 target{};  // unless distant: where the shadow ray ends, clear of the light's own surface

  WARPATH_FUNCTION Ray shadow_ray(Vec3 origin) const {
    return distant ? Ray{origin, direction, infinity} : Ray{origin, target - origin, near_limit};
  }
};

template <typename Math>
WARPATH_FUNCTION LightSample sample_punctual(const PunctualLight& light, Vec3 position, float pmf) {
  const Vec3 offset = light.position - position;
  const float distance_squared = max(dot(offset, offset), 1e-30F);
  const Vec3 direction = offset * Math::reciprocal_sqrt(distance_squared);
  const float cone = square(saturate(fmaf(-dot(light.axis, direction), light.cone_scale, light.cone_offset)));
  const float reach = saturate(1 - square(distance_squared * light.inverse_range_squared));
  return {direction, light.intensity * Math::divide(cone * reach, distance_squared * pmf), 0, false, light.position};
}

// Samples the triangle's area uniformly.
template <typename Kernel>
WARPATH_FUNCTION LightSample sample_emitter(const SceneView& scene, const LightChoice& choice, Vec3 position, Vec2 u) {
  using Math = typename Kernel::Math;
  const Triangle corners = bvh::load(scene.lights.emitters + choice.light.index).corners;
  const float root = Math::sqrt(u.x);
  const Vec2 at{root * (1 - u.y), root * u.y};
  SurfacePoint point = point_on<Math>(corners, accurate_cross(corners.b - corners.a, corners.c - corners.a), at);
  if (Kernel::has(feature::instances) && choice.instance != no_light_instance) {
    move_to_world<Math>(point, bvh::load(scene.tree.placements + choice.instance));
  }

  const TriangleAttributes triangle = bvh::load(scene.triangles + choice.light.index);
  const MaterialRecord& material = scene.materials[triangle.material];
  const Vec3 offset = point.position - position;
  const float distance_squared = max(dot(offset, offset), 1e-30F);
  const float inverse_distance = Math::reciprocal_sqrt(distance_squared);
  const Vec3 direction = offset * inverse_distance;
  const float facing = -dot(point.normal, direction);
  const bool lacks_back = Kernel::has(feature::doubled_faces) && triangle.front_only && !scene.version_1;
  const float cosine = material.is(MaterialRecord::double_sided) && !lacks_back ? fabsf(facing) : facing;
  const float pdf = Math::divide(choice.pmf * distance_squared, point.area * cosine);
  if (!(cosine > 1e-6F && pdf > 1e-30F)) return {};

  const SurfaceAttributes attributes = attributes_at<Kernel>(scene, triangle, at);
  Vec3 radiance =
      under_coat<Kernel>(scene, material, attributes, cosine, emission<Kernel>(scene, material, attributes));
  if (Kernel::has(feature::alpha) && material.is(MaterialRecord::alpha_mask | MaterialRecord::alpha_blend)) {
    radiance *= opacity<Kernel>(scene, material, attributes);
  }
  clear_decals<Kernel>(scene, triangle, point);
  // The rounding error of the shadow ray's direction is proportional to its length.
  const float clearance = fmaf(distance_squared * inverse_distance, 0x1p-21F, point.clearance);
  return {direction, radiance * Math::reciprocal(pdf), pdf, false,
          madd(point.normal, copysignf(clearance, facing), point.position)};
}

template <typename Math>
WARPATH_FUNCTION LightSample sample_directional(const Lights& lights, float u) {
  const auto cumulative = [&](std::uint32_t i) { return lights.directional[i].cumulative; };
  const DirectionalLight light = bvh::load(lights.directional + first_above(u, lights.directional_count, cumulative));
  return {light.to_light, light.irradiance * Math::reciprocal(light.probability * lights.directional_share), 0, true};
}

// `choice` chooses the light, and `u` the direction.
template <typename Math>
WARPATH_FUNCTION LightSample sample_sized(const Lights& lights, const Receiver& receiver, float choice, Vec2 u) {
  const SizedChoice chosen = choose_sized_light<Math>(lights, receiver, choice);
  if (chosen.total == 0) return {};
  const SizedLight light = bvh::load(lights.sized() + chosen.index);
  LightSample sample;
  if (light.is_sun()) {
    sample = {.direction = sample_sun<Math>(light, u), .pdf = sun_pdf<Math>(light), .distant = true};
  } else {
    const SphericalRectangle<Math> rectangle(light, receiver.position);
    const Vec3 offset = transposed_times(light.frame(), rectangle.sample(u));
    const float distance = Math::sqrt(dot(offset, offset));
    sample = {.direction = offset * Math::reciprocal(distance),
              .pdf = rectangle.pdf(distance),
              .target = receiver.position + offset};
  }
  sample.pdf *= sized_pmf<Math>(lights, chosen.importance, chosen.total);
  if (!(sample.pdf > 1e-30F)) return {};
  sample.weight = light.radiance * Math::reciprocal(sample.pdf);
  return sample;
}

template <typename Kernel>
WARPATH_FUNCTION bool has_lights_to_sample(const Lights& lights) {
  if constexpr (Kernel::has(feature::sized_lights)) {
    if (lights.sized_count > 0) return true;
  }
  return lights.unsized_share() > 0;
}

// Needs has_lights_to_sample(). Uses `dimension` to choose a light, and the next dimension to choose a point on it. The
// light is chosen for `receiver`, which is just above `position`: a bounce ray starts there, so emitter_pmf() gives the
// same probability.
template <typename Kernel>
WARPATH_FUNCTION LightSample sample_light(const SceneView& scene, Vec3 position, const Receiver& receiver,
                                          const Sampler& sampler, std::uint32_t dimension) {
  using Math = typename Kernel::Math;
  const Lights& lights = scene.lights;
  constexpr bool has_punctual = Kernel::has(feature::punctual_lights);
  constexpr bool has_tree = has_punctual || Kernel::has(feature::emitters);
  LightChoice choice{lights.root, no_light_instance, 1};
  const bool only_one = has_punctual && lights.tree_share == 1 && lights.root.kind == LightReference::punctual;
  if (!only_one) {
    const float u = sampler.one(dimension);
    if constexpr (Kernel::has(feature::sized_lights)) {
      if (lights.sized_count > 0 && u >= lights.unsized_share()) {
        const float rest = rescale_sample<Math>(u, lights.unsized_share(), 1 - lights.unsized_share());
        return sample_sized<Math>(lights, receiver, rest, sampler.two(dimension + 1));
      }
    }
    if (Kernel::has(feature::directional_lights) && u < lights.directional_share) {
      return sample_directional<Math>(lights, rescale_sample<Math>(u, 0, lights.directional_share));
    }
    const float distant_share = lights.directional_share + lights.sky_share;
    if (Kernel::has(feature::sky_map) && (!has_tree || u < distant_share)) {
      const SkySample sky = sample_sky<Math>(scene.sky, sampler.two(dimension + 1));
      const float pdf = sky.value.pdf * lights.sky_share;
      if (!(pdf > 1e-30F)) return {};
      return {sky.direction, sky.value.radiance * Math::reciprocal(pdf), pdf, true};
    }
    if (!has_tree) return {};
    choice = choose_light<Kernel>(scene, receiver, rescale_sample<Math>(u, distant_share, lights.tree_share));
    choice.pmf *= lights.tree_share;
  }
  if (Kernel::has(feature::emitters) && (!has_punctual || choice.light.kind == LightReference::emitter)) {
    return sample_emitter<Kernel>(scene, choice, position, sampler.two(dimension + 1));
  }
  return sample_punctual<Math>(bvh::load(lights.punctual + choice.light.index), position, choice.pmf);
}

// Veach's power heuristic: the weight of a sample drawn with pdf `own`, which is above zero.
template <typename Math>
WARPATH_FUNCTION float power_heuristic(float own, float other) {
  return Math::reciprocal(1 + square(min(Math::divide(other, own), 1e15F)));
}

}  // namespace warpath
