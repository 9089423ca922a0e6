// A warp that takes its paths from the camera to the film, in registers.
//
// Each lane owns one path at a time. Shadow and bounce rays share one traversal loop, which the warp leaves when
// enough lanes have finished their rays. Those lanes then start their next ray, shade, or take a new path.
#pragma once

#include "megakernel/schedule/common/job_batch.h"
#include "megakernel/schedule/common/tracer.h"

namespace warpath {

// All that a lane keeps from one spell of traversal to the next.
template <typename Kernel>
struct Lane {
  Tracer<Kernel> tracer;
  Path path{};
  Stage stage = Stage::empty;
  std::uint32_t starts = 0;  // 1 if it has a new ray

  // All lanes call this together.
  template <WarpLike Warp>
  WARPATH_FUNCTION bool wants_path(Warp& warp, const WarpTuning& tuning) const {
    const bool may_take = tuning.replace_paths || warp.ballot(stage != Stage::empty) == 0;
    return may_take && stage == Stage::empty && warp.lane() < tuning.lanes;
  }

  WARPATH_FUNCTION void begin(const Launch& launch, std::uint32_t job) {
    path = begin_path<Kernel>(launch.render, launch.jobs[job]);
    start_bounce();
  }

  WARPATH_FUNCTION void start_bounce() {
    stage = Stage::bounce;
    starts = 1;
  }
};

// All lanes call `dealer.next_job(warp, launch, lane)` together, to give paths to those that are empty. While
// `dealer.in_step()`, they wait for each other after every ray, and use the last of its `stacks`. Returns the warp's
// rays.
template <typename Kernel, WarpLike Warp, typename Dealer>
WARPATH_FUNCTION std::uint32_t follow_paths(Warp& warp, const Launch& launch, Dealer& dealer) {
  const RenderView& render = launch.render;
  typename Tracer<Kernel>::Memory stacks[Dealer::stacks];
  Lane<Kernel> lane;
  auto& [tracer, path, stage, starts] = lane;
  do {
    starts = 0;
    const bool holds_hit = tracer.traversal.done() && stage == Stage::bounce;
    if (tracer.traversal.done() && stage >= Stage::shadow) {
      add_direct_light(path, tracer.traversal.hit().found());
      starts = stage == Stage::shadow;
      stage = starts ? Stage::bounce : Stage::ended;
    }

    // Shading waits for a fuller warp, but not for a last few rays.
    const int waiting = count_bits(warp.ballot(holds_hit || stage == Stage::ended));
    const int busy = count_bits(warp.ballot(starts || !tracer.traversal.done()));
    if (waiting < min(launch.tuning.shade, 8 * busy) && !dealer.in_step()) continue;

    tally(warp, Work::shade, holds_hit);
    if (holds_hit) {
      const Requests requests = step<Kernel>(render, path, tracer.traversal.hit());
      tracer.ray = requests.shadow_ray;
      stage = stage_for(requests);
      starts = stage != Stage::ended;
    }
    if (stage == Stage::ended) {
      end_path<Kernel>(render, path, launch.counters->faults);
      stage = Stage::empty;
    }
    dealer.next_job(warp, launch, lane);
  } while (tracer.trace(warp, launch, path, stage, starts != 0, stacks[dealer.in_step() ? Dealer::stacks - 1 : 0],
                        dealer.in_step() ? 1 : launch.tuning.refill) ||
           dealer.in_step());
  return tracer.rays;
}

}  // namespace warpath
