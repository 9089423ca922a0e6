// Choosing and building the tree that a render traces, and replacing it with a faster one. No tree changes a bit of the
// image.
#pragma once

#include <memory>
#include <span>

#include <tbb/task_arena.h>

#include "host/backend/resident_scene.h"
#include "host/render/choose_launch.h"

namespace warpath {

// The builder of the tree on which a render starts; never `automatic`. Throws if it cannot make that layout.
TreeBuilder choose_builder(const Device& device, const Plan& plan, const Workload& workload, TreeLayout layout);

// The scene and the arena, whose threads build on the CPU, must outlive it.
class TreeManager {
 public:
  using Scenes = std::span<ResidentScene* const>;
  using Residents = std::span<const std::unique_ptr<ResidentScene>>;  // any may be null

  // The times are zero if the tree was there already.
  struct Outcome {
    double build_seconds = 0;
    double upload_seconds = 0;
    std::string warning;
  };

  // Called with each device and the bytes of a tree from the CPU, before the upload. It may throw, to refuse it.
  using MemoryCheck = std::function<void(const Device&, std::uint64_t)>;

  TreeManager(const CompiledScene& scene, tbb::task_arena& arena);
  ~TreeManager();

  // Gives each scene the launch's tree: one that is still on its device, one that the CPU builds for all, or one that
  // each device builds itself. If the plan leaves the builder open, another may be used; tree()->builder says which.
  //
  // When a render starts on a device's own tree, an SBVH is built in the background if the planned render time, summed
  // over the renders so far, exceeds twice its build time. A render that names its builder stops that build.
  Outcome provide(Scenes scenes, const LaunchReport& launch, const Plan& plan, const Workload& workload,
                  const MemoryCheck& check = {});

  // Call between two launches on the scene's device, from any thread. If the background build has ended, its tree
  // replaces the scene's, and the result is true. Otherwise this costs nothing.
  bool swap_in_sbvh(ResidentScene& scene);

  // Waits until the background build, if there is one, has ended.
  void wait();

  // Call before the scene's triangles change. Stops the background build and frees the trees.
  void discard(Residents residents);

  // Call after instances have moved. Builds the top level of each current tree again.
  void move_instances(Residents residents);

 private:
  struct BackgroundBuild;

  Outcome build(Scenes scenes, TreeLayout layout, TreeBuilder builder, const MemoryCheck& check);

  // `users` is the number of scenes that will take the tree.
  void start_background_build(std::size_t users);

  const CompiledScene& scene_;
  tbb::task_arena& arena_;
  std::unique_ptr<BackgroundBuild> background_;
  double seconds_planned_ = 0;
  bool devices_can_build_ = true;
};

}  // namespace warpath
