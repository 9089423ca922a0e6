#include <list>

#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <warpath/bench.h>
#include <warpath/error.h>

#include "host/backend/device_tree.h"
#include "host/backend/open_device.h"
#include "host/render/frame_setup.h"
#include "host/scene/validate.h"
#include "host/system/stopwatch.h"
#include "host/tune/bench/median.h"
#include "host/tune/bench/rays.h"
#include "host/tune/bench/traversal_benchmark.h"

namespace warpath {
namespace {

// A launch of this many takes a millisecond or more on an H100, and tens of milliseconds on a core.
constexpr std::uint32_t gpu_rays = 8000000;
constexpr std::uint32_t cpu_rays = 1U << 15;

constexpr int min_repeats = 3;
constexpr int max_repeats = 1000;

void check_plan(const BenchPlan& plan, std::uint32_t pixels) {
  for (const TreeLayout layout : plan.layouts) require_layout(plan.builder, layout);
  if (plan.repeats < min_repeats || plan.repeats > max_repeats) {
    throw Error(
        fmt::format("`BenchPlan::repeats` {}: give a value from {} to {}", plan.repeats, min_repeats, max_repeats));
  }
  if (plan.samples && (*plan.samples == 0 || *plan.samples > BenchPlan::max_rays / pixels)) {
    throw Error(
        fmt::format("`BenchPlan::samples` {} at {} pixels: bench takes from 1 to {} rays of a kind; change "
                    "`BenchPlan::samples` or `Settings::width/height`",
                    *plan.samples, pixels, BenchPlan::max_rays));
  }
}

bvh::Tree time_device_build(const CompiledScene& scene, Device& device, int repeats, BenchBuild& build) {
  bvh::Tree tree = download(device, build_tree_on(device, scene.geometry));
  std::vector<double> seconds;
  std::vector<double> upload_seconds;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const bvh::gpu::DeviceTree timed = build_tree_on(device, scene.geometry);
    seconds.push_back(timed.build_seconds);
    upload_seconds.push_back(timed.upload_seconds);
  }
  build.seconds = median(seconds);
  build.upload_seconds = median(upload_seconds);
  return tree;
}

bvh::Tree time_build(const CompiledScene& scene, TreeBuilder builder, Device& device, int repeats, BenchBuild& build) {
  const Stopwatch stopwatch;
  bvh::Tree tree = builder == TreeBuilder::gpu ? time_device_build(scene, device, repeats, build)
                                               : build_tree(scene, build.layout, builder);
  if (builder != TreeBuilder::gpu) build.seconds = stopwatch.seconds();
  build.bytes = std::span(tree.rows).size_bytes() + std::span(tree.placements).size_bytes();
  return tree;
}

void measure(const CompiledScene& scene, const Settings& settings, const BenchPlan& plan, CameraJobs jobs,
             Device& device, bool exact, BenchReport& report) {
  std::list<bvh::Tree> trees;
  TraversalBenchmark benchmark(device, exact);
  for (const auto& [name, layout] : names_of(TreeLayout{})) {
    if (!plan.layouts.empty() && !plan.layouts.contains(layout)) continue;
    if (report.builder == TreeBuilder::gpu && layout != TreeLayout::bvh4) continue;
    BenchBuild& build = report.builds.emplace_back(layout);
    benchmark.add_tree(layout, trees.emplace_back(time_build(scene, report.builder, device, plan.repeats, build)));
  }
  const RayMaker maker(scene, trees.front(), settings, jobs);
  for (const RayKind kind : {RayKind::camera, RayKind::ambient_occlusion, RayKind::diffuse, RayKind::shadow}) {
    const std::vector<RayRecord> rays = maker.make(kind);
    if (rays.empty()) {
      report.notes.emplace_back(maker.hits_anything() ? "no first hit faces a light, so there are no shadow rays"
                                                      : "the camera sees no surface, so there are only camera rays");
      return;
    }
    if (plan.on_progress) plan.on_progress(kind);
    report.kinds.push_back(benchmark.run(kind, rays, plan.repeats));
  }
}

}  // namespace

BenchReport bench(const Scene& scene, const Lighting& lighting, const Settings& settings, const DeviceChoice& choice,
                  const BenchPlan& plan) {
  validate(lighting);
  validate(choice);
  validate(settings);
  const std::uint32_t pixels = window_of(settings).width * window_of(settings).height;
  check_plan(plan, pixels);
  const int threads = choice.threads.value_or(cpu_threads());
  if (threads > cpu_threads()) {
    throw Error(
        fmt::format("`DeviceChoice::threads` {}: only {} can run at once here; give no more", threads, cpu_threads()));
  }

  BenchReport report{.builder = plan.builder == TreeBuilder::automatic ? TreeBuilder::sbvh : plan.builder};
  std::string fallback_reason;
  const std::unique_ptr<Device> device = open_device(choice, threads, fallback_reason);
  if (!fallback_reason.empty()) report.notes.push_back("tracing on the CPU: " + fallback_reason);
  report.device = device->name();
  if (!device->is_gpu()) report.notes.emplace_back("packets need the 32 lanes of a GPU's warp, and are left out");
  const CameraJobs jobs = plan.samples ? CameraJobs{static_cast<std::uint32_t>(*plan.samples) * pixels}
                                       : CameraJobs::about(device->is_gpu() ? gpu_rays : cpu_rays, pixels);

  tbb::task_arena(threads).execute([&] {
    const auto current = device->make_current();
    const CompiledScene compiled = compile_scene(scene, lighting);
    report.triangles = compiled.geometry.distinct_triangles;
    if ((compiled.features & feature::alpha) != 0)
      report.notes.emplace_back("alpha is ignored: all surfaces are opaque");
    if ((compiled.features & feature::instances) != 0) {
      report.notes.emplace_back("entering or leaving an instance counts as one triangle");
    }
    measure(compiled, settings, plan, jobs, *device, choice.exact, report);
  });
  return report;
}

void require_same_hits(const BenchReport& report) {
  const auto spell = [](const BenchResult& result) {
    return fmt::format("{} {} ({})", name_of(result.layout), name_of(result.form), result.checksum);
  };
  for (const BenchRays& rays : report.kinds) {
    for (const BenchResult& result : rays.results) {
      if (result.checksum == rays.results.front().checksum) continue;
      throw Error(fmt::format("{} and {} found different hits for the {} rays; that is a fault of warpath or of the "
                              "device, so please report it with the scene",
                              spell(rays.results.front()), spell(result), name_of(rays.kind)),
                  Error::Kind::system);
    }
  }
}

}  // namespace warpath
