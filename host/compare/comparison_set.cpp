// Bringing several tests and their references to one size and one window.
#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/figure.h>
#include <warpath/layers.h>

#include "host/compare/noise.h"
#include "host/image/window.h"

namespace warpath {
namespace {

void require_one_frame(const NamedImage& first, const NamedImage& other, bool same_window) {
  const auto [width, height] = frame_of(first.image);
  if (const auto frame = frame_of(other.image); frame != frame_of(first.image)) {
    throw Error(fmt::format("{} is {}x{} and {} is {}x{}; render the tests at one size", first.name, width, height,
                            other.name, frame[0], frame[1]));
  }
  if (!same_window || describe_window(first.image) == describe_window(other.image)) return;
  throw Error(fmt::format("{} holds the pixels {} and {} holds {}; give a `Settings::crop` that lies in both",
                          first.name, describe_window(first.image), other.name, describe_window(other.image)));
}

std::uint32_t size_factor(const NamedImage& test, const NamedImage& reference) {
  const auto [width, height] = frame_of(test.image);
  const auto [large_width, large_height] = frame_of(reference.image);
  const std::uint64_t factor = large_width / width;
  if (factor > 0 && factor * width == large_width && factor * height == large_height)
    return static_cast<std::uint32_t>(factor);
  throw Error(fmt::format("{} is {}x{} and {} is {}x{}; render the reference at the same size, or a whole multiple",
                          test.name, width, height, reference.name, large_width, large_height));
}

// The sum of each square of `factor` pixels a side, times `weight`.
std::vector<float> sum_boxes(Plane values, const Image& small, std::size_t factor, double weight) {
  std::vector<float> sums(count_pixels(small));
  for_each_index(small.height, [&](std::size_t y) {
    for (std::size_t x = 0; x < small.width; ++x) {
      double sum = 0;
      for (std::size_t row = y * factor; row < (y + 1) * factor; ++row) {
        for (const float value : values.subspan((row * small.width + x) * factor, factor)) sum += value;
      }
      sums[y * small.width + x] = static_cast<float>(weight * sum);
    }
  });
  return sums;
}

float round_to_half_precision(float value) {
  return std::isfinite(value) ? std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x1000U) & ~0x1FFFU)
                              : value;
}

// The provenance keeps its jobs, so the samples of a box count as those of its pixel.
Image box_average(const NamedImage& file, std::uint32_t factor) {
  const Image& large = file.image;
  const auto divisor = static_cast<std::int32_t>(factor);
  Image small{.width = large.width / factor,
              .height = large.height / factor,
              .left = large.left / divisor,
              .top = large.top / divisor,
              .frame_width = large.frame_width / factor,
              .frame_height = large.frame_height / factor,
              .provenance = large.provenance};
  // Random numbers depend on the pixel, so a frame of another size has other noise under the same seed.
  if (small.provenance) small.provenance->seed += factor * 0x9E3779B97F4A7C15U;

  const double weight = 1 / (static_cast<double>(factor) * factor);
  const bool was_half = is_half_precision(large);
  for (const char* name : colour_names) {
    std::vector<float> means = sum_boxes(plane_of(large, name), small, factor, weight);
    // The tests tell from the values how much rounding to allow for.
    if (was_half) std::ranges::transform(means, means.begin(), round_to_half_precision);
    small.channels.push_back({name, std::move(means)});
  }
  if (!has_usable_variance(file)) return small;
  for (const char* name : variance_names)
    small.channels.push_back({name, sum_boxes(plane_of(large, name), small, factor, weight * weight)});
  return small;
}

bool has_wide_filter(const NamedImage& file) {
  if (!file.image.provenance) return false;
  const auto filter = file.image.provenance->settings.find("filter");
  return filter != file.image.provenance->settings.end() && filter->second != "box";
}

void fit_reference(NamedImage& reference, ComparisonSet& set) {
  const NamedImage& test = set.tests.front();
  const std::uint32_t factor = size_factor(test, reference);
  if (factor == 1 && describe_window(reference.image) == describe_window(test.image)) return;
  const Crop window{test.image.left * factor, test.image.top * factor, test.image.width * factor,
                    test.image.height * factor};
  if (!holds(reference.image, window)) {
    throw Error(fmt::format("{} holds the pixels {}, and {} needs {} of it; give a `Settings::crop` that lies in both",
                            reference.name, describe_window(reference.image), test.name, describe_window(window)));
  }
  reference.image = crop_image(reference.image, window);
  if (factor == 1) return;
  if (has_wide_filter(reference) || std::ranges::any_of(set.tests, has_wide_filter)) {
    set.warnings.push_back(fmt::format(
        "{} was box-averaged, so its edges match the tests' only if all were rendered with `Settings::filter` box",
        reference.name));
  }
  reference.image = box_average(reference, factor);
}

}  // namespace

ComparisonSet compare_all(std::vector<NamedImage> tests, std::vector<NamedImage> references,
                          const CompareOptions& options, const std::optional<Crop>& window) {
  if (tests.empty()) throw Error("there is no image to test; give at least one");
  ComparisonSet set{std::move(tests), std::move(references)};
  for (NamedImage& test : set.tests) {
    colour_of(test.image);
    require_one_frame(set.tests.front(), test, !window);
    if (window) test.image = crop_image(test.image, *window, test.name);
  }
  for (NamedImage& reference : set.references) fit_reference(reference, set);
  for (const NamedImage& test : set.tests) set.comparisons.push_back(compare(test, set.references, options));
  return set;
}

}  // namespace warpath
