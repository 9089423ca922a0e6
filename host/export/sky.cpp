#include "host/export/sky.h"

#include <algorithm>
#include <bit>
#include <numbers>

#include "host/compile/stages.h"
#include "megakernel/shade/sky.h"

namespace warpath::exporting {
namespace {

using Host = KernelTraits<feature::general, ExactMath, void>;

Float3 to_float3(Vec3 value) { return {value.x, value.y, value.z}; }

// Mitsuba puts its first and last rows on the poles, and warpath half a row from them. With a row at every centre and
// every edge, Mitsuba's bilinear blend is the same function as warpath's.
RgbImage with_rows_on_poles(const Sky& sky) {
  return {max(sky.width, 2U), 2 * sky.height + 1, [&](std::uint32_t x, std::uint32_t y) {
            const float row = 0.5F * (static_cast<float>(y) - 1);
            return to_float3(read_sky<ExactMath>(sky, static_cast<float>(x), row, 1).radiance);
          }};
}

// The octahedral map of Clarberg, "Fast Equal-Area Mapping of the (Hemi)Sphere using SIMD" (2008), from [-1, 1]^2.
Vec3 equal_area_direction(float u, float v) {
  const float inside = 1 - fabsf(u) - fabsf(v);
  const float radius = 1 - fabsf(inside);
  const float angle = (radius > 0 ? (fabsf(v) - fabsf(u)) / radius + 1 : 1) * std::numbers::pi_v<float> / 4;
  const float sine = radius * sqrtf(2 - square(radius));
  return {copysignf(cosf(angle) * sine, u), copysignf(sinf(angle) * sine, v), copysignf(1 - square(radius), inside)};
}

// Each texel is a mean over its area, so that a small sun keeps its power.
RgbImage as_equal_area_square(const Sky& sky) {
  constexpr std::uint32_t subsamples = 3;
  const std::uint32_t side = std::clamp(std::bit_ceil(max(sky.width, 2 * sky.height)), 256U, 8192U);
  const auto coordinate = [&](std::uint32_t subsample) {
    return static_cast<float>(2 * subsample + 1) / (side * subsamples) - 1;
  };
  return {side, side, [&](std::uint32_t x, std::uint32_t y) {
            Vec3 sum{};
            for (std::uint32_t i = 0; i < subsamples * subsamples; ++i) {
              const Vec3 direction = equal_area_direction(coordinate(x * subsamples + i % subsamples),
                                                          coordinate(y * subsamples + i / subsamples));
              sum += sky_toward<Host>(sky, direction).radiance;
            }
            return to_float3(sum * (1.0F / (subsamples * subsamples)));
          }};
}

}  // namespace

std::optional<Value> write_sky(const Lighting& lighting, ExportFolder& folder) {
  const CompiledSky compiled = compile_sky(lighting);
  for (const std::string& repair : compiled.warnings) folder.warn(repair);
  if (max_component(compiled.scale) <= 0) return std::nullopt;
  if (compiled.texels.empty()) return Value{to_float3(compiled.scale)};

  const Sky sky{
      .scale = compiled.scale, .texels = compiled.texels.data(), .width = compiled.width, .height = compiled.height};
  if (folder.peer() == Peer::mitsuba) return Value{.file = folder.add_texture(with_rows_on_poles(sky))};
  folder.warn("the sky map is resampled to pbrt's equal-area square");
  return Value{.file = folder.add_texture(as_equal_area_square(sky))};
}

}  // namespace warpath::exporting
