#include <fmt/format.h>
#include <nvtx3/nvtx3.hpp>

#include <warpath/error.h>
#include <warpath/merge.h>
#include <warpath/render.h>
#include <warpath/version.h>

#include "host/backend/open_device.h"
#include "host/compile/scene_hash.h"
#include "host/image/job_ranges.h"
#include "host/render/follow_plan.h"
#include "host/render/frame_setup.h"
#include "host/render/renderer_state.h"
#include "host/render/validate.h"
#include "host/system/stopwatch.h"

namespace warpath {
namespace {

std::vector<std::string> check_resumable(const Plan& plan, const Image& blank) {
  const Image& checkpoint = *plan.resume;
  require_sums(checkpoint, plan.resume_name);
  std::vector<std::string> warnings = require_same_render(checkpoint, blank, plan.resume_name, "this render");
  const std::uint64_t pixels = std::uint64_t{blank.width} * blank.height;
  const std::array wanted{jobs_of(plan, pixels)};
  if (!subtract(checkpoint.provenance->jobs, wanted).empty()) {
    throw Error(fmt::format("{} holds the samples {}, and this render is of {}; raise --spp, or give the same --shard",
                            plan.resume_name, describe_samples(checkpoint.provenance->jobs, pixels),
                            describe_samples(wanted, pixels)));
  }
  return warnings;
}

}  // namespace

Renderer::State::State(const DeviceChoice& choice)
    : threads(choice.threads.value_or(cpu_threads())), arena(std::min(threads, cpu_threads())) {
  device = open_device(choice, threads, fallback_reason);
}

Workload Renderer::State::workload(const Settings& settings) const {
  const Crop window = window_of(settings);
  const bool has_layers = settings.transparent || !settings.layers.empty();
  return {scene.features | (has_layers ? feature::layers : 0), scene.geometry.triangles.size(),
          scene.lights.nodes.size(), std::uint64_t{window.width} * window.height, threads};
}

Image Renderer::State::blank_image(const Settings& settings, const Plan& plan, const LaunchReport& launch) const {
  Provenance provenance{.build = build_name(),
                        .device = device->name(),
                        .arithmetic = device->arithmetic(),
                        .launch = describe(launch),
                        .seed = settings.seed,
                        .scene_hash = scene_hash,
                        .settings = describe(settings),
                        .planned_samples = plan.samples.value_or(0),
                        .world_to_camera = world_to_camera(settings.camera)};
  provenance.settings.insert(lighting.begin(), lighting.end());
  const Crop window = window_of(settings);
  return {.width = window.width,
          .height = window.height,
          .left = static_cast<std::int32_t>(window.left),
          .top = static_cast<std::int32_t>(window.top),
          .frame_width = settings.width,
          .frame_height = settings.height,
          .provenance = std::move(provenance)};
}

Rig Renderer::State::prepare(const ChosenLaunch& launch, Rendering& rendering) {
  const TreeKind kind(launch.report.layout, launch.report.builder);
  if (const auto known = trees[kind].lock()) {
    resident->plant(known);
  } else {
    const nvtx3::scoped_range range("build and upload");
    Stopwatch stopwatch;
    bvh::Tree tree = arena.execute([&] { return build_tree(scene, kind.first, kind.second); });
    rendering.build_seconds = stopwatch.lap() + std::exchange(compile_seconds, 0);
    if (!resident) resident.emplace(*device, scene);
    trees[kind] = resident->plant(std::move(tree));
    rendering.upload_seconds = stopwatch.lap();
  }
  return {resident->view(), launch.kernel, launch.tuning, static_cast<std::uint32_t>(launch.report.paths)};
}

Renderer::Renderer(const Scene& scene, const Lighting& lighting, const DeviceChoice& device) {
  validate(lighting);
  validate(device);
  state_ = std::make_unique<State>(device);
  const Stopwatch stopwatch;
  state_->scene = state_->arena.execute([&] { return compile_scene(scene, lighting); });
  state_->scene_hash = hash_of(scene);
  state_->lighting = describe(lighting);
  state_->compile_seconds = stopwatch.seconds();
}

Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

std::string Renderer::device_name() const { return state_->device->name(); }
const std::string& Renderer::fallback_reason() const { return state_->fallback_reason; }
std::uint64_t Renderer::triangles() const { return state_->scene.geometry.triangles.size(); }

Rendering Renderer::render(const Settings& settings, const Plan& plan) {
  validate(settings);
  validate(plan);
  State& state = *state_;
  const ChosenLaunch launch = choose_launch(*state.device, plan, state.workload(settings));
  Rendering rendering{.launch = launch.report, .warnings = state.scene.warnings};
  Image blank = state.blank_image(settings, plan, launch.report);
  if (plan.resume != nullptr) std::ranges::move(check_resumable(plan, blank), std::back_inserter(rendering.warnings));

  Exposure exposure(*state.device, state.prepare(launch, rendering), settings, std::move(blank));
  follow_plan(plan, exposure, rendering);
  rendering.geometry_bytes = state.resident->geometry_bytes();
  rendering.peak_device_bytes = state.device->peak_bytes();
  return rendering;
}

}  // namespace warpath
