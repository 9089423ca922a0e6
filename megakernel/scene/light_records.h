// Lights, the tree that chooses among them, and the sky, as the device reads them.
#pragma once

#include "bvh/math/geometry.h"

namespace warpath {

inline constexpr std::uint32_t no_light_instance = 0xFFFFFFFFU;

// The path from a light tree's root to a leaf (pbrt's bit trail), from the lowest bit up: 0 for the first node of a
// pair, 1 for the second.
using LightTrail = std::uint64_t;

struct LightReference {
  enum Kind : std::uint32_t {
    pair,      // the nodes `index` and `index` + 1
    punctual,  // in Lights::punctual
    emitter,   // a triangle id
    instance,  // in Lights::instances
  };

  std::uint32_t index : 30;
  std::uint32_t kind : 2;
};

// A subtree's lights lie in a box and face into a cone, as in Conty Estevez and Kulla, "Importance Sampling of Many
// Lights with Adaptive Tree Splitting" (2018).
struct alignas(16) LightNode {
  Vec3 center;
  float intensity;  // the sum of the lights' greatest radiant intensities; negated if they also shine backwards
  Vec3 half_extent;
  float cos_spread;
  Vec3 axis;
  LightReference content;
};
static_assert(sizeof(LightNode) == 48);

// A point or a spot. The cone's falloff is saturate(cosine x cone_scale + cone_offset)^2, as in KHR_lights_punctual.
struct alignas(16) PunctualLight {
  Vec3 position;
  float inverse_range_squared;
  Vec3 intensity;
  float cone_offset;
  Vec3 axis;
  float cone_scale;
};
static_assert(sizeof(PunctualLight) == 48);

struct alignas(16) DirectionalLight {
  Vec3 to_light;
  float cumulative;  // the probability of choosing this light or an earlier one
  Vec3 irradiance;
  float probability;
};
static_assert(sizeof(DirectionalLight) == 32);

// A light that bounce rays can meet, but that stops none: a rectangle that emits from its front; a sun, which is a
// cone of directions about -`axis`; or a sphere, whose radius is `half_width`.
struct alignas(16) SizedLight {
  Vec3 center;
  float half_width;
  Vec3 width_axis;
  float half_height;
  Vec3 axis;            // the way that the light travels
  float chord_squared;  // from a sun's middle to its rim, on the unit sphere; zero for a rectangle, and -1 for a sphere
  Vec3 radiance;
  float strength;  // the mean radiance, or a sun's mean irradiance, over the greatest among the lights

  WARPATH_FUNCTION bool is_sun() const { return chord_squared > 0; }
  WARPATH_FUNCTION bool is_sphere() const { return chord_squared < 0; }
  WARPATH_FUNCTION Matrix3 frame() const { return {width_axis, cross(axis, width_axis), axis}; }
};
static_assert(sizeof(SizedLight) == 64);

// Emissive triangles have the lowest ids, so the id finds this record. The corners are in the mesh's space.
struct alignas(16) Emitter {
  Triangle corners;
  LightTrail trail;  // in its mesh's tree, which for mesh 0 is the scene's
};
static_assert(sizeof(Emitter) == 48);

// An instance's leaf in the scene's light tree stands for its mesh's own tree, so instanced emitters cost no copies.
struct InstanceLights {
  LightTrail trail;
  LightReference root;
};
static_assert(sizeof(InstanceLights) == 16);

// A latitude-longitude map, or a constant. The top row is +Y; unrotated, the left edge is -Z and a quarter in is +X.
struct Sky {
  Vec3 scale;                      // the constant, or a factor on the map
  const Vec4* texels;              // null for a constant; w is the pdf over the unit square
  const float* row_cumulative;     // the marginal CDF over the rows
  const float* cumulative;         // each row's conditional CDF over its texels
  const std::uint32_t* row_guide;  // the guide table of each of those CDFs; see search_cdf()
  const std::uint32_t* guide;
  std::uint32_t width, height;
  float rotation;  // in turns, from 0 to 1
};

struct Lights {
  const LightNode* nodes;
  const PunctualLight* punctual;
  const Emitter* emitters;
  const InstanceLights* instances;
  const DirectionalLight* directional;
  std::uint32_t directional_count;
  LightReference root;

  // The probability of sampling each kind of light. The sized lights, if there are any, have the rest. A constant sky
  // is sampled as a light only by a guide, since BSDF sampling follows an open one better.
  float tree_share, sky_share, directional_share;

  // The sized lights follow the directional ones in their array. A pointer of their own would move the arguments of
  // every kernel, also of those that lack the feature.
  std::uint32_t sized_count;

  WARPATH_FUNCTION const SizedLight* sized() const {
    return reinterpret_cast<const SizedLight*>(directional + directional_count);
  }
  WARPATH_FUNCTION float unsized_share() const { return tree_share + sky_share + directional_share; }
};
static_assert(sizeof(Lights) == 64);

}  // namespace warpath
