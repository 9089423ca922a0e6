#include <algorithm>

#include <warpath/image.h>

#include "bvh/build/large_array.h"
#include "host/image/develop_pixel.h"
#include "host/image/job_ranges.h"
#include "host/image/planes.h"
#include "megakernel/path/job_order.h"

namespace warpath {
namespace {

// Where those channels begin among the sums, or no_layer.
std::uint32_t find_sums(const FilmSums& sums, std::span<const char* const> names) {
  const auto found = std::ranges::search(sums.channels, names);
  return found.empty() ? no_layer : static_cast<std::uint32_t>(found.begin() - sums.channels.begin());
}

void develop_row(Image& image, std::uint32_t y) {
  const std::uint32_t alpha = find_sums(*image.sums, std::array{"A"});
  const std::uint32_t catcher = find_sums(*image.sums, catcher_names);
  const std::size_t pixels = count_pixels(image);
  const std::size_t channels = image.sums->channels.size();
  const std::size_t plane = pixels * channels;
  for (std::uint32_t x = 0; x < image.width; ++x) {
    const auto [even, odd] =
        count_halves(image.provenance->jobs, pixels, rank_of_pixel(x, y, image.width, image.height));
    const SampleCounts counts{static_cast<double>(even), static_cast<double>(odd)};
    const std::size_t pixel = std::size_t{y} * image.width + x;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const DevelopedValue value = develop_value(&image.sums->words[pixel * channels + channel], plane, counts);
      image.channels[channel].values[pixel] = value.mean;
      if (channel < variance_names.size()) image.channels[channels + channel].values[pixel] = value.variance;
    }
    const auto mean_of = [&](std::uint32_t channel) { return image.channels[channel].values[pixel]; };
    if (alpha != no_layer) image.channels[alpha].values[pixel] = develop_alpha(alpha, catcher, mean_of);
  }
}

}  // namespace

void develop(Image& image) {
  check_sums_shape(image);
  image.channels.clear();
  for (const std::string& name : image.sums->channels) image.channels.push_back({name});
  for (const char* name : variance_names) image.channels.push_back({name});
  for_each_index(image.channels.size(),
                 [&](std::size_t at) { bvh::resize_large(image.channels[at].values, count_pixels(image)); });
  for_each_index(image.height, [&](std::size_t y) { develop_row(image, static_cast<std::uint32_t>(y)); });
}

}  // namespace warpath
