#include "host/image/display/exposure.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "host/image/planes.h"

namespace warpath {
namespace {

constexpr std::uint32_t cells_a_side = 96;
constexpr float middle_grey = 0.18F;
constexpr float highlight_share = 0.95F;
constexpr float max_contrast = 16;  // a highlight further above the median than this is a lamp or a window

// Luminances of square cells, which a noisy render's single pixels would misrepresent. Black ones are left out.
struct Cells {
  std::vector<float> all;
  std::vector<float> on_border;
  std::size_t border_length = 0;
};

Cells measure_cells(const Image& image) {
  const auto [red, green, blue] = colour_of(image);
  const Plane alpha = alpha_of(image);
  const std::size_t side = (std::max(image.width, image.height) + cells_a_side - 1) / cells_a_side;
  const std::size_t columns = (image.width + side - 1) / side;
  const std::size_t rows = (image.height + side - 1) / side;
  std::vector<double> sums(columns * rows);
  std::vector<double> coverage(columns * rows);
  for (std::size_t y = 0, pixel = 0; y < image.height; ++y) {
    for (std::size_t x = 0; x < image.width; ++x, ++pixel) {
      const float value = luminance(red[pixel], green[pixel], blue[pixel]);
      if (!std::isfinite(value)) continue;
      const std::size_t cell = y / side * columns + x / side;
      sums[cell] += value;
      coverage[cell] += alpha.empty() ? 1 : alpha[pixel];
    }
  }
  Cells cells;
  for (std::size_t cell = 0; cell < sums.size(); ++cell) {
    const bool on_border = cell < columns || cell + columns >= sums.size() || (cell + 1) % columns <= 1;
    cells.border_length += on_border ? 1 : 0;
    const auto value = static_cast<float>(sums[cell] / coverage[cell]);
    if (!std::isnormal(value) || value < 0) continue;
    cells.all.push_back(value);
    if (on_border) cells.on_border.push_back(value);
  }
  std::ranges::sort(cells.all);
  std::ranges::sort(cells.on_border);
  return cells;
}

bool alike(float low, float high) { return std::abs(high - low) <= 1e-3F * low; }

// The luminance, if any, that a quarter of the border has with no noise and no shading.
std::optional<float> find_backdrop(const Cells& cells) {
  const std::size_t run = cells.border_length / 4;
  for (std::size_t last = cells.on_border.size(); last-- > run;) {
    if (alike(cells.on_border[last - run], cells.on_border[last])) return cells.on_border[last - run / 2];
  }
  return std::nullopt;
}

float quantile(const std::vector<float>& sorted, float share) {
  return sorted[static_cast<std::size_t>(share * static_cast<float>(sorted.size() - 1))];
}

}  // namespace

float choose_exposure(const Image& image) {
  Cells cells = measure_cells(image);
  if (cells.all.empty()) return 0;
  if (const std::optional<float> backdrop = find_backdrop(cells)) {
    std::erase_if(cells.all, [&](float value) { return alike(*backdrop, value); });
    // What a backdrop lights is darker than it, at least in part. The even floor of a graded sky has nothing darker.
    const bool lights_subject =
        cells.all.empty() || (quantile(cells.all, 0.25F) < *backdrop && quantile(cells.all, 0.5F) <= 2 * *backdrop);
    if (lights_subject) return std::log2(1 / *backdrop);
  }
  // Half way between showing the median as middle grey and showing the highlight as white.
  const float median = quantile(cells.all, 0.5F);
  const float contrast = std::min(quantile(cells.all, highlight_share) / median, max_contrast);
  return std::log2(middle_grey / contrast) / 2 - std::log2(median);
}

}  // namespace warpath
