// The persistent megakernel: one warp's whole life, from its first batch until the queue has drained.
//
// Each lane owns one path at a time. Shadow and bounce rays share one traversal loop, which the warp leaves when
// enough lanes have finished their rays. Those lanes then start their next ray, shade, or take a new job.
#pragma once

#include "megakernel/path/step.h"
#include "megakernel/schedule/job_pool.h"
#include "megakernel/schedule/traversal_loop.h"

namespace warpath {

// What a lane's path is tracing or, once its cursor is done, has just traced.
enum class Stage : std::uint32_t {
  empty,        // the lane has no path
  ended,        // nothing: the path is yet to reach the film
  bounce,       // its camera or bounce ray
  shadow,       // a shadow ray, with a bounce ray to follow
  last_shadow,  // a shadow ray, with which it ends
};

template <typename Kernel, WarpLike Warp>
WARPATH_FUNCTION void run_persistent(Warp& warp, const Launch& launch) {
  using Cursor = bvh::Cursor<typename Kernel::Math, typename Kernel::Node, Kernel::has(feature::instances)>;
  const RenderView& render = launch.render;
  const WarpTuning& tuning = launch.tuning;

  JobPool<Warp> pool(warp, launch);
  typename Cursor::Memory stack;
  Cursor cursor{};
  cursor.stop();
  Path path{};
  Ray ray{};
  Stage stage = Stage::empty;
  std::uint32_t rays = 0;

  const auto node_step = [&] { cursor.node_step(render.scene.tree); };
  const auto leaf_step = [&] {
    cursor.leaf_step(render.scene.tree, ray.origin, ray.direction,
                     alpha_filter<Kernel>(render, path, stage != Stage::bounce));
  };

  while (true) {
    ray.limit = infinity;  // the cursor holds it from here on
    bool starts = false;   // a new ray
    const bool holds_hit = cursor.done() && stage == Stage::bounce;
    if (cursor.done() && stage >= Stage::shadow) {
      settle_shadow(path, cursor.hit().found());
      starts = stage == Stage::shadow;
      stage = starts ? Stage::bounce : Stage::ended;
    }

    const int waiting = count_bits(warp.ballot(holds_hit || stage == Stage::ended));
    const int busy = count_bits(warp.ballot(starts || !cursor.done()));
    if (waiting >= min(tuning.shade, 8 * busy)) {
      if (holds_hit) {
        const Requests requests = step<Kernel>(render, path, cursor.hit());
        starts = requests.shadow || requests.bounce;
        ray = requests.shadow_ray;
        if (requests.shadow) stage = requests.bounce ? Stage::shadow : Stage::last_shadow;
        if (!starts) stage = Stage::ended;
      }
      if (stage == Stage::ended) {
        end_path<Kernel>(render, path);
        stage = Stage::empty;
      }
      const bool may_deal = tuning.replace_paths || warp.ballot(stage != Stage::empty) == 0;
      const std::uint32_t job =
          pool.deal(warp, launch, may_deal && stage == Stage::empty && warp.lane() < tuning.lanes);
      if (job != JobPool<Warp>::no_job) {
        path = begin_path<Kernel>(render, launch.jobs[job]);
        stage = Stage::bounce;
        starts = true;
      }
    }

    if (starts) {
      if (stage == Stage::bounce) ray = path.ray();
      cursor.begin(render.scene.tree, ray.limit, stage != Stage::bounce, stack);
      ++rays;
    }
    const int tracing = count_bits(warp.ballot(starts || !cursor.done()));
    if (tracing == 0) break;

    cursor.resume(render.scene.tree, ray.origin, ray.direction);
    const int floor = max(tracing - (33 - tuning.refill), 0);
    if (tuning.if_if) {
      if_if(warp, tuning, floor, cursor, node_step, leaf_step);
    } else {
      while_while(warp, tuning, floor, cursor, node_step, leaf_step);
    }
  }
  if (rays > 0) atomic_add(&render.counters->rays, std::uint64_t{rays});
}

}  // namespace warpath
