// The loop of a warp that keeps its paths in registers, from the camera to the film.
//
// Each lane owns one path at a time. Shadow and bounce rays share one traversal loop, which the warp leaves when
// enough lanes have finished their rays. Those lanes then start their next ray, shade, or take a new path.
#pragma once

#include "megakernel/schedule/common/job_batch.h"
#include "megakernel/schedule/common/tracer.h"

namespace warpath {

// All that a lane keeps from one round of traversal to the next.
template <typename Kernel>
struct Lane {
  Tracer<Kernel> tracer;
  Path path{};
  Phase phase = Phase::empty;
  std::uint32_t starts = 0;  // 1 if it has a new ray

  // All lanes call this together.
  template <WarpLike Warp>
  WARPATH_FUNCTION bool wants_path(Warp& warp, const WarpTuning& tuning) const {
    const bool may_take = tuning.replace_paths || warp.ballot(phase != Phase::empty) == 0;
    return may_take && phase == Phase::empty && warp.lane() < tuning.lanes;
  }

  WARPATH_FUNCTION void begin(const Launch& launch, std::uint32_t job) {
    path = begin_path<Kernel>(launch.render, launch.jobs[job]);
    start_bounce();
  }

  WARPATH_FUNCTION void start_bounce() {
    phase = Phase::bounce;
    starts = 1;
  }

  // Begins the new ray, if there is one, and runs a round of traversal. See Tracer::run_round().
  template <WarpLike Warp>
  WARPATH_FUNCTION bool trace(Warp& warp, const Launch& launch, typename Tracer<Kernel>::Memory& stack, int refill) {
    const bool shadow = phase != Phase::bounce;
    tracer.follow(launch.render, path);
    if (starts != 0) {
      if (!shadow) tracer.ray = path.ray();
      tracer.begin(launch, tracer.ray.limit, shadow, stack);
    }
    tracer.ray.limit = infinity;  // frees its register: the traversal state holds the limit now
    const auto own_path = [&] { return path; };
    const auto own_ray = [&] { return tracer.ray; };
    const auto store_light = [&](const Path& changed) { path.unshadowed = changed.unshadowed; };
    return tracer.run_round(warp, launch, refill, starts != 0, path.skipped,
                            hit_filter<Kernel>(tracer.scene(launch), shadow, own_path, own_ray, store_light));
  }
};

// Returns the number of rays that the warp has traced.
//
// All lanes call `source.refill(warp, launch, lane)` together, to give paths to those that have none. While
// `source.in_lockstep()`, lanes wait for each other after every ray, and use the last of `Source::stacks` stacks.
template <typename Kernel, WarpLike Warp, typename Source>
WARPATH_FUNCTION std::uint32_t run_paths(Warp& warp, const Launch& launch, Source& source) {
  const RenderView& render = launch.render;
  typename Tracer<Kernel>::Memory stacks[Source::stacks];
  Lane<Kernel> lane;
  auto& [tracer, path, phase, starts] = lane;
  do {
    starts = 0;
    const bool holds_hit = tracer.traversal.done() && phase == Phase::bounce;
    if (tracer.traversal.done() && phase >= Phase::shadow) {
      // A path in a shadow segment has traced no shadow ray; see PrimaryBatch::refill().
      add_direct_light(path, tracer.traversal.hit().found() || path.template is_in_shadow_segment<Kernel>());
      starts = phase == Phase::shadow;
      phase = starts ? Phase::bounce : Phase::ended;
    }

    // Shading waits for a fuller warp, unless only a few lanes are still tracing.
    const int waiting = count_bits(warp.ballot(holds_hit || phase == Phase::ended));
    const int busy = count_bits(warp.ballot(starts || !tracer.traversal.done()));
    if (waiting < min(launch.tuning.shade, 8 * busy) && !source.in_lockstep()) continue;

    tally(warp, Work::shade, holds_hit);
    if (holds_hit) {
      const Requests requests = step<Kernel>(render, path, tracer.traversal.hit());
      tracer.ray = requests.shadow_ray;
      phase = phase_for(requests);
      starts = phase != Phase::ended;
    }
    if (phase == Phase::ended) {
      end_path<Kernel>(render, path, launch.counters->faults);
      phase = Phase::empty;
    }
    source.refill(warp, launch, lane);
  } while (lane.trace(warp, launch, stacks[source.in_lockstep() ? Source::stacks - 1 : 0],
                      source.in_lockstep() ? 1 : launch.tuning.refill) ||
           source.in_lockstep());
  return tracer.rays;
}

}  // namespace warpath
