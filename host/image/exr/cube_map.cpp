#include "host/image/exr/cube_map.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <ImfEnvmap.h>

#include <warpath/error.h>

#include "host/image/planes.h"
#include "host/image/read.h"

namespace warpath {
namespace {

// Adds `share` of the radiance from a direction, interpolated within its face, to an RGBA texel.
void add_radiance(const Bitmap& cube, const Imath::V3f& direction, float share, float* texel) {
  const Imath::Box2i window({0, 0}, {static_cast<int>(cube.width) - 1, static_cast<int>(cube.height) - 1});
  Imf::CubeMapFace face{};
  Imath::V2f in_face;
  Imf::CubeMap::faceAndPixelPosition(direction, window, face, in_face);
  const Imath::V2f at = Imf::CubeMap::pixelPosition(face, window, in_face);
  for (int corner = 0; corner < 4; ++corner) {
    const int x = static_cast<int>(at.x) + corner % 2;
    const int y = static_cast<int>(at.y) + corner / 2;
    const float weight = (1 - std::abs(at.x - static_cast<float>(x))) * (1 - std::abs(at.y - static_cast<float>(y)));
    if (weight <= 0 || !window.intersects(Imath::V2i(x, y))) continue;
    const float* source = &std::get<std::vector<float>>(cube.texels)[4 * (std::size_t{cube.width} * y + x)];
    for (int channel = 0; channel < 4; ++channel) texel[channel] += share * weight * source[channel];
  }
}

}  // namespace

Bitmap latitude_longitude_of(const Bitmap& cube) {
  const std::int64_t side = std::min(cube.width, cube.height / 6);
  if (side == 0) throw Error(cube.name + ": it is marked as a cube map, but has no room for six faces; write it again");
  const Image size = image_of_size(4 * side, 2 * side, cube.name);
  std::vector<float> texels(4 * count_pixels(size));
  // A face's texels are smaller near its corners than the map's. A mean over several directions keeps a sun's power.
  constexpr int subsamples = 3;
  const auto angle = [&](std::size_t texel, int subsample) {
    return std::numbers::pi * (static_cast<double>(texel) + (subsample + 0.5) / subsamples) / size.height;
  };
  std::vector<Imath::V2f> around(std::size_t{size.width} * subsamples);
  for (std::size_t i = 0; i < around.size(); ++i) {
    const double azimuth = angle(i / subsamples, static_cast<int>(i % subsamples));
    around[i] = Imath::V2f(std::sin(azimuth), -std::cos(azimuth));
  }
  for_each_index(size.height, [&](std::size_t y) {
    for (int down = 0; down < subsamples; ++down) {
      const auto sine = static_cast<float>(std::sin(angle(y, down)));
      const auto cosine = static_cast<float>(std::cos(angle(y, down)));
      for (std::size_t i = 0; i < around.size(); ++i) {
        add_radiance(cube, {sine * around[i].x, cosine, sine * around[i].y}, 1.0F / (subsamples * subsamples),
                     &texels[4 * (y * size.width + i / subsamples)]);
      }
    }
  });
  return {cube.name, size.width, size.height, std::move(texels)};
}

}  // namespace warpath
