#include "host/compare/heat_map.h"

#include <algorithm>
#include <cmath>

#include "host/image/display/heat.h"
#include "host/image/display/png.h"
#include "host/system/files.h"

namespace warpath {
namespace {

std::array<double, 3> heat_colour(const ImagePair& pair, std::size_t pixel) {
  double worst = 0;
  for (int channel = 0; channel < 3; ++channel) {
    const double test = pair.test[channel][pixel];
    const double reference = pair.reference[channel][pixel];
    if (test == reference) continue;
    const double error = (test - reference) / std::sqrt(reference * reference + 0.01);
    if (!std::isfinite(error)) return {1, 0, 1};
    if (std::abs(error) > std::abs(worst)) worst = error;
  }
  const auto [strong, medium, weak] = heat_scale(1 + std::log10(std::abs(worst)) / 3);
  return worst > 0 ? std::array{strong, medium, weak} : std::array{weak, medium, strong};
}

}  // namespace

std::string encode_heat_map(const ImagePair& pair) {
  std::vector<std::uint8_t> texels(3 * pair.pixels());
  for_each_index(pair.pixels(), [&](std::size_t pixel) {
    std::ranges::transform(heat_colour(pair, pixel), &texels[3 * pixel],
                           [](double value) { return static_cast<std::uint8_t>(std::lrint(255 * value)); });
  });
  return encode_png(texels, pair.width, pair.height);
}

void write_heat_map(const NamedImage& test, std::span<const NamedImage> references, const std::filesystem::path& file) {
  replace_file(file, encode_heat_map(ImagePair(test, references)));
}

}  // namespace warpath
