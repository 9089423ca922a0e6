#include "host/render/trees.h"

#include <algorithm>
#include <future>
#include <mutex>
#include <ranges>

#include <nvtx3/nvtx3.hpp>

#include <warpath/error.h>

#include "bvh/build/stoppable.h"
#include "host/backend/device_tree.h"
#include "host/system/stopwatch.h"

namespace warpath {
namespace {

// Spatial splits and reinsertion cost a core about this long for a triangle, and save about a sixth of the render.
constexpr double sbvh_seconds_per_triangle = 6e-6;
constexpr double sbvh_saving = 1.0 / 6;

// Rough speeds: only their order of magnitude matters.
constexpr double gpu_samples_per_second = 3e8;
constexpr double core_samples_per_second = 3e5;

// A build in the background takes nothing from the GPU, but a tree that comes near the end does not repay its upload.
constexpr double background_share = 0.5;

double render_seconds(const Device& device, const Plan& plan, const Workload& workload) {
  const std::uint64_t samples = workload.pixels * plan.samples.value_or(Plan::max_samples) / plan.shards;
  const double speed = device.is_gpu() ? gpu_samples_per_second : core_samples_per_second * workload.threads;
  return std::min(static_cast<double>(samples) / speed, plan.time_limit.value_or(infinity));
}

double sbvh_seconds(const Workload& workload) {
  return sbvh_seconds_per_triangle * static_cast<double>(workload.triangles) / workload.threads;
}

TreeBuilder choose_cpu_builder(const Device& device, const Plan& plan, const Workload& workload) {
  const bool repays = render_seconds(device, plan, workload) * sbvh_saving > sbvh_seconds(workload);
  return repays ? TreeBuilder::sbvh : TreeBuilder::sah;
}

// The others have it planted.
std::vector<ResidentScene*> without_tree(Trees::Scenes scenes, TreeLayout layout, TreeBuilder builder) {
  std::vector<ResidentScene*> bare;
  std::ranges::copy_if(scenes, std::back_inserter(bare), [&](auto* scene) { return !scene->replant(layout, builder); });
  return bare;
}

Trees::Times grow(ResidentScene& scene, const CompiledGeometry& geometry) {
  scene.uproot();
  const bvh::gpu::DeviceTree tree = build_tree_on(scene.device(), geometry);
  scene.plant(std::make_shared<ResidentTree>(
      ResidentTree{.view = tree.view, .bytes = tree.bytes, .builder = TreeBuilder::gpu, .allocations = {tree.memory}}));
  return {tree.build_seconds, tree.upload_seconds};
}

}  // namespace

TreeBuilder choose_builder(const Device& device, const Plan& plan, const Workload& workload, TreeLayout layout) {
  require_layout(plan.tuning.builder, layout);
  if (plan.tuning.builder != TreeBuilder::automatic) return plan.tuning.builder;
  if (plan.benchmark) return TreeBuilder::sbvh;
  return device.is_gpu() && layout == TreeLayout::bvh4 ? TreeBuilder::gpu : choose_cpu_builder(device, plan, workload);
}

// Its tree is a bvh4, like the one that it replaces.
struct Trees::Background {
  std::size_t takers;
  std::mutex mutex;
  std::shared_ptr<const bvh::Tree> tree;  // from when it is ready until the last taker has it
  std::stop_source stop;
  std::future<void> building;  // waits when it is destroyed, and holds any failure, after which the quick tree stays

  ~Background() { stop.request_stop(); }

  std::shared_ptr<const bvh::Tree> take() {
    const std::scoped_lock lock(mutex);
    return tree && --takers == 0 ? std::exchange(tree, nullptr) : tree;
  }

  void build(const CompiledGeometry& geometry) {
    auto built =
        bvh::build_tree(geometry.meshes, geometry.instances, bvh::Layout::bvh4, bvh::Builder::sbvh, stop.get_token());
    const std::scoped_lock lock(mutex);
    if (!stop.stop_requested()) tree = std::make_shared<bvh::Tree>(std::move(*built));
  }
};

Trees::Trees(const CompiledScene& scene, tbb::task_arena& arena) : scene_(scene), arena_(arena) {}
Trees::~Trees() = default;

Trees::Times Trees::plant(Scenes scenes, const LaunchReport& launch, const Plan& plan, const Workload& workload,
                          const Admit& admit) {
  const bool is_open = plan.tuning.builder == TreeBuilder::automatic && !plan.benchmark;
  const bool starts_quick = is_open && launch.builder == TreeBuilder::gpu;
  if (!starts_quick) background_.reset();
  if (!is_open) return plant(scenes, launch.layout, launch.builder, admit);
  const std::vector<ResidentScene*> waiting = without_tree(scenes, launch.layout, TreeBuilder::sbvh);
  if (waiting.empty() || !starts_quick) return plant(waiting, launch.layout, launch.builder, admit);

  const Device& device = scenes.front()->device();
  Times times;
  try {
    if (devices_can_build_) times = plant(waiting, launch.layout, TreeBuilder::gpu, admit);
  } catch (const Error&) {
    // The CPU needs less of the device's memory, and can meet the limits on any scene. A broken device fails again.
    devices_can_build_ = false;
  }
  if (!devices_can_build_) return plant(waiting, launch.layout, choose_cpu_builder(device, plan, workload), admit);
  seconds_planned_ += render_seconds(device, plan, workload);
  if (!background_ && seconds_planned_ * background_share > sbvh_seconds(workload)) improve(waiting.size());
  return times;
}

Trees::Times Trees::plant(Scenes scenes, TreeLayout layout, TreeBuilder builder, const Admit& admit) {
  require_layout(builder, layout);
  const std::vector<ResidentScene*> bare = without_tree(scenes, layout, builder);
  if (bare.empty()) return {};

  const nvtx3::scoped_range range("build and upload");
  if (builder == TreeBuilder::gpu) {
    const auto grow_on = [&](ResidentScene* scene) {
      return arena_.execute([&] { return grow(*scene, scene_.geometry); });
    };
    std::vector<std::future<Times>> others;
    for (ResidentScene* scene : bare | std::views::drop(1))
      others.push_back(std::async(std::launch::async, grow_on, scene));
    Times longest = grow_on(bare.front());
    for (std::future<Times>& other : others) {
      const Times times = other.get();
      longest = {std::max(longest.build_seconds, times.build_seconds),
                 std::max(longest.upload_seconds, times.upload_seconds)};
    }
    return longest;
  }
  Stopwatch stopwatch;
  const auto tree = std::make_shared<bvh::Tree>(arena_.execute([&] { return build_tree(scene_, layout, builder); }));
  const double build_seconds = stopwatch.lap();
  for (ResidentScene* scene : bare) {
    scene->uproot();
    if (admit) admit(scene->device(), std::span(tree->rows).size_bytes() + std::span(tree->placements).size_bytes());
    scene->plant(tree, layout, builder);
  }
  return {build_seconds, stopwatch.lap()};
}

void Trees::improve(std::size_t takers) {
  background_ = std::make_unique<Background>(takers);
  background_->building = std::async(std::launch::async, [this, &background = *background_] {
    arena_.execute([&] { background.build(scene_.geometry); });
  });
}

bool Trees::swap(ResidentScene& scene) {
  if (!background_ || scene.tree()->builder == TreeBuilder::sbvh) return false;
  const std::shared_ptr<const bvh::Tree> tree = background_->take();
  if (!tree) return false;
  const std::shared_ptr<const ResidentTree> quick = scene.tree();
  try {
    scene.plant(tree, TreeLayout::bvh4, TreeBuilder::sbvh);
  } catch (const Error&) {  // the device has no room for both
    scene.plant(quick);
    return false;
  }
  return true;
}

void Trees::wait() {
  if (background_) background_->building.wait();
}

}  // namespace warpath
