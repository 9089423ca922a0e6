// A warp that takes its paths from the camera to the film, in registers.
//
// Each lane owns one path at a time. Shadow and bounce rays share one traversal loop, which the warp leaves when
// enough lanes have finished their rays. Those lanes then start their next ray, shade, or take a new job.
#pragma once

#include "megakernel/schedule/job_pool.h"
#include "megakernel/schedule/trace_paths.h"

namespace warpath {

// All lanes call `deal` together, with whether they are empty, and get a job or no_job. Returns the warp's rays.
template <typename Kernel, WarpLike Warp, typename Deal>
WARPATH_FUNCTION std::uint32_t follow_paths(Warp& warp, const Launch& launch, const Deal& deal) {
  const RenderView& render = launch.render;
  typename Tracer<Kernel>::Memory stack;
  Tracer<Kernel> tracer;
  Path path{};
  Stage stage = Stage::empty;
  bool starts = false;  // a new ray
  do {
    starts = false;
    const bool holds_hit = tracer.cursor.done() && stage == Stage::bounce;
    if (tracer.cursor.done() && stage >= Stage::shadow) {
      settle_shadow(path, tracer.cursor.hit().found());
      starts = stage == Stage::shadow;
      stage = starts ? Stage::bounce : Stage::ended;
    }

    // Shading waits for a fuller warp, but not for a last few rays.
    const int waiting = count_bits(warp.ballot(holds_hit || stage == Stage::ended));
    const int busy = count_bits(warp.ballot(starts || !tracer.cursor.done()));
    if (waiting < min(launch.tuning.shade, 8 * busy)) continue;

    tally(warp, Work::shade, holds_hit);
    if (holds_hit) {
      const Requests requests = step<Kernel>(render, path, tracer.cursor.hit());
      tracer.ray = requests.shadow_ray;
      stage = stage_for(requests);
      starts = stage != Stage::ended;
    }
    if (stage == Stage::ended) {
      end_path<Kernel>(render, path, launch.counters->faults);
      stage = Stage::empty;
    }
    const std::uint32_t job = deal(stage == Stage::empty);
    if (job != no_job) {
      path = begin_path<Kernel>(render, launch.jobs[job]);
      stage = Stage::bounce;
      starts = true;
    }
  } while (tracer.trace(warp, launch, path, stage, starts, stack));
  return tracer.rays;
}

}  // namespace warpath
