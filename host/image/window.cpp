#include "host/image/window.h"

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/layers.h>

#include "host/image/job_ranges.h"
#include "host/image/planes.h"

namespace warpath {
namespace {

template <typename Value>
std::vector<Value> rows_of(const std::vector<Value>& values, const Image& whole, const Image& part) {
  std::vector<Value> rows;
  rows.reserve(count_pixels(part));
  for (std::size_t y = 0; y < part.height; ++y) {
    const Value* row = &values[(y + (part.top - whole.top)) * whole.width + (part.left - whole.left)];
    rows.insert(rows.end(), row, row + part.width);
  }
  return rows;
}

// The same samples of another number of pixels. A sample that is partly done keeps its share of them.
std::vector<JobRange> rescale_jobs(std::vector<JobRange> jobs, std::uint64_t from, std::uint64_t to) {
  const auto rescale = [&](std::uint64_t job) { return job / from * to + job % from * to / from; };
  for (JobRange& range : jobs) range = {rescale(range.begin), rescale(range.end)};
  return unite(jobs, {});
}

}  // namespace

std::array<std::uint32_t, 2> frame_of(const Image& image) {
  if (image.frame_width == 0 || image.frame_height == 0) return {image.width, image.height};
  return {image.frame_width, image.frame_height};
}

Image with_same_window(const Image& image) {
  return {image.width, image.height, image.left, image.top, image.frame_width, image.frame_height};
}

std::string describe_window(const Crop& window) {
  return fmt::format("{},{},{},{}", window.left, window.top, window.width, window.height);
}

std::string describe_window(const Image& image) {
  return fmt::format("{},{},{},{}", image.left, image.top, image.width, image.height);
}

bool holds(const Image& image, const Crop& window) {
  const auto within = [](std::int64_t first, std::int64_t count, std::int64_t first_held, std::int64_t held) {
    return count > 0 && first >= first_held && first + count <= first_held + held;
  };
  return within(window.left, window.width, image.left, image.width) &&
         within(window.top, window.height, image.top, image.height);
}

Image crop_image(const Image& image, const Crop& window, const std::string& name) {
  if (!holds(image, window)) {
    throw Error(
        fmt::format("`Settings::crop` {}: {} holds the pixels {}; give a window within those, and not an empty one",
                    describe_window(window), name, describe_window(image)));
  }
  Image part{.width = window.width,
             .height = window.height,
             .left = static_cast<std::int32_t>(window.left),
             .top = static_cast<std::int32_t>(window.top),
             .frame_width = frame_of(image)[0],
             .frame_height = frame_of(image)[1],
             .provenance = image.provenance,
             .format_version = image.format_version};
  if (part.provenance)
    part.provenance->jobs = rescale_jobs(part.provenance->jobs, count_pixels(image), count_pixels(part));
  for (const Channel& channel : image.channels) {
    const std::size_t pixels = plane_of(image, channel.name).size();
    part.channels.push_back({channel.name, rows_of(channel.values, image, part)});
    if (channel.ids.size() == pixels) part.channels.back().ids = rows_of(channel.ids, image, part);
  }
  return part;
}

}  // namespace warpath
