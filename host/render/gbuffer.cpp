#include "host/render/gbuffer.h"

#include <bit>

#include <nvtx3/nvtx3.hpp>

#include "host/backend/device_vector.h"
#include "host/backend/gbuffer_task.h"
#include "host/image/gbuffer_channels.h"
#include "host/render/film_arrays.h"
#include "host/render/frame_setup.h"
#include "host/render/motion/moving_scene.h"
#include "host/render/scene_state.h"

namespace warpath {
namespace {

// A thread traces these in about a twentieth of a second.
constexpr std::uint32_t pixels_per_thread = 1U << 15;

std::size_t count_channels(GBufferLayer layer) { return std::max<std::size_t>(components_of(layer).size(), 1); }

std::vector<CameraRecord> other_cameras(const Film::State& film, std::optional<Camera> Settings::* other) {
  std::vector<CameraRecord> cameras;
  cameras.reserve(film.views.size());
  for (const Settings& view : film.views)
    cameras.push_back(camera_record_of(view, (view.*other).value_or(view.camera), film.scene_origin));
  return cameras;
}

}  // namespace

std::uint64_t gbuffer_bytes(std::span<const Settings> views) {
  const Crop window = window_of(views.front());
  std::uint64_t channels = 0;
  for (const GBufferLayer layer : views.front().gbuffer) channels += count_channels(layer);
  return sizeof(float) * channels * window.width * window.height * views.size();
}

bool trace_gbuffer(DeviceScene::State& scene, const RenderView& views, Film::State& film,
                   const std::function<bool()>& cancelled) {
  const nvtx3::scoped_range range("G-buffer");
  const ResidentScene& resident = *scene.residents.front();
  Device& device = resident.device();
  const std::set<GBufferLayer>& layers = film.views.front().gbuffer;
  GBufferTask task{.render = views, .layout = resident.tree()->layout};
  task.render.scene = resident.view();
  if (std::ranges::any_of(layers, holds_ids)) {
    if (!scene.ids || !scene.ids->is_current(scene.compiled)) scene.ids.emplace(device, scene.compiled);
    task.ids = scene.ids->view();
  }
  if (scene.moving) std::tie(task.next, task.previous) = std::tuple_cat(scene.moving->other_frames());
  DeviceVector<CameraRecord> next_cameras;
  DeviceVector<CameraRecord> previous_cameras;
  if (layers.contains(GBufferLayer::flow))
    task.next.cameras = next_cameras.assign(device, other_cameras(film, &Settings::next_camera));
  if (layers.contains(GBufferLayer::flow_backward))
    task.previous.cameras = previous_cameras.assign(device, other_cameras(film, &Settings::previous_camera));
  std::map<GBufferLayer, DeviceArray> arrays;
  for (const GBufferLayer layer : layers) {
    const DeviceArray& array = arrays[layer] = allocate_array(
        film, array_of(film, holds_ids(layer) ? ElementType::int32 : ElementType::float32, count_channels(layer)));
    task.layers[static_cast<std::size_t>(layer)] = array.data.get();
    if (!device.is_gpu()) device.clear(array.data.get(), array.bytes());
  }
  film.gbuffer = std::move(arrays);

  Context::State& context = film.context.state();
  const auto pixels = static_cast<std::uint32_t>(film.pixels());
  const std::uint32_t slice = device.is_gpu() ? pixels : pixels_per_thread * context.arena.max_concurrency();
  for (std::uint32_t first = 0; first < pixels; first += slice) {
    if (first > 0 && context.team() == nullptr && cancelled && cancelled()) return false;
    task.jobs = JobSlice::of({0, 1, 0, pixels}, first, std::min(slice, pixels - first), views.width, views.height);
    device.is_gpu() ? device.trace_gbuffer(task) : context.arena.execute([&] { device.trace_gbuffer(task); });
  }
  device.finish();
  return true;
}

void add_gbuffer_channels(const Film::State& film, std::size_t view, Image& image) {
  if (film.gbuffer.empty()) return;
  std::erase_if(image.channels, is_gbuffer_channel);
  const std::size_t pixels = std::size_t{image.width} * image.height;
  std::vector<std::uint32_t> words;
  for (const auto& [layer, array] : film.gbuffer) {
    const std::vector<std::string> names = channels_of(layer);
    words.resize(pixels * names.size());
    film.context.state().first_device().copy(
        words.data(), static_cast<const std::uint32_t*>(array.data.get()) + view * words.size(), 4 * words.size());
    for (std::size_t at = 0; at < names.size(); ++at) {
      Channel& channel = image.channels.emplace_back(names[at], std::vector<float>(pixels));
      if (holds_ids(layer)) {
        channel.ids = words;
        std::ranges::copy(words, channel.values.begin());
        continue;
      }
      for (std::size_t pixel = 0; pixel < pixels; ++pixel)
        channel.values[pixel] = std::bit_cast<float>(words[pixel * names.size() + at]);
    }
  }
}

}  // namespace warpath
