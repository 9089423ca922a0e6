#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <warpath/error.h>
#include <warpath/merge.h>
#include <warpath/render.h>
#include <warpath/version.h>

#include "host/backend/resident_scene.h"
#include "host/compile/scene_hash.h"
#include "host/image/job_ranges.h"
#include "host/render/choose_launch.h"
#include "host/render/follow_plan.h"
#include "host/render/frame_setup.h"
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

struct Renderer::State {
  explicit State(const DeviceChoice& choice)
      : threads(choice.threads.value_or(cpu_threads())), arena(std::min(threads, cpu_threads())) {
    try {
      if (choice.kind != DeviceChoice::Kind::cpu) device = open_gpu(choice.index, choice.exact);
    } catch (const Error& error) {
      if (choice.kind == DeviceChoice::Kind::cuda) {
        throw Error(fmt::format("--device cuda{}: {}; see `warpath devices`, or use --device cpu",
                                choice.index ? fmt::format(":{}", *choice.index) : "", error.what()),
                    error.kind());
      }
      fallback_reason = error.what();
    }
    if (!device) device = open_cpu(threads);
  }

  Image blank_image(const Settings& settings, const Plan& plan, const LaunchReport& launch) const {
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

  void prepare(Rendering& rendering) {
    const std::pair wanted(rendering.launch.layout, rendering.launch.builder);
    if (planted == wanted) return;
    Stopwatch stopwatch;
    bvh::Tree tree = arena.execute([&] { return build_tree(scene, wanted.first, wanted.second); });
    rendering.build_seconds = stopwatch.lap() + std::exchange(compile_seconds, 0);
    planted.reset();
    if (!resident) resident.emplace(*device, scene);
    resident->plant(std::move(tree));
    planted = wanted;
    rendering.upload_seconds = stopwatch.lap();
  }

  int threads;
  tbb::task_arena arena;
  std::unique_ptr<Device> device;
  std::string fallback_reason;

  CompiledScene scene;
  std::string scene_hash;
  std::map<std::string, std::string> lighting;
  double compile_seconds = 0;

  std::optional<ResidentScene> resident;
  std::optional<std::pair<TreeLayout, TreeBuilder>> planted;
};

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
  const Crop window = window_of(settings);
  const bool has_layers = settings.transparent || !settings.layers.empty();
  const Workload workload{state.scene.features | (has_layers ? feature::layers : 0), triangles(),
                          std::uint64_t{window.width} * window.height, state.threads};
  const ChosenLaunch launch = choose_launch(*state.device, plan, workload);
  Rendering rendering{.launch = launch.report, .warnings = state.scene.warnings};
  Image blank = state.blank_image(settings, plan, launch.report);
  if (plan.resume != nullptr) std::ranges::move(check_resumable(plan, blank), std::back_inserter(rendering.warnings));

  state.prepare(rendering);
  Exposure exposure({*state.device, state.resident->view(), launch.kernel, launch.tuning}, settings, std::move(blank));
  follow_plan(plan, exposure, rendering);
  rendering.geometry_bytes = state.resident->geometry_bytes();
  rendering.peak_device_bytes = state.device->peak_bytes();
  return rendering;
}

}  // namespace warpath
