#include "megakernel/shade/sky.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <warpath/error.h>

#include "host/compile/stages.h"
#include "host/image/srgb.h"

namespace warpath {
namespace {

float to_linear(std::uint8_t value) { return srgb_to_linear()[value]; }
float to_linear(std::uint16_t value) { return static_cast<float>(linear_of_srgb(value / 65535.0)); }
float to_linear(float value) { return value; }

constexpr float largest_half = 65504;

struct Repairs {
  std::uint64_t zeroed = 0;
  std::uint64_t overflowed = 0;
  float brightest = largest_half;
};

// +Inf is what a sun becomes when it is saved as halves, so it gets the least value that it can have had.
template <typename Value>
std::vector<Vec4> read_texels(const std::vector<Value>& values, Repairs& repairs) {
  std::vector<Vec4> texels(values.size() / 4);
  for (std::size_t i = 0; i < texels.size(); ++i) {
    const auto channel = [&](std::size_t which) {
      const float value = to_linear(values[4 * i + which]);
      if (value == infinity) ++repairs.overflowed;
      if (value > repairs.brightest && value < infinity) repairs.brightest = value;
      if (value >= 0) return value;
      ++repairs.zeroed;
      return 0.0F;
    };
    texels[i] = {channel(0), channel(1), channel(2), 0};
  }
  if (repairs.overflowed == 0) return texels;
  const float most = repairs.brightest;
  for (Vec4& texel : texels) texel = {min(texel.x, most), min(texel.y, most), min(texel.z, most), 0};
  return texels;
}

// Turns weights into a cumulative distribution, and returns their sum.
double accumulate(std::span<const double> weights, float* cumulative) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  double sum = 0;
  for (const double weight : weights) *cumulative++ = total > 0 ? static_cast<float>((sum += weight) / total) : 1;
  return total;
}

// Entry k counts the CDF's values that fall in cells before k. All of those are below any number in cell k.
void fill_guide(const float* cumulative, std::uint32_t count, std::uint32_t* guide) {
  std::uint32_t below = 0;
  for (std::uint32_t cell = 0; cell <= count; ++cell) {
    while (below + 1 < count && guide_cell(cumulative[below], count) < cell) ++below;
    guide[cell] = below;
  }
}

// The pdf is read back from the rounded table, so that it matches the sampling exactly.
float pmf_at(const float* cumulative, std::size_t i) { return cumulative[i] - (i == 0 ? 0 : cumulative[i - 1]); }

// Returns whether the map has any light.
bool prepare_sampling(CompiledSky& sky) {
  const std::size_t width = sky.width;
  sky.cumulative.resize(sky.texels.size());
  sky.row_cumulative.resize(sky.height);
  sky.guide.resize((width + 1) * sky.height);
  sky.row_guide.resize(sky.height + 1);
  std::vector<double> rows(sky.height);
  tbb::parallel_for(std::size_t{0}, rows.size(), [&](std::size_t y) {
    std::vector<double> weights(width);
    for (std::size_t x = 0; x < width; ++x) weights[x] = mean(sky.texels[y * width + x].xyz());
    const float sine = ExactMath::on_circle(0.5F * (static_cast<float>(y) + 0.5F) / static_cast<float>(sky.height)).y;
    rows[y] = sine * accumulate(weights, &sky.cumulative[y * width]);
    fill_guide(&sky.cumulative[y * width], sky.width, &sky.guide[y * (width + 1)]);
  });
  if (accumulate(rows, sky.row_cumulative.data()) <= 0) return false;
  fill_guide(sky.row_cumulative.data(), sky.height, sky.row_guide.data());
  tbb::parallel_for(std::size_t{0}, rows.size(), [&](std::size_t y) {
    const float row = pmf_at(sky.row_cumulative.data(), y) * static_cast<float>(sky.texels.size());
    for (std::size_t x = 0; x < width; ++x) sky.texels[y * width + x].w = row * pmf_at(&sky.cumulative[y * width], x);
  });
  return true;
}

}  // namespace

CompiledSky compile_sky(const Lighting& lighting) {
  if (!lighting.sky_map || lighting.sky_scale == 0)
    return {.scale = to_vec3(lighting.sky_radiance) * lighting.sky_scale};
  const Bitmap& map = *lighting.sky_map;
  Repairs repairs;
  CompiledSky sky{.scale = splat(lighting.sky_scale),
                  .texels = std::visit([&](const auto& values) { return read_texels(values, repairs); }, map.texels),
                  .width = map.width,
                  .height = map.height,
                  .rotation = turns_of(lighting.sky_rotation)};
  if (sky.texels.empty() || sky.texels.size() != std::size_t{map.width} * map.height) {
    throw Error("the sky map lacks four values for each texel");
  }
  if (repairs.zeroed > 0)
    sky.warnings.push_back(fmt::format("{} negative or NaN values of the sky map became 0", repairs.zeroed));
  if (repairs.overflowed > 0) {
    sky.warnings.push_back(
        fmt::format("{} infinite values of the sky map became {}, so its sun may be too dim; save it as 32-bit floats",
                    repairs.overflowed, repairs.brightest));
  }
  if (!prepare_sampling(sky)) return {.warnings = sky.warnings};
  return sky;
}

}  // namespace warpath
