#include "host/render/film_arrays.h"

#include <fmt/ranges.h>

#include <warpath/error.h>
#include <warpath/names.h>

#include "host/backend/frame_task.h"
#include "host/image/display/exposure.h"
#include "host/image/job_ranges.h"
#include "host/image/planes.h"
#include "host/render/frame_setup.h"

namespace warpath {
namespace {

std::string describe(const DeviceArray& array) {
  constexpr std::array types{"float32", "int32", "uint8"};
  return fmt::format("[{}] {} on {}", fmt::join(array.shape, ","), types.at(static_cast<std::size_t>(array.type)),
                     array.gpu ? fmt::format("GPU {}", *array.gpu) : "the CPU");
}

void check_target(const std::string& name, const DeviceArray& given, const Frames& wanted) {
  const auto found = wanted.find(name);
  if (found == wanted.end()) throw Error(fmt::format("an array was given for \"{}\", which is not asked for", name));
  const DeviceArray& needed = found->second;
  if (given.gpu != needed.gpu || given.type != needed.type || given.shape != needed.shape) {
    throw Error(
        fmt::format("the array for \"{}\" is {}; give one that is {}", name, describe(given), describe(needed)));
  }
  const auto address = reinterpret_cast<std::uintptr_t>(given.data.get());
  if (address == 0 || (given.type != ElementType::uint8 && address % 4 != 0))
    throw Error(fmt::format("the array for \"{}\" is null, or not aligned to its elements", name));
}

Frames choose_arrays(const Film::State& film, const FrameRequest& request) {
  Frames frames;
  if (request.radiance) frames["radiance"] = array_of(film, ElementType::float32, 4);
  if (request.rgba) frames["rgba"] = array_of(film, ElementType::uint8, 4);
  for (const auto& [layer, array] : film.gbuffer) {
    if (request.gbuffer) frames[name_of(layer)] = array;
  }
  for (const auto& [name, given] : request.into) check_target(name, given, frames);
  for (auto& [name, array] : frames) {
    if (const auto given = request.into.find(name); given != request.into.end()) array = given->second;
    if (!array.data) array = allocate_array(film, array);
  }
  return frames;
}

template <typename Value>
Value* data_of(const Frames& frames, const char* name) {
  const auto found = frames.find(name);
  return found == frames.end() ? nullptr : static_cast<Value*>(found->second.data.get());
}

// A whole film takes one launch. A stopped one, or a choice of exposure, takes some for each view.
void develop_on_device(const Film::State& film, const Display& display, FrameTask task) {
  const DeviceFilm& sums = film.devices.front();
  const std::vector<JobRange>& jobs = film.provenance.jobs;
  const std::uint64_t pixels = film.pixels();
  const auto is_whole = [&](const JobRange& range) { return range.begin % pixels == 0 && range.end % pixels == 0; };
  const bool chooses_exposure = task.rgba != nullptr && !display.exposure;
  const std::size_t step = !chooses_exposure && std::ranges::all_of(jobs, is_whole) ? film.views.size() : 1;
  const std::uint64_t view_pixels = pixels / film.views.size();
  for (std::size_t view = 0; view < film.views.size(); view += step) {
    const float exposure = chooses_exposure ? choose_exposure(film.develop(view, false)) : display.exposure.value_or(0);
    task.display = DisplayTransform::of(exposure, display);
    sums.develop_frames(view, step, jobs_of_pixels(jobs, pixels, view * view_pixels, step * view_pixels), task);
  }
}

// For sums that several devices or ranks hold, and for a checkpoint that had none.
void develop_on_host(const Film::State& film, const Display& display, FrameTask targets) {
  Device& device = film.context.state().first_device();
  for (std::size_t view = 0; view < film.views.size(); ++view) {
    const Image image = film.develop(view, false);
    if (image.channels.empty()) continue;
    const auto [red, green, blue] = colour_of(image);
    const Plane alpha = alpha_of(image);
    const DisplayTransform transform =
        DisplayTransform::of(display.exposure ? *display.exposure : choose_exposure(image), display);
    std::vector<std::array<float, 4>> means(red.size());
    std::vector<std::uint8_t> texels(4 * red.size());
    for (std::size_t pixel = 0; pixel < means.size(); ++pixel) {
      means[pixel] = {red[pixel], green[pixel], blue[pixel], alpha.empty() ? 1 : alpha[pixel]};
      transform.write({red[pixel], green[pixel], blue[pixel]}, means[pixel][3], true, &texels[4 * pixel]);
    }
    const std::size_t first = view * texels.size();
    if (targets.radiance != nullptr) device.copy(targets.radiance + first, means.data(), std::span(means).size_bytes());
    if (targets.rgba != nullptr) device.copy(targets.rgba + first, texels.data(), texels.size());
  }
}

}  // namespace

DeviceArray array_of(const Film::State& film, ElementType type, std::size_t channels) {
  const Crop window = window_of(film.views.front());
  DeviceArray array{
      .gpu = film.context.gpu(), .type = type, .shape = {std::ssize(film.views), window.height, window.width}};
  if (channels > 1) array.shape.push_back(static_cast<std::int64_t>(channels));
  return array;
}

DeviceArray allocate_array(const Film::State& film, DeviceArray array) {
  struct Owner {
    Context context;
    Allocation memory;  // released first
  };
  const auto owner =
      std::make_shared<Owner>(Owner{film.context, film.context.state().first_device().allocate_shared(array.bytes())});
  array.data = {owner, owner->memory.get()};
  return array;
}

Frames develop_frames(const Film::State& film, const FrameRequest& request) {
  Device& device = film.context.state().first_device();
  Frames frames = leads(film.context.state().team()) ? choose_arrays(film, request) : Frames{};
  if (!request.into.empty()) device.wait_for(request.stream);
  const FrameTask task{.radiance = data_of<float>(frames, "radiance"), .rgba = data_of<std::uint8_t>(frames, "rgba")};
  if (request.radiance || request.rgba)
    (film.is_on_one_device() ? develop_on_device : develop_on_host)(film, request.display, task);
  for (const auto& [layer, array] : film.gbuffer) {
    const auto given = request.into.find(name_of(layer));
    if (given != request.into.end() && given->second.data != array.data)
      device.copy(given->second.data.get(), array.data.get(), array.bytes());
  }
  device.finish();
  return frames;
}

}  // namespace warpath
