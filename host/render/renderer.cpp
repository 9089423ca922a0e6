#include <algorithm>

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/merge.h>
#include <warpath/render.h>
#include <warpath/version.h>

#include "host/distribute/rank_consistency.h"
#include "host/image/job_ranges.h"
#include "host/render/follow_plan.h"
#include "host/render/frame_setup.h"
#include "host/render/renderer_state.h"
#include "host/render/room.h"
#include "host/scene/scene_hash.h"
#include "host/scene/validate.h"
#include "host/system/at_once.h"
#include "host/system/stopwatch.h"

namespace warpath {
namespace {

std::vector<std::string> check_resumable(const Plan& plan, const Image& blank) {
  const Image& checkpoint = *plan.resume;
  std::vector<std::string> warnings = require_same_render(checkpoint, blank, plan.resume_name, "this render");
  const std::uint64_t pixels = std::uint64_t{blank.width} * blank.height;
  const std::vector wanted{jobs_of(plan, pixels)};
  if (checkpoint.sums || checkpoint.provenance->jobs != wanted) require_sums(checkpoint, plan.resume_name);
  if (!subtract(checkpoint.provenance->jobs, wanted).empty()) {
    throw Error(fmt::format(
        "{} holds the samples {}, and this render is of {}; raise `Plan::samples`, or give the same `Plan::shard`",
        plan.resume_name, describe_samples(checkpoint.provenance->jobs, pixels), describe_samples(wanted, pixels)));
  }
  return warnings;
}

std::vector<ResidentScene*> pointers_to(std::span<const std::unique_ptr<ResidentScene>> residents) {
  std::vector<ResidentScene*> scenes(residents.size());
  std::ranges::transform(residents, scenes.begin(), [](const auto& resident) { return resident.get(); });
  return scenes;
}

}  // namespace

StartingDevices::StartingDevices(const DeviceChoice& choice) {
  validate(choice);
  start_ = std::make_unique<Start>(choice, std::async(std::launch::async, open_devices, choice));
}

StartingDevices::StartingDevices(std::unique_ptr<Start> start) : start_(std::move(start)) {}
StartingDevices::StartingDevices(StartingDevices&&) noexcept = default;
StartingDevices::~StartingDevices() = default;

Renderer::State::State(const DeviceChoice& choice)
    : threads(choice.threads.value_or(cpu_threads())), arena(std::min(threads, cpu_threads())), team(choice.team) {}

void Renderer::State::compile(const Scene& source, const Lighting& light) {
  validate(light);
  const Stopwatch stopwatch;
  std::future<void> hashing = std::async(std::launch::async, [&] {
    scene_hash = hash_of(source);
    lighting = describe(light);
  });
  scene = arena.execute([&] { return compile_scene(source, light); });
  hashing.get();
  compile_seconds = stopwatch.seconds();
}

void Renderer::State::take_devices(StartingDevices::Start& start) {
  opened = start.opened.get();
  device = opened.devices.front().get();
  residents.resize(opened.devices.size());
  std::vector<std::string> names;
  std::vector<std::string> kinds;
  for (const std::unique_ptr<Device>& each : opened.devices) {
    names.push_back(each->name());
    kinds.push_back(each->arithmetic());
  }
  device_names = join_names(team.get(), names);
  arithmetics = join_names(team.get(), kinds);
}

Workload Renderer::State::workload(const Settings& settings) const {
  const Crop window = window_of(settings);
  const bool has_layers = settings.transparent || !settings.layers.empty();
  return {scene.features | (has_layers ? feature::layers : 0), scene.geometry.triangles.size(),
          scene.lights.nodes.size(), std::uint64_t{window.width} * window.height, threads};
}

Image Renderer::State::blank_image(const Settings& settings, const Plan& plan, const LaunchReport& launch) const {
  Provenance provenance{.build = build_name(),
                        .device = device_names,
                        .arithmetic = arithmetics,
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

void Renderer::State::prepare(std::span<const ChosenLaunch> launches, const Plan& plan, const Settings& settings,
                              Rendering& rendering, const Trees::Admit& admit) {
  const Stopwatch uploading;
  at_once(launches.size(), [&](std::size_t at) {
    if (!residents[at]) residents[at] = std::make_unique<ResidentScene>(*opened.devices[at], scene);
  });
  rendering.upload_seconds = uploading.seconds();
  const Trees::Times times = trees.plant(pointers_to(std::span(residents).first(launches.size())), launches[0].report,
                                         plan, workload(settings), admit);
  rendering.build_seconds = times.build_seconds + std::exchange(compile_seconds, 0);
  rendering.upload_seconds += times.upload_seconds;
}

Rendering Renderer::State::render(const Settings& settings, const Plan& plan) {
  validate(settings);
  validate(plan);
  std::vector<ChosenLaunch> launches;
  std::uint64_t films_on_host = leads(team.get()) && keeps_sums(plan) ? 1 : 0;
  for (std::size_t at = 0; at < opened.devices.size(); ++at) {
    Device& each = *opened.devices[at];
    launches.push_back(choose_launch(each, plan, workload(settings)));
    require_device_room(each, residents[at] ? Upload{} : least_upload(scene), settings, launches[at]);
    films_on_host += each.is_gpu() ? 0 : 1;
  }
  if (leads(team.get())) require_host_room(settings, films_on_host);

  Rendering rendering{.launch = launches[0].report, .warnings = scene.warnings};
  Image blank = blank_image(settings, plan, rendering.launch);
  require_same_work(team.get(), blank, plan);
  if (arithmetics != device->arithmetic()) {
    rendering.warnings.push_back(
        fmt::format("the devices ({}) are of different kinds, so the image will not repeat to the bit; "
                    "`DeviceChoice::exact` makes it",
                    device_names));
  }
  if (plan.resume != nullptr) std::ranges::move(check_resumable(plan, blank), std::back_inserter(rendering.warnings));
  if (plan.on_warning) std::ranges::for_each(rendering.warnings, std::cref(plan.on_warning));

  // A finished image needs no sums, and is its own result.
  if (!share(team.get(), plan.resume != nullptr && !plan.resume->sums ? "finished" : "").front().empty()) {
    if (plan.on_progress) plan.on_progress({.fraction = 1});
    rendering.image = leads(team.get()) ? *plan.resume : blank;
    rendering.samples_by_device.resize(launches.size());
    rendering.samples_by_rank.resize(team ? team->size() : 0);
    return rendering;
  }

  const auto admit = [&](const Device& each, std::uint64_t tree_bytes) {
    const auto at = std::ranges::find(opened.devices, &each, &std::unique_ptr<Device>::get) - opened.devices.begin();
    require_device_room(each, {tree_bytes}, settings, launches[at]);
  };
  prepare(launches, plan, settings, rendering, admit);
  for (const std::unique_ptr<Device>& each : opened.devices) admit(*each, 0);  // it may have built a tree itself
  const std::vector<ResidentScene*> scenes = pointers_to(residents);
  Crew crew(launches, scenes, trees, team.get(), settings, std::move(blank));
  follow_plan(plan, crew, rendering);
  rendering.launch.builder = scenes[0]->tree()->builder;
  rendering.image.provenance->launch = describe(rendering.launch);
  rendering.geometry_bytes = scenes[0]->geometry_bytes();
  rendering.peak_device_bytes = device->peak_bytes();
  return rendering;
}

Renderer::Renderer(const Scene& scene, const Lighting& lighting, const DeviceChoice& device) {
  together(device.team.get(), [&] {
    const StartingDevices devices(device);
    state_ = std::make_unique<State>(device);
    state_->compile(scene, lighting);
    state_->take_devices(*devices.start_);
  });
}

Renderer::Renderer(Scene&& scene, const Lighting& lighting, StartingDevices devices)
    : state_(std::make_unique<State>(devices.start_->choice)) {
  together(state_->team.get(), [&] {
    state_->compile(std::exchange(scene, {}), lighting);
    state_->take_devices(*devices.start_);
  });
}

Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

std::string Renderer::device_name() const { return state_->device_names; }
const std::string& Renderer::fallback_reason() const { return state_->opened.fallback_reason; }
std::uint64_t Renderer::triangles() const { return state_->scene.geometry.triangles.size(); }

Rendering Renderer::render(const Settings& settings, const Plan& plan) {
  Rendering rendering;
  together(state_->team.get(), [&] { rendering = state_->render(settings, plan); });
  return rendering;
}

}  // namespace warpath
