#include <warpath/image.h>

#include "bvh/build/large_array.h"
#include "host/image/develop_pixel.h"
#include "host/image/job_ranges.h"
#include "host/image/planes.h"
#include "megakernel/path/job_order.h"

namespace warpath {
namespace {

void develop_row(Image& image, std::uint32_t y) {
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
