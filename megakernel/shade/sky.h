// The environment light: its radiance in a direction, and importance sampling of it.
//
// A map is interpolated bilinearly between texel centres. Sampling picks a texel and then a point under that texel's
// tent filter, so the pdf is the same bilinear blend as the radiance, and even a sun of one texel gives no noise.
#pragma once

#include "megakernel/scene/scene_view.h"
#include "megakernel/shade/sampler.h"

namespace warpath {

struct SkyValue {
  Vec3 radiance;
  float pdf;  // per solid angle; zero for a constant sky
};

// `x` and `y` count texels from the first one's centre, with x from -1 up to twice the width.
template <typename Math>
WARPATH_FUNCTION SkyValue read_sky(const Sky& sky, float x, float y, float sine) {
  const int width = static_cast<int>(sky.width);
  const int left = static_cast<int>(floorf(x));
  const int top = static_cast<int>(floorf(y));
  const auto row = [&](int index) {
    const Vec4* texels = sky.texels + std::size_t{sky.width} * clamp(index, 0, static_cast<int>(sky.height) - 1);
    const auto texel = [&](int column) {
      return bvh::load(texels + (column < 0 ? width - 1 : min(column < width ? column : column - width, width - 1)));
    };
    return mix(texel(left), texel(left + 1), x - floorf(x));
  };
  const Vec4 blend = mix(row(top), row(top + 1), y - floorf(y));
  return {blend.xyz() * sky.scale, Math::divide(blend.w, 2 * pi * pi * max(sine, 1e-7F))};
}

template <typename Kernel>
WARPATH_FUNCTION SkyValue sky_toward(const Sky& sky, Vec3 direction) {
  using Math = typename Kernel::Math;
  if (!Kernel::has(feature::sky_map) || sky.texels == nullptr) return {sky.scale, 0};
  const float sine = Math::sqrt(fmaf(direction.x, direction.x, square(direction.z)));
  const float turns = turns_of<Math>(-direction.z, direction.x) + sky.rotation;
  const float u = saturate(turns - floorf(turns));
  const float v = saturate(2 * turns_of<Math>(direction.y, sine));
  return read_sky<Math>(sky, fmaf(u, static_cast<float>(sky.width), -0.5F),
                        fmaf(v, static_cast<float>(sky.height), -0.5F), sine);
}

struct SkySample {
  Vec3 direction;
  SkyValue value;
};

// The cell of a guide table in which `u`, from 0 up to 1, falls. It never falls as `u` rises.
WARPATH_FUNCTION std::uint32_t guide_cell(float u, std::uint32_t count) {
  return min(static_cast<std::uint32_t>(u * static_cast<float>(count)), count - 1);
}

// The first of a CDF's `count` values that is above `u`, or the last. `guide` has `count` + 1 entries, and the result
// lies between those on either side of `u`'s cell (Chen and Asau, "On Generating Random Variates from an Empirical
// Distribution", 1974).
WARPATH_FUNCTION std::uint32_t search_cdf(const float* cumulative, const std::uint32_t* guide, std::uint32_t count,
                                          float u) {
  const std::uint32_t* cell = guide + guide_cell(u, count);
  const std::uint32_t first = cell[0];
  return first + first_above(u, cell[1] - first + 1, [&](std::uint32_t i) { return cumulative[first + i]; });
}

// An index sampled from a CDF, and that index plus a tent-distributed offset from -1 to 1.
struct TentSample {
  std::uint32_t index;
  float position;

  template <typename Math>
  static WARPATH_FUNCTION TentSample from(const float* cumulative, const std::uint32_t* guide, std::uint32_t count,
                                          float u) {
    const std::uint32_t index = search_cdf(cumulative, guide, count, u);
    const float start = index == 0 ? 0 : cumulative[index - 1];
    const float rest = 2 * rescale_sample<Math>(u, start, cumulative[index] - start);
    return {index, static_cast<float>(index) + (rest < 1 ? Math::sqrt(rest) - 1 : 1 - Math::sqrt(2 - rest))};
  }
};

// Needs a map.
template <typename Math>
WARPATH_FUNCTION SkySample sample_sky(const Sky& sky, Vec2 u) {
  const TentSample row = TentSample::from<Math>(sky.row_cumulative, sky.row_guide, sky.height, u.x);
  const TentSample column =
      TentSample::from<Math>(sky.cumulative + std::size_t{sky.width} * row.index,
                             sky.guide + (std::size_t{sky.width} + 1) * row.index, sky.width, u.y);
  // A tent that reaches past a pole is reflected, which matches the clamping of rows in read_sky().
  const Vec2 polar = Math::on_circle(0.5F * Math::divide(row.position + 0.5F, static_cast<float>(sky.height)));
  const float sine = fabsf(polar.y);
  const float turns = Math::divide(column.position + 0.5F, static_cast<float>(sky.width)) - sky.rotation;
  const Vec2 around = Math::on_circle(turns - rintf(turns));
  return {{sine * around.y, polar.x, -sine * around.x}, read_sky<Math>(sky, column.position, row.position, sine)};
}

}  // namespace warpath
