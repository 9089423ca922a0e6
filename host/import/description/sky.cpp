#include "host/import/description/sky.h"

#include <numbers>

#include "host/import/description/pattern_baker.h"
#include "host/import/description/spectra.h"
#include "host/import/description/transforms.h"

namespace warpath::import {
namespace {

using std::numbers::pi;

constexpr std::uint32_t widest = 16384;

// pbrt reads the nearest texel.
Double3 read_equal_area(const Bitmap& map, const Double3& direction) {
  const auto [x, y, z] = direction;
  const double radius = std::sqrt(std::max(1 - std::abs(z), 0.0));
  double down = radius * std::atan2(std::abs(y), std::abs(x)) * 2 / pi;
  double across = radius - down;
  if (z < 0) std::tie(across, down) = std::pair(1 - down, 1 - across);
  const ImageLookup lookup{{.wrap_u = Wrap::clamp, .wrap_v = Wrap::clamp, .nearest = true}};
  return read_image(map, lookup, (1 + std::copysign(across, x)) / 2 * map.width - 0.5,
                    (1 + std::copysign(down, y)) / 2 * map.height - 0.5);
}

Double3 read_layer(const SkyLayer& layer, std::span<const Bitmap> bitmaps, const Double3& direction) {
  if (layer.kind == SkyLayer::Kind::even) return {1, 1, 1};
  if (layer.kind == SkyLayer::Kind::upper_half) return direction[1] > 0 ? Double3{1, 1, 1} : Double3{};
  const Bitmap& map = bitmaps[layer.bitmap];
  if (layer.kind == SkyLayer::Kind::equal_area) return read_equal_area(map, direction);
  const double u = std::atan2(-direction[0], direction[2]) / (2 * pi) + 0.5;
  const double v = std::acos(std::clamp(direction[1], -1.0, 1.0)) / pi;
  return read_image(map, {{.wrap_v = Wrap::clamp}}, u * map.width - 0.5,
                    layer.kind == SkyLayer::Kind::rows_on_poles ? v * (map.height - 1) : v * map.height - 0.5);
}

// The width of a latitude-longitude map with texels of the layer's size, but not far more of them.
std::uint32_t native_width(const SkyLayer& layer, std::span<const Bitmap> bitmaps) {
  if (layer.kind == SkyLayer::Kind::even || layer.kind == SkyLayer::Kind::upper_half)
    return layer.kind == SkyLayer::Kind::even ? 0 : 32;
  const Bitmap& map = bitmaps[layer.bitmap];
  const std::uint32_t rows = map.height - (layer.kind == SkyLayer::Kind::rows_on_poles ? 1 : 0);
  const auto most = static_cast<std::uint32_t>(4 * std::sqrt(static_cast<double>(map.width) * map.height));
  return std::min(std::max(map.width, 2 * rows), most);
}

}  // namespace

Lighting sum_sky(std::span<const SkyLayer> layers, std::span<const Bitmap> bitmaps) {
  std::uint32_t native = 0;
  Double3 even{};
  bool is_upright = true;
  std::vector<std::pair<const SkyLayer*, Transform>> varying;
  for (const SkyLayer& layer : layers) {
    if (layer.kind == SkyLayer::Kind::even) {
      even = even + layer.scale;
      continue;
    }
    native = std::max(native, native_width(layer, bitmaps));
    varying.emplace_back(&layer, inverse(layer.to_world));
    is_upright =
        is_upright && layer.kind != SkyLayer::Kind::equal_area && unit(column(layer.to_world, 1))[1] > 1 - 1e-6;
  }
  const auto storable = [](double value) { return value > 0 ? static_cast<float>(std::min(value, 1e30)) : 0; };
  if (varying.empty()) return {.sky_radiance = {storable(even[0]), storable(even[1]), storable(even[2])}};

  // Resampling blurs by a texel of the result, so a small map is enlarged. Where the grids cross, each texel is a mean
  // over its area, so that a small sun keeps its power.
  const std::uint32_t enlargement = std::clamp(2048 / native, 1U, 8U);
  const std::uint32_t width = std::min(native * enlargement, widest);
  const std::uint32_t height = (width + 1) / 2;
  const int subsamples = is_upright || enlargement > 2 ? 1 : 3;
  const auto circle = [&](std::uint32_t texels, double angle) {
    std::vector<std::pair<double, double>> points(std::size_t{texels} * subsamples);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double at = angle * (static_cast<double>(i) + 0.5) / static_cast<double>(points.size());
      points[i] = {std::sin(at), std::cos(at)};
    }
    return points;
  };
  const auto azimuths = circle(width, 2 * pi);
  const auto polars = circle(height, pi);
  return {.sky_map = bake("sky", width, height, Depth::floating, [&](std::uint32_t x, std::uint32_t y) {
            Double3 sum{};
            for (const auto& [sine, up] : std::span(polars).subspan(y * subsamples, subsamples)) {
              for (const auto& [east, north] : std::span(azimuths).subspan(x * subsamples, subsamples)) {
                for (const auto& [layer, to_local] : varying) {
                  const Double3 direction = unit(map_vector(to_local, {sine * east, up, -sine * north}));
                  sum = sum + times(layer->scale, read_layer(*layer, bitmaps, direction));
                }
              }
            }
            sum = even + sum * (1.0 / (subsamples * subsamples));
            return Float4{storable(sum[0]), storable(sum[1]), storable(sum[2]), 1};
          })};
}

double illuminance_of(const Bitmap& equal_area) {
  double sum = 0;
  for (std::uint32_t y = 0; y < equal_area.height; ++y) {
    for (std::uint32_t x = 0; x < equal_area.width; ++x) {
      const double radius =
          std::abs((2 * x + 1.0) / equal_area.width - 1) + std::abs((2 * y + 1.0) / equal_area.height - 1);
      if (radius < 1) sum += luminance(read_image(equal_area, {}, x, y)) * (1 - radius * radius);
    }
  }
  return 4 * pi * sum / equal_area.width / equal_area.height;
}

}  // namespace warpath::import
