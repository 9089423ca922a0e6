// What a render did.
#include <fmt/ranges.h>

#include <warpath/cameras.h>
#include <warpath/names.h>
#include <warpath/report.h>

#include "host/report/json_text.h"

namespace warpath {
namespace {

using Json = nlohmann::ordered_json;

double millions_a_second(std::uint64_t count, const Rendering& rendering) {
  return count == 0 ? 0 : static_cast<double>(count) / rendering.render_seconds / 1e6;
}

Json launch_json(const LaunchReport& launch) {
  Json json{{"kernel", launch.kernel},
            {"specialized", launch.specialized},
            {"sms", launch.sms},
            {"stack", name_of(launch.stack)},
            {"spill_bytes", launch.spill_bytes},
            {"shared_bytes", launch.shared_bytes},
            {"occupancy", launch.occupancy},
            {"limiter", launch.limiter},
            {"calculator_block", launch.calculator_block}};
  for (const Axis axis : all_axes()) {
    if (axis == Axis::threads || !value_names(axis).empty()) continue;
    std::string key = name_of(axis);
    std::ranges::replace(key, '-', '_');
    json[key] = value_of(launch, axis);
  }
  return json;
}

// Of the whole frame, also under a crop window.
Json camera_json(const Camera& camera, const Image& image) {
  const Intrinsics intrinsics = intrinsics_of(camera, image.frame_width, image.frame_height);
  return {{"name", camera.name},
          {"projection", camera.orthographic_height > 0 ? "orthographic" : "perspective"},
          {"width", intrinsics.width},
          {"height", intrinsics.height},
          {"fx", intrinsics.fx},
          {"fy", intrinsics.fy},
          {"cx", intrinsics.cx},
          {"cy", intrinsics.cy},
          {"distortion", intrinsics.distortion},
          {"world_to_camera", world_to_camera(camera, CameraAxes::opencv)},
          {"transform_matrix", camera_to_world(camera, CameraAxes::opengl)}};
}

Json view_json(const ViewResult& view, const RenderResult& result) {
  const Rendering& rendering = view.rendering;
  const Image& image = rendering.image;
  constexpr std::array endings{"complete", "time-limit", "noise-target", "interrupted"};
  Json report = {{"device", image.provenance->device},
                 {"scheduler", name_of(rendering.launch.scheduler)},
                 {"loop", name_of(rendering.launch.loop)},
                 {"bvh", name_of(rendering.launch.layout)},
                 {"builder", name_of(rendering.launch.builder)},
                 {"triangles", result.triangles},
                 {"width", image.width},
                 {"height", image.height},
                 {"camera", camera_json(view.camera, image)},
                 {"seed", image.provenance->seed},
                 {"spp", samples_per_pixel(image)},
                 {"ending", endings.at(static_cast<std::size_t>(rendering.ending))},
                 {"samples", rendering.samples},
                 {"rays", rendering.rays},
                 {"seconds",
                  {{"load", result.load_seconds},
                   {"build", rendering.build_seconds},
                   {"upload", rendering.upload_seconds},
                   {"pilot", rendering.pilot_seconds},
                   {"render", rendering.render_seconds},
                   {"develop", view.develop_seconds},
                   {"write", view.write_seconds},
                   {"ready", result.ready_seconds},
                   {"total", result.total_seconds}}},
                 {"msamples_per_s", millions_a_second(rendering.samples, rendering)},
                 {"mrays_per_s", millions_a_second(rendering.rays, rendering)},
                 {"launch", launch_json(rendering.launch)},
                 {"launches", rendering.launches},
                 {"guided_from", rendering.guided_from ? Json(*rendering.guided_from) : Json()},
                 {"longest_launch_seconds", rendering.longest_launch_seconds},
                 {"geometry_bytes", rendering.geometry_bytes},
                 {"peak_device_bytes", rendering.peak_device_bytes},
                 {"mean_radiance", view.mean_radiance},
                 {"pixel_hash", view.pixel_hash},
                 {"warnings", result.warnings},
                 {"notes", result.notes}};
  if (result.profile) report["profile"] = result.profile->string();
  if (rendering.noise) report["noise"] = *rendering.noise;
  if (view.exposure) report["exposure"] = *view.exposure;
  if (view.time) report["time"] = *view.time;
  if (rendering.samples_by_device.size() > 1) report["samples_by_device"] = rendering.samples_by_device;
  if (!rendering.samples_by_rank.empty()) report["samples_by_rank"] = rendering.samples_by_rank;
  return report;
}

Json tour_json(const RenderResult& result) {
  Json views = Json::array();
  const RenderResult common{.triangles = result.triangles, .profile = result.profile};
  for (const ViewResult& view : result.views) {
    Json report = {{"view", view.number}, {"outputs", view.outputs}, {"views_in_batch", view.views_in_batch}};
    report.update(view_json(view, common));
    for (const char* shared : {"warnings", "notes"}) report.erase(shared);
    for (const char* shared : {"load", "ready", "total"}) report["seconds"].erase(shared);
    views.push_back(std::move(report));
  }
  return {
      {"views", views},
      {"seconds", {{"load", result.load_seconds}, {"ready", result.ready_seconds}, {"total", result.total_seconds}}},
      {"warnings", result.warnings},
      {"notes", result.notes}};
}

}  // namespace

std::string render_json(const RenderResult& result) {
  if (result.is_tour) return json_text(tour_json(result));
  return result.views.empty() ? "" : json_text(view_json(result.views.front(), result));
}

std::string summary_of(const ViewResult& view) {
  const Rendering& rendering = view.rendering;
  const Image& image = rendering.image;
  const std::size_t ranks = rendering.samples_by_rank.size();
  const std::size_t devices = rendering.samples_by_device.size();
  const std::string sharing = ranks > 1     ? fmt::format(" ({} ranks)", ranks)
                              : devices > 1 ? fmt::format(" ({} devices)", devices)
                                            : "";
  return fmt::format("{}: {}x{} at {:.6g} spp, {:.3g} s on {}{}, {:.1f} Msamples/s, {:.1f} Mrays/s",
                     fmt::join(view.outputs, ", "), image.width, image.height, samples_per_pixel(image),
                     rendering.pilot_seconds + rendering.render_seconds, image.provenance->device, sharing,
                     millions_a_second(rendering.samples, rendering), millions_a_second(rendering.rays, rendering));
}

}  // namespace warpath
