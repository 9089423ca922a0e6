// Sampling a direction towards a light, for next-event estimation.
#pragma once

#include "megakernel/shade/guide.h"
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
  Vec3 target{};            // unless distant: where the shadow ray ends, clear of the light's own surface
  std::uint32_t group = 0;  // in a guide's cell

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
WARPATH_FUNCTION LightSample sample_emitter(const SceneView& scene, const LightChoice& choice, Vec3 position, Vec2 u,
                                            float time = 0) {
  using Math = typename Kernel::Math;
  Triangle corners = bvh::load(scene.lights.emitters + choice.light.index).corners;
  if (choice.instance != no_light_instance && is_deforming<Kernel>(scene, choice.instance))
    corners = MovingVertices(scene.motion, time).corners(bvh::load(scene.triangles + choice.light.index));
  const float root = Math::sqrt(u.x);
  const Vec2 at{root * (1 - u.y), root * u.y};
  SurfacePoint point = point_on<Math>(corners, accurate_cross(corners.b - corners.a, corners.c - corners.a), at);
  if (Kernel::has(feature::instances) && choice.instance != no_light_instance) {
    move_to_world<Math>(point, placement_at<Kernel>(scene.tree, choice.instance, time));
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
  if (is_blurred<Kernel>(scene)) point.clearance *= moving_clearance;
  clear_decals<Kernel>(scene, triangle, point);
  // The rounding error of the shadow ray's direction is proportional to its length.
  const float clearance = fmaf(distance_squared * inverse_distance, 0x1p-21F, point.clearance);
  return {direction, radiance * Math::reciprocal(pdf), pdf, false,
          madd(point.normal, copysignf(clearance, facing), point.position)};
}

template <typename Math>
WARPATH_FUNCTION LightSample sample_directional(const Lights& lights, float share, float u) {
  const auto cumulative = [&](std::uint32_t i) { return lights.directional[i].cumulative; };
  const DirectionalLight light = bvh::load(lights.directional + first_above(u, lights.directional_count, cumulative));
  return {light.to_light, light.irradiance * Math::reciprocal(light.probability * share), 0, true};
}

// `choice` chooses the light, and `u` the direction.
template <typename Kernel>
WARPATH_FUNCTION LightSample sample_sized(const Lights& lights, float share, const Receiver& receiver, float choice,
                                          Vec2 u) {
  using Math = typename Kernel::Math;
  const SizedChoice chosen = choose_sized_light<Kernel>(lights, receiver, choice);
  if (chosen.total == 0) return {};
  const SizedLight light = bvh::load(lights.sized() + chosen.index);
  LightSample sample;
  if (light.is_sun()) {
    sample = {.direction = sample_sun<Math>(light, u), .pdf = sun_pdf<Math>(light), .distant = true};
  } else if (is_sphere<Kernel>(light)) {
    const SphereCone<Math> cone(light, receiver.position);
    const Vec3 direction = cone.sample(u);
    sample = {.direction = direction,
              .pdf = Math::reciprocal(cone.solid_angle()),
              .target = madd(direction, cone.distance(direction), receiver.position)};
  } else {
    const SphericalRectangle<Math> rectangle(light, receiver.position);
    const Vec3 offset = transposed_times(light.frame(), rectangle.sample(u));
    const float distance = Math::sqrt(dot(offset, offset));
    sample = {.direction = offset * Math::reciprocal(distance),
              .pdf = rectangle.pdf(distance),
              .target = receiver.position + offset};
  }
  sample.pdf *= sized_pmf<Math>(share, chosen.importance, chosen.total);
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

// The choice of a kind of light, or of a subtree of the light tree.
struct LightGroupChoice {
  std::uint32_t group;  // a light_group
  float pmf;
  float rest;  // a new uniform number
  LightReference root;
};

// By the scene's fixed shares.
template <typename Kernel>
WARPATH_FUNCTION LightGroupChoice choose_group(const Lights& lights, const Sampler& sampler, std::uint32_t dimension) {
  using Math = typename Kernel::Math;
  constexpr bool has_punctual = Kernel::has(feature::punctual_lights);
  if (has_punctual && lights.tree_share == 1 && lights.root.kind == LightReference::punctual)
    return {light_group::first_subtree, 1, 0, lights.root};
  const float u = sampler.one(dimension);
  const auto group = [&](std::uint32_t index, float start, float share) {
    return LightGroupChoice{index, share, rescale_sample<Math>(u, start, share), lights.root};
  };
  if (Kernel::has(feature::sized_lights) && lights.sized_count > 0 && u >= lights.unsized_share())
    return group(light_group::sized, lights.unsized_share(), 1 - lights.unsized_share());
  if (Kernel::has(feature::directional_lights) && u < lights.directional_share)
    return group(light_group::directional, 0, lights.directional_share);
  const float distant_share = lights.directional_share + lights.sky_share;
  if (Kernel::has(feature::sky_map) && (!(has_punctual || Kernel::has(feature::emitters)) || u < distant_share))
    return {light_group::sky_map, lights.sky_share};
  return group(light_group::first_subtree, distant_share, lights.tree_share);
}

// A cell samples the sky by its radiance, which suits a sun, and by its own table, which suits a window.
template <typename Math>
WARPATH_FUNCTION float guided_sky_pdf(const GuideCell& cell, Vec3 direction, float map_pdf) {
  const float share = cell.groups.pmf(light_group::sky_table);
  const float by_table = share > 0 ? share * direction_pdf<Math>(cell.sky, direction) : 0;
  return fmaf(cell.groups.pmf(light_group::sky_map), map_pdf, by_table);
}

// Needs has_lights_to_sample() or a `cell` of the guide. Uses `dimension` to choose a light, and the next dimension to
// choose a point on it. The light is chosen for `receiver`, which is just above `position`: a bounce ray starts there,
// so emitter_pmf() gives the same probability.
template <typename Kernel>
WARPATH_FUNCTION LightSample sample_light(const SceneView& scene, Vec3 position, const Receiver& receiver,
                                          const Sampler& sampler, std::uint32_t dimension,
                                          const GuideCell* cell = nullptr, const LightCut* cut = nullptr) {
  using Math = typename Kernel::Math;
  const Lights& lights = scene.lights;
  const bool guided = Kernel::has(feature::guiding) && cell != nullptr;
  LightGroupChoice chosen;
  if (guided) {
    const CdfSample group = sample_cdf<Math>(cell->groups, sampler.one(dimension));
    if (group.index == light_group::none) return {};
    chosen = {group.index, group.pmf, group.rest, cut->subtrees[group.index].root};
  } else {
    chosen = choose_group<Kernel>(lights, sampler, dimension);
  }
  const auto of_group = [&](LightSample sample) {
    sample.group = chosen.group;
    return sample;
  };

  if constexpr (Kernel::has(feature::sized_lights)) {
    if (chosen.group == light_group::sized)
      return of_group(sample_sized<Kernel>(lights, chosen.pmf, receiver, chosen.rest, sampler.two(dimension + 1)));
  }
  if (Kernel::has(feature::directional_lights) && chosen.group == light_group::directional)
    return of_group(sample_directional<Math>(lights, chosen.pmf, chosen.rest));
  if (Kernel::has(feature::sky_map | feature::guiding) && chosen.group <= light_group::sky_table) {
    const Vec2 u = sampler.two(dimension + 1);
    SkySample sky;
    if (!Kernel::has(feature::sky_map) || (guided && chosen.group == light_group::sky_table)) {
      sky.direction = sample_direction<Math>(cell->sky, u);
      sky.value = sky_toward<Kernel>(scene.sky, sky.direction);
    } else {
      sky = sample_sky<Math>(scene.sky, u);
    }
    const float pdf = guided ? guided_sky_pdf<Math>(*cell, sky.direction, sky.value.pdf) : sky.value.pdf * chosen.pmf;
    if (!(pdf > 1e-30F)) return {};
    return of_group({sky.direction, sky.value.radiance * Math::reciprocal(pdf), pdf, true});
  }
  constexpr bool has_punctual = Kernel::has(feature::punctual_lights);
  if (!has_punctual && !Kernel::has(feature::emitters)) return {};
  const float time = time_of<Kernel>(scene, sampler);
  LightChoice choice = choose_light<Kernel>(scene, chosen.root, receiver, chosen.rest, time);
  choice.pmf *= chosen.pmf;
  if (Kernel::has(feature::emitters) && (!has_punctual || choice.light.kind == LightReference::emitter))
    return of_group(sample_emitter<Kernel>(scene, choice, position, sampler.two(dimension + 1), time));
  return of_group(sample_punctual<Math>(bvh::load(lights.punctual + choice.light.index), position, choice.pmf));
}

// Veach's power heuristic: the weight of a sample drawn with pdf `own`, which is above zero.
template <typename Math>
WARPATH_FUNCTION float power_heuristic(float own, float other) {
  return Math::reciprocal(1 + square(min(Math::divide(other, own), 1e15F)));
}

}  // namespace warpath
