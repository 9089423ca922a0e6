// Rectangles, spheres and suns with a size: choosing one, sampling a direction towards it, and meeting it with a ray.
//
// They are in no tree, so the cost of each function here is linear in their number. All pdfs are per solid angle.
#pragma once

#include "bvh/layout/view.h"
#include "megakernel/scene/light_records.h"
#include "megakernel/shade/frame.h"
#include "megakernel/shade/light_tree.h"
#include "megakernel/shade/sampler.h"

namespace warpath {

// A rectangle as seen from a point, in the light's frame with that point at zero. It is sampled uniformly by solid
// angle: Urena, Fajardo and King, "An Area-Preserving Parametrization for Spherical Rectangles" (2013). That loses its
// precision for a small solid angle, where sampling the area does nearly as well.
template <typename Math>
class SphericalRectangle {
 public:
  WARPATH_FUNCTION SphericalRectangle(const SizedLight& light, Vec3 position) {
    const Vec3 center = light.frame() * (light.center - position);
    low_ = {center.x - light.half_width, center.y - light.half_height};
    size_ = {2 * light.half_width, 2 * light.half_height};
    depth_ = -center.z;
    before_ = strip_turns(low_.x);
    turns_ = strip_turns(low_.x + size_.x) - before_;
  }

  // The offset from the point to a point of the rectangle, in the light's frame.
  WARPATH_FUNCTION Vec3 sample(Vec2 u) const {
    if (is_small()) return {fmaf(u.x, size_.x, low_.x), fmaf(u.y, size_.y, low_.y), -depth_};
    const float high_y = low_.y + size_.y;

    // Solves strip_turns(x) = a. Half angles avoid the cancellation in 1 - cos(a).
    const Vec2 half = Math::on_circle(0.5F * fmaf(u.x, turns_, before_));
    const float sine = 2 * half.x * half.y;
    const float to_low = Math::reciprocal_sqrt(fmaf(low_.y, low_.y, square(depth_)));
    const float spread = fmaf(2 * low_.y * to_low, square(half.y), sine_of(high_y, square(depth_)) - low_.y * to_low);
    const float slope = sine * Math::reciprocal_sqrt(max(square(spread) - square(depth_ * to_low * sine), 1e-30F));
    const float x = clamp(slope * depth_, low_.x, low_.x + size_.x);

    const float reach_squared = fmaf(x, x, square(depth_));
    const float rise = mix(sine_of(low_.y, reach_squared), sine_of(high_y, reach_squared), u.y);
    const float y = rise * Math::sqrt(reach_squared) * Math::reciprocal_sqrt(max(fmaf(-rise, rise, 1), 1e-30F));
    return {x, clamp(y, low_.y, high_y), -depth_};
  }

  // Of the direction to a point of the rectangle that is this far away.
  WARPATH_FUNCTION float pdf(float distance) const {
    if (!is_small()) return Math::reciprocal(turns_ * (2 * pi));
    return Math::divide(square(distance), size_.x * size_.y) * Math::divide(distance, depth_);
  }

 private:
  WARPATH_FUNCTION bool is_small() const { return !(turns_ * (2 * pi) > 0.01F); }

  static WARPATH_FUNCTION float sine_of(float opposite, float adjacent_squared) {
    return opposite * Math::reciprocal_sqrt(fmaf(opposite, opposite, adjacent_squared));
  }

  // The signed solid angle, over 2 pi, of the strip from 0 to `x` that has the rectangle's extent in y.
  WARPATH_FUNCTION float strip_turns(float x) const {
    const float reach_squared = fmaf(x, x, square(depth_));
    return turns_of<Math>(depth_, x * sine_of(low_.y + size_.y, reach_squared)) -
           turns_of<Math>(depth_, x * sine_of(low_.y, reach_squared));
  }

  Vec2 low_, size_;
  float depth_;
  float before_, turns_;
};

// Uniformly over a sun's cone.
template <typename Math>
WARPATH_FUNCTION Vec3 sample_sun(const SizedLight& light, Vec2 u) {
  const float versine = 0.5F * light.chord_squared * u.x;
  const float sine = Math::sqrt(versine * (2 - versine));
  const Vec2 circle = Math::on_circle(u.y - 0.5F);
  return transposed_times(light.frame(), {sine * circle.x, sine * circle.y, versine - 1});
}

template <typename Math>
WARPATH_FUNCTION float sun_pdf(const SizedLight& light) {
  return Math::reciprocal(pi * light.chord_squared);
}

// The cone of directions in which a point sees a sphere light.
template <typename Math>
class SphereCone {
 public:
  WARPATH_FUNCTION SphereCone(const SizedLight& light, Vec3 position)
      : offset_(light.center - position), radius_(light.half_width) {
    const float sine_squared = Math::divide(square(radius_), dot(offset_, offset_));
    versine_ = sine_squared < 1 ? Math::divide(sine_squared, 1 + Math::sqrt(1 - sine_squared)) : 0;
  }

  // Zero from within the sphere.
  WARPATH_FUNCTION float solid_angle() const { return 2 * pi * versine_; }

  WARPATH_FUNCTION Vec3 sample(Vec2 u) const {
    const float versine = versine_ * u.x;
    const float sine = Math::sqrt(versine * (2 - versine));
    const Vec2 circle = Math::on_circle(u.y - 0.5F);
    return transposed_times(frame_around<Math>(normalize<Math>(offset_)),
                            {sine * circle.x, sine * circle.y, 1 - versine});
  }

  // The square of half the chord that the line of `direction` cuts from the sphere; negative if it misses.
  WARPATH_FUNCTION float half_chord_squared(Vec3 direction) const {
    const Vec3 aside = madd(direction, -dot(offset_, direction), offset_);
    return square(radius_) - dot(aside, aside);
  }

  // To the sphere's outside, or to the nearest point if the line misses it.
  WARPATH_FUNCTION float distance(Vec3 direction) const {
    return dot(offset_, direction) - safe_sqrt<Math>(half_chord_squared(direction));
  }

 private:
  Vec3 offset_;
  float radius_, versine_;
};

template <typename Kernel>
WARPATH_FUNCTION bool is_sphere(const SizedLight& light) {
  return Kernel::has(feature::sphere_lights) && light.is_sphere();
}

// How far along the ray it meets the light's front: infinite for a sun, and not above zero for a miss.
template <typename Kernel>
WARPATH_FUNCTION float distance_to_light(const SizedLight& light, Vec3 origin, Vec3 direction) {
  using Math = typename Kernel::Math;
  if (is_sphere<Kernel>(light)) {
    const SphereCone<Math> cone(light, origin);
    return cone.half_chord_squared(direction) > 0 ? cone.distance(direction) : 0;
  }
  if (light.is_sun()) {
    const Vec3 chord = direction + light.axis;
    return dot(chord, chord) <= light.chord_squared ? infinity : 0;
  }
  const Frame frame = light.frame();
  const Vec3 start = frame * (origin - light.center);
  const Vec3 along = frame * direction;
  if (!(along.z < 0)) return 0;
  const float distance = Math::divide(start.z, -along.z);
  const Vec3 point = madd(along, distance, start);
  return fabsf(point.x) <= light.half_width && fabsf(point.y) <= light.half_height ? distance : 0;
}

// An estimate of the irradiance, in proportion to which a light is chosen. It is zero for a light that faces away or
// lies wholly below the receiver's horizon.
template <typename Kernel>
WARPATH_FUNCTION float importance_of(const SizedLight& light, const Receiver& receiver) {
  using Math = typename Kernel::Math;
  if (is_sphere<Kernel>(light)) {
    const bool is_below = dot(receiver.normal, light.center - receiver.position) < -light.half_width;
    return is_below ? 0 : light.strength * SphereCone<Math>(light, receiver.position).solid_angle();
  }
  const Frame frame = light.frame();
  const Vec3 normal = frame * receiver.normal;
  if (light.is_sun()) return normal.z > 0 && square(normal.z) > light.chord_squared ? 0 : light.strength;
  const Vec3 center = frame * (light.center - receiver.position);
  const float highest =
      fmaf(fabsf(normal.x), light.half_width, fmaf(fabsf(normal.y), light.half_height, dot(normal, center)));
  if (!(center.z < -1e-18F) || highest < 0) return 0;
  const Vec3 nearest{max(fabsf(center.x) - light.half_width, 0.0F), max(fabsf(center.y) - light.half_height, 0.0F),
                     center.z};
  const float inverse_distance = Math::reciprocal_sqrt(dot(nearest, nearest));
  const float projected_area = 4 * light.half_width * light.half_height * (-center.z * inverse_distance);
  return light.strength * Math::divide(projected_area, fmaf(projected_area, inverse_pi, dot(nearest, nearest)));
}

struct SizedChoice {
  std::uint32_t index = 0;
  float importance = 0;
  float total = 0;  // of all the lights' importances; zero if none can be chosen
};

// In one pass: each light replaces the choice so far with its share of the total so far.
template <typename Kernel>
WARPATH_FUNCTION SizedChoice choose_sized_light(const Lights& lights, const Receiver& receiver, float u) {
  using Math = typename Kernel::Math;
  SizedChoice choice;
#pragma unroll 1
  for (std::uint32_t index = 0; index < lights.sized_count; ++index) {
    const float importance = importance_of<Kernel>(bvh::load(lights.sized() + index), receiver);
    if (!(importance > 1e-30F)) continue;
    const bool is_first = choice.total == 0;
    choice.total += importance;
    const float share = is_first ? 1 : Math::divide(importance, choice.total);
    const bool replaces = u < share;
    if (replaces) choice = {index, importance, choice.total};
    u = rescale_sample<Math>(u, replaces ? 0 : share, replaces ? share : 1 - share);
  }
  return choice;
}

// The probability that a light sample goes to the sized light of that importance, if all of them have `share`.
template <typename Math>
WARPATH_FUNCTION float sized_pmf(float share, float importance, float total) {
  return importance > 1e-30F ? Math::divide(importance, total) * share : 0;
}

}  // namespace warpath
