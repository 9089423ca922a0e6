#include <algorithm>
#include <numeric>

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <xxhash.h>

#include <warpath/error.h>
#include <warpath/image.h>

#include "host/image/job_ranges.h"
#include "host/image/planes.h"

namespace warpath {

const Channel* Image::find(std::string_view name) const {
  const auto found = std::ranges::find(channels, name, &Channel::name);
  return found == channels.end() ? nullptr : &*found;
}

Plane plane_of(const Image& image, std::string_view name) {
  const Channel* channel = image.find(name);
  if (!channel) throw Error(fmt::format("the image has no channel {}; develop it or add the channel", name));
  if (channel->values.empty() || channel->values.size() != count_pixels(image)) {
    throw Error(fmt::format("channel {} has {} values in an image of {}x{}; give it one for each of at least one pixel",
                            name, channel->values.size(), image.width, image.height));
  }
  return channel->values;
}

ColourPlanes colour_of(const Image& image) {
  return {plane_of(image, "R"), plane_of(image, "G"), plane_of(image, "B")};
}

Plane alpha_of(const Image& image) { return image.find("A") ? plane_of(image, "A") : Plane(); }

void check_sums_shape(const Image& image) {
  if (!image.sums || !image.provenance) throw Error("the image has no sums or no provenance; set both");
  const FilmSums& sums = *image.sums;
  if (sums.channels.size() < 3 || !std::equal(colour_names.begin(), colour_names.end(), sums.channels.begin())) {
    throw Error("the image's sums do not begin with R, G and B; put those first");
  }
  if (sums.words.empty() || sums.words.size() != 4 * count_pixels(image) * sums.channels.size()) {
    throw Error(fmt::format("{} words do not fit the sums of {} channels at {}x{}; give four for each value",
                            sums.words.size(), sums.channels.size(), image.width, image.height));
  }
}

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& body) {
  tbb::parallel_for(std::size_t{0}, count, body);
}

std::string pixel_hash(const Image& image) {
  XXH64_hash_t hash = 0;
  for (const Plane plane : colour_of(image)) hash = XXH3_64bits_withSeed(plane.data(), plane.size_bytes(), hash);
  return fmt::format("{:016x}", hash);
}

double samples_per_pixel(const Image& image) {
  if (!image.provenance) return 0;
  return static_cast<double>(count_jobs(image.provenance->jobs)) / static_cast<double>(count_pixels(image));
}

double mean_radiance(const Image& image) {
  double sum = 0;
  for (const Plane plane : colour_of(image)) sum = std::accumulate(plane.begin(), plane.end(), sum);
  return sum / (3 * static_cast<double>(count_pixels(image)));
}

}  // namespace warpath
