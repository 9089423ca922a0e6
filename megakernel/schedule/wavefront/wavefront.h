// The wavefront scheduler's stages, after Laine, Karras and Aila, "Megakernels Considered Harmful" (2013).
//
// A round is advance, begin, trace, sort and shade, each over the whole wave before the next. Every count stays on the
// device, so the host queues rounds without waiting for them. New paths fill the places of those that have ended, and
// once the jobs have run out the work of each round shrinks.
#pragma once

#include "megakernel/schedule/common/job_batch.h"
#include "megakernel/schedule/wavefront/material_sort.h"

namespace warpath {

// For one lane of the whole launch. However `late` it is, the first round takes jobs.
WARPATH_FUNCTION void advance_wave(const Launch& launch, bool late) {
  Counters& counters = *launch.counters;
  const std::uint32_t survivors = counters.wave.survivors;
  const std::uint32_t room = late && counters.next_job > 0 ? 0 : launch.storage.capacity - survivors;
  const std::uint32_t fresh = min(room, launch.jobs.count - counters.next_job);
  counters.wave = {counters.wave.side ^ 1U, survivors + fresh, fresh, counters.next_job};
  counters.next_job += fresh;
}

// The host keeps the time, and gives a deadline of 0 once it has passed.
struct AdvanceWave {
  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    if (warp.position().index == 0 && warp.lane() == 0) advance_wave(launch, launch.deadline == 0);
  }
};

template <typename Kernel>
struct BeginWave {
  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    const std::uint32_t started = warp.clock();
    const WaveCounts counts = launch.counters->wave;
    const WarpPosition place = warp.position();
    for (std::uint32_t i = place.index * Warp::width + warp.lane(); i < counts.fresh; i += place.count * Warp::width) {
      const Path path = begin_path<Kernel>(launch.render, launch.jobs[counts.first_job + i]);
      WaveSlot<Kernel>{launch.storage, counts.side, counts.live - counts.fresh + i}.store(path, Stage::bounce, {});
    }
    report_work(warp, launch, started, 0);
  }
};

// Persistent warps that refill their lanes. A lane traces its path's shadow ray and then its bounce ray.
template <typename Kernel>
struct TraceWave {
  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    WaveCounts& counts = launch.counters->wave;
    const Queue queue{&counts.next_to_trace, counts.live, launch.tuning.batch};
    JobBatch pool(warp, queue);
    typename Tracer<Kernel>::Memory stack;
    Tracer<Kernel> tracer;
    WaveSlot<Kernel> slot{launch.storage, counts.side, 0};
    Path path{};
    Stage stage = Stage::empty;
    bool blocked = false;
    bool starts = false;
    do {
      starts = tracer.traversal.done() && stage == Stage::shadow;
      if (tracer.traversal.done() && stage != Stage::empty) {
        bvh::Hit hit = tracer.traversal.hit();
        if (stage != Stage::bounce) {
          blocked = hit.found();
          hit.triangle = bvh::no_reference;
        }
        if (!starts) slot.store({hit, blocked});
        stage = starts ? Stage::bounce : Stage::empty;
      }
      const std::uint32_t next = pool.next_job(warp, queue, stage == Stage::empty && warp.lane() < launch.tuning.lanes);
      if (next != no_job) {
        slot.index = next;
        stage = slot.load_rays(path, tracer.ray);
        starts = true;
      }
    } while (tracer.trace(warp, launch, path, stage, starts, stack, launch.tuning.refill));
    report_work(warp, launch, pool.started(), tracer.rays);
  }
};

template <typename Kernel>
struct ShadeWave {
  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    WaveCounts& counts = launch.counters->wave;
    const std::uint32_t side = counts.side;
    const Queue queue{&counts.next_to_shade, counts.live, 64};
    JobBatch pool(warp, queue);
    for (std::uint32_t next = 0; warp.ballot((next = pool.next_job(warp, queue, true)) != no_job) != 0;) {
      Path path{};
      Requests requests;
      bool shades = false;
      if (next != no_job) {
        const WaveSlot<Kernel> slot{launch.storage, side, sorts_wave<Kernel> ? launch.storage.order()[next] : next};
        const Stage traced = slot.load(path);
        const TraceResult result = slot.result();
        if (traced != Stage::bounce) add_direct_light(path, result.blocked != 0);
        shades = traced != Stage::last_shadow;
        if (shades) requests = step<Kernel>(launch.render, path, result.hit);
        if (stage_for(requests) == Stage::ended) end_path<Kernel>(launch.render, path, launch.counters->faults);
      }
      tally(warp, Work::shade, shades);

      const Stage stage = stage_for(requests);
      const std::uint32_t surviving = warp.ballot(stage != Stage::ended);
      const auto count = static_cast<std::uint32_t>(count_bits(surviving));
      const std::uint32_t first =
          warp.shuffle(warp.lane() == 0 && count > 0 ? atomic_add(&counts.survivors, count) : 0, 0);
      if (stage == Stage::ended) continue;
      WaveSlot<Kernel>{launch.storage, side ^ 1U, first + rank_among(warp, surviving)}.store(path, stage,
                                                                                             requests.shadow_ray);
    }
    report_work(warp, launch, pool.started(), 0);
  }
};

}  // namespace warpath
