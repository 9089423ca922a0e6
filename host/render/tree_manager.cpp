#include "host/render/tree_manager.h"

#include <algorithm>
#include <future>
#include <mutex>
#include <ranges>

#include <fmt/format.h>
#include <nvtx3/nvtx3.hpp>

#include <warpath/error.h>

#include "bvh/build/stoppable.h"
#include "host/backend/device_tree.h"
#include "host/compile/skipped_subtrees.h"
#include "host/system/stopwatch.h"

namespace warpath {
namespace {

// Spatial splits and reinsertion cost a core about this long for a triangle, and save about a sixth of the render.
constexpr double sbvh_seconds_per_triangle = 6e-6;
constexpr double sbvh_saving = 1.0 / 6;

// Rough speeds: only their order of magnitude matters.
constexpr double gpu_samples_per_second = 6e8;
constexpr double core_samples_per_second = 3e5;

// A background build starts only if it should end within this share of the render. A later tree would save less time
// than its upload takes.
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

// Returns the scenes that lack such a tree, and makes it the current one of the others.
std::vector<ResidentScene*> without_tree(TreeManager::Scenes scenes, TreeLayout layout, TreeBuilder builder) {
  std::vector<ResidentScene*> lacking;
  std::ranges::copy_if(scenes, std::back_inserter(lacking),
                       [&](auto* scene) { return !scene->reuse_tree(layout, builder); });
  return lacking;
}

TreeManager::Outcome build_on_own_device(ResidentScene& scene, const CompiledGeometry& geometry) {
  scene.clear_tree();
  const bvh::gpu::DeviceTree tree = build_tree_on(scene.device(), geometry);
  scene.set_tree(std::make_shared<ResidentTree>(ResidentTree{.view = tree.view,
                                                             .bytes = tree.bytes,
                                                             .builder = TreeBuilder::gpu,
                                                             .allocations = {tree.memory},
                                                             .mesh_roots = tree.mesh_roots}));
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
struct TreeManager::BackgroundBuild {
  std::size_t users;
  std::mutex mutex;
  std::shared_ptr<bvh::Tree> tree;  // from when it is ready until the last user has it
  bool instances_moved = false;     // since the tree's top level was built
  std::stop_source stop;
  std::future<void> building;  // waits when it is destroyed, and holds any failure, after which the first tree stays

  ~BackgroundBuild() { stop.request_stop(); }

  void build(std::span<const bvh::SourceMesh> meshes, std::span<const bvh::SourceInstance> instances) {
    auto built = bvh::build_tree(meshes, instances, bvh::Layout::bvh4, bvh::Builder::sbvh, stop.get_token());
    if (!stop.stop_requested()) find_skipped_subtrees(*built);
    const std::scoped_lock lock(mutex);
    if (!stop.stop_requested()) tree = std::make_shared<bvh::Tree>(std::move(*built));
  }

  // Brings a finished tree up to date. The caller holds the mutex.
  void place(std::span<const bvh::SourceInstance> instances) {
    if (!tree || !std::exchange(instances_moved, false)) return;
    const bvh::Tree top = bvh::rebuild_top_level(*tree->mesh_roots, instances);
    std::ranges::copy(top.rows, tree->rows.begin());
    std::ranges::copy(top.placements, tree->placements.begin());
    tree->root = top.root;
  }

  std::shared_ptr<const bvh::Tree> take(std::span<const bvh::SourceInstance> instances) {
    const std::scoped_lock lock(mutex);
    place(instances);
    return tree && --users == 0 ? std::exchange(tree, nullptr) : tree;
  }
};

TreeManager::TreeManager(const CompiledScene& scene, tbb::task_arena& arena) : scene_(scene), arena_(arena) {}
TreeManager::~TreeManager() = default;

TreeManager::Outcome TreeManager::provide(Scenes scenes, const LaunchReport& launch, const Plan& plan,
                                          const Workload& workload, const MemoryCheck& check) {
  const bool is_automatic = plan.tuning.builder == TreeBuilder::automatic && !plan.benchmark;
  const bool starts_on_device = is_automatic && launch.builder == TreeBuilder::gpu;
  if (!starts_on_device) background_.reset();
  if (!is_automatic) return build(scenes, launch.layout, launch.builder, check);
  const std::vector<ResidentScene*> waiting = without_tree(scenes, launch.layout, TreeBuilder::sbvh);
  if (waiting.empty() || !starts_on_device) return build(waiting, launch.layout, launch.builder, check);

  const Device& device = scenes.front()->device();
  Outcome outcome;
  std::string warning;
  try {
    if (devices_can_build_) outcome = build(waiting, launch.layout, TreeBuilder::gpu, check);
  } catch (const Error& error) {
    // The CPU's builders need less of the device's memory, and accept any scene. A broken device will fail again.
    devices_can_build_ = false;
    warning = fmt::format("the tree was built on the CPU, since the device could not build it: {}", error.what());
  }
  if (!devices_can_build_) {
    outcome = build(waiting, launch.layout, choose_cpu_builder(device, plan, workload), check);
    outcome.warning = warning;
    return outcome;
  }
  seconds_planned_ += render_seconds(device, plan, workload);
  if (!background_ && seconds_planned_ * background_share > sbvh_seconds(workload))
    start_background_build(waiting.size());
  return outcome;
}

TreeManager::Outcome TreeManager::build(Scenes scenes, TreeLayout layout, TreeBuilder builder,
                                        const MemoryCheck& check) {
  require_layout(builder, layout);
  const std::vector<ResidentScene*> lacking = without_tree(scenes, layout, builder);
  if (lacking.empty()) return {};

  const nvtx3::scoped_range range("build and upload");
  if (builder == TreeBuilder::gpu) {
    const auto build_on = [&](ResidentScene* scene) {
      return arena_.execute([&] { return build_on_own_device(*scene, scene_.geometry); });
    };
    std::vector<std::future<Outcome>> others;
    for (ResidentScene* scene : lacking | std::views::drop(1))
      others.push_back(std::async(std::launch::async, build_on, scene));
    Outcome longest = build_on(lacking.front());
    for (std::future<Outcome>& other : others) {
      const Outcome outcome = other.get();
      longest = {std::max(longest.build_seconds, outcome.build_seconds),
                 std::max(longest.upload_seconds, outcome.upload_seconds)};
    }
    return longest;
  }
  Stopwatch stopwatch;
  const auto tree = std::make_shared<bvh::Tree>(arena_.execute([&] { return build_tree(scene_, layout, builder); }));
  const double build_seconds = stopwatch.lap();
  for (ResidentScene* scene : lacking) {
    scene->clear_tree();
    if (check) check(scene->device(), std::span(tree->rows).size_bytes() + std::span(tree->placements).size_bytes());
    scene->set_tree(tree, layout, builder);
  }
  return {build_seconds, stopwatch.lap()};
}

void TreeManager::start_background_build(std::size_t users) {
  background_ = std::make_unique<BackgroundBuild>(users);
  background_->building =
      std::async(std::launch::async, [this, &background = *background_, instances = scene_.geometry.instances] {
        arena_.execute([&] { background.build(scene_.geometry.meshes, instances); });
      });
}

bool TreeManager::swap_in_sbvh(ResidentScene& scene) {
  if (!background_ || scene.tree()->builder == TreeBuilder::sbvh) return false;
  const std::shared_ptr<const bvh::Tree> tree = background_->take(scene_.geometry.instances);
  if (!tree) return false;
  const std::shared_ptr<const ResidentTree> first = scene.tree();
  try {
    scene.set_tree(tree, TreeLayout::bvh4, TreeBuilder::sbvh);
  } catch (const Error&) {  // the device has too little memory for both
    scene.set_tree(first);
    return false;
  }
  return true;
}

void TreeManager::wait() {
  if (background_) background_->building.wait();
}

void TreeManager::discard(Residents residents) {
  background_.reset();
  for (const std::unique_ptr<ResidentScene>& resident : residents) {
    if (resident) resident->forget_trees();
  }
}

void TreeManager::move_instances(Residents residents) {
  for (const std::unique_ptr<ResidentScene>& resident : residents) {
    if (resident) resident->rebuild_top_level();
  }
  if (!background_) return;
  const std::scoped_lock lock(background_->mutex);
  background_->instances_moved = true;
  background_->place(scene_.geometry.instances);
}

}  // namespace warpath
