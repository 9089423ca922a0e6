#include "host/render/memory_budget.h"

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/image/planes.h"
#include "host/render/frame_setup.h"
#include "host/render/gbuffer.h"
#include "host/render/launcher.h"

namespace warpath {
namespace {

constexpr std::uint64_t min_tree_bytes_per_triangle = 3 * sizeof(bvh::Row);

}  // namespace

PendingUpload min_upload(const CompiledScene& scene) {
  std::uint64_t bytes = min_tree_bytes_per_triangle * scene.geometry.triangles.size();
  scene.view([&](ScenePart, auto array) {
    bytes += array.size_bytes();
    return array.data();
  });
  return {bytes, false};
}

void require_device_memory(Device& device, PendingUpload upload, std::span<const Settings> views,
                           const ChosenLaunch& launch) {
  const std::uint64_t for_scene = device.used_bytes() + upload.bytes;
  const std::uint64_t for_film = DeviceFilm::bytes(views) + gbuffer_bytes(views);
  const std::uint64_t for_paths = Launcher::bytes(launch);
  if (device.has_room(upload.bytes + for_film + for_paths)) return;
  const std::uint64_t needed = for_scene + for_film + for_paths;
  const std::uint64_t free = device.used_bytes() + device.free_bytes();
  if (needed <= free) return;

  const std::pair<std::uint64_t, const char*> savings[] = {
      {launch.report.paths > 0 ? for_paths : 0, "lower `Tuning::paths`, or "},
      {for_film, views.size() > 1 ? "lower `Settings::width/height`, or render fewer views at a time, or "
                                  : "lower `Settings::width/height`, or use `Settings::crop`, or "},
      {for_scene, "instance repeated meshes or shrink textures, or "}};
  std::string advice;
  for (const auto& [bytes, remedy] : savings) {
    if (bytes > needed - free) advice += remedy;
  }
  throw Error(
      fmt::format("{}{} bytes are needed on the {}, and {} are free (the scene takes {}, the film {} and paths "
                  "in flight {}); {}give it more memory with `DeviceChoice::kind` or `DeviceChoice::max_memory`",
                  upload.is_exact ? "" : "at least ", needed, device.name(), free, for_scene, for_film, for_paths,
                  advice),
      Error::Kind::system);
}

std::uint64_t views_with_ample_memory(const Device& device, const CompiledScene& scene, const Settings& view) {
  // A tree with its builder's scratch is several times its triangles.
  const std::uint64_t for_scene = std::max(device.used_bytes(), 4 * min_upload(scene).bytes);
  const std::uint64_t all = device.used_bytes() + device.free_bytes();
  return (all - std::min(all, for_scene)) / 16 / (DeviceFilm::bytes({&view, 1}) + gbuffer_bytes({&view, 1}));
}

void require_host_memory(std::span<const Settings> views, std::uint64_t films) {
  const std::uint64_t channels = channels_of(views.front()).size() + variance_names.size();
  const Crop window = window_of(views.front());
  const std::uint64_t needed = sizeof(float) * channels * window.width * window.height + gbuffer_bytes(views.first(1)) +
                               (films > 0 ? films * DeviceFilm::bytes(views) : 0);
  if (needed <= installed_memory()) return;
  throw Error(fmt::format("{} bytes of the host's memory are needed for the image, and at most {} are free; lower "
                          "`Settings::width/height`, or use `Settings::crop`",
                          needed, installed_memory()),
              Error::Kind::system);
}

}  // namespace warpath
