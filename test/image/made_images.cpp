#include "test/image/made_images.h"

#include <cmath>

#include "megakernel/path/job_order.h"

namespace warpath::test {
namespace {

Image blank(int width, int height) {
  Image image;
  image.width = image.frame_width = width;
  image.height = image.frame_height = height;
  return image;
}

}  // namespace

Image paint(int width, int height, const PixelFormula& value) {
  Image image = blank(width, height);
  image.channels = {{"R"}, {"G"}, {"B"}};
  for (int channel = 0; channel < 3; ++channel) {
    for (int pixel = 0; pixel < width * height; ++pixel) {
      image.channels[channel].values.push_back(static_cast<float>(value(pixel % width, pixel / width, channel)));
    }
  }
  return image;
}

Image expose_film(int width, int height, const std::vector<JobRange>& jobs, const SampleFormula& value,
                  const std::vector<std::string>& channels) {
  Image image = blank(width, height);
  image.provenance = Provenance{.build = "0.1", .device = "CPU", .arithmetic = "exact", .scene_hash = "abc"};
  image.provenance->jobs = jobs;
  const std::uint64_t pixel_count = std::uint64_t{image.width} * image.height;
  const std::size_t plane = pixel_count * channels.size();
  image.sums = FilmSums{channels, std::vector<std::uint64_t>(4 * plane)};
  std::vector<int> pixel_of_rank(pixel_count);
  for (int pixel = 0; pixel < width * height; ++pixel) {
    pixel_of_rank[rank_of_pixel(pixel % width, pixel / width, width, height)] = pixel;
  }
  for (const JobRange& range : jobs) {
    for (std::uint64_t job = range.begin; job < range.end; ++job) {
      const int pixel = pixel_of_rank[job % pixel_count];
      for (int channel = 0; channel < std::ssize(channels); ++channel) {
        const double sample = value(pixel % width, pixel / width, channel, job / pixel_count);
        std::uint64_t* words =
            &image.sums->words[job / pixel_count % 2 * 2 * plane + pixel * channels.size() + channel];
        words[0] += static_cast<std::uint64_t>((sample - std::floor(sample)) * 0x1p32);
        words[plane] += static_cast<std::int64_t>(std::floor(sample));
      }
    }
  }
  develop(image);
  return image;
}

double scramble(int x, int y, int channel, std::uint64_t sample) {
  std::uint64_t state = sample * 0xD1342543DE82EF95U;
  for (const int part : {x, y, channel, 1}) {
    state = (state + part + 1) * 0x9E3779B97F4A7C15U;
    state ^= state >> 29;
  }
  return static_cast<double>(state >> 11) * 0x1p-53;
}

}  // namespace warpath::test
