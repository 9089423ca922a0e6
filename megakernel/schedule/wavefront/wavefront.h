// The wavefront scheduler's stages, after Laine, Karras and Aila, "Megakernels Considered Harmful" (2013).
//
// A round is advance, begin, trace, sort and shade, each over the whole wave before the next. Every count stays on the
// device, so the host queues rounds without waiting for them. New paths replace those that have ended, and once the
// jobs have run out, the work of each round shrinks.
#pragma once

#include "megakernel/schedule/common/job_batch.h"
#include "megakernel/schedule/wavefront/material_sort.h"

namespace warpath {

// One lane of the whole launch calls this. The first round takes jobs even if it is `late`.
WARPATH_FUNCTION void advance_wave(const Launch& launch, bool late) {
  Counters& counters = *launch.counters;
  const std::uint32_t survivors = counters.wave.survivors;
  const std::uint32_t vacant = late && counters.next_job > 0 ? 0 : launch.storage.capacity - survivors;
  const std::uint32_t fresh = min(vacant, launch.jobs.count - counters.next_job);
  counters.wave = {counters.wave.side ^ 1U, survivors + fresh, fresh, counters.next_job};
  counters.next_job += fresh;
}

// The host keeps the time, and passes a deadline of 0 once the time has run out.
struct AdvanceWave {
  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    if (warp.position().index == 0 && warp.lane() == 0) advance_wave(launch, launch.deadline == 0);
  }
};

// A path's phase is stored in its status word.
WARPATH_FUNCTION Phase phase_in(std::uint32_t path_status) { return Phase{path_status >> status::scheduler_shift}; }

template <typename Kernel>
WARPATH_FUNCTION void store_in_wave(const Launch& launch, std::uint32_t side, std::uint32_t index, const Path& path,
                                    Phase phase, const Ray& shadow_ray) {
  const auto stored = Wave{launch.storage}.path<Kernel>(side, index);
  stored.store(path);
  stored.store_ray(path, static_cast<std::uint32_t>(phase));
  if (phase != Phase::bounce) stored.store_shadow_ray(shadow_ray);
}

template <typename Kernel>
struct BeginWave {
  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    const std::uint32_t started = warp.clock();
    const WaveCounts counts = launch.counters->wave;
    const WarpPosition own = warp.position();
    for (std::uint32_t i = own.index * Warp::width + warp.lane(); i < counts.fresh; i += own.count * Warp::width) {
      const Path path = begin_path<Kernel>(launch.render, launch.jobs[counts.first_job + i]);
      store_in_wave<Kernel>(launch, counts.side, counts.live - counts.fresh + i, path, Phase::bounce, {});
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
    const Wave wave{launch.storage};
    const std::uint32_t side = counts.side;
    const Queue queue{&counts.next_to_trace, counts.live, launch.tuning.batch};
    JobBatch batch(warp);
    typename Tracer<Kernel>::Memory stack;
    Tracer<Kernel> tracer;
    Path path{};  // only its ray
    std::uint32_t index = 0;
    Phase phase = Phase::empty;
    bool blocked = false;
    bool starts = false;
    const auto load_path = [&] {
      std::uint32_t path_status = 0;
      return wave.path<Kernel>(side, index).load_with_ray(path_status);
    };
    const auto own_ray = [&] { return tracer.ray; };
    const auto store_light = [&](const Path& changed) { wave.path<Kernel>(side, index).store_unshadowed(changed); };
    do {
      starts = tracer.traversal.done() && phase == Phase::shadow;
      if (tracer.traversal.done() && phase != Phase::empty) {
        bvh::Hit hit = tracer.traversal.hit();
        if (phase != Phase::bounce) {
          blocked = hit.found();
          hit.triangle = bvh::no_reference;
        }
        if (!starts) wave.store_result(index, {hit, blocked});
        phase = starts ? Phase::bounce : Phase::empty;
      }
      const std::uint32_t next =
          batch.next_job(warp, queue, phase == Phase::empty && warp.lane() < launch.tuning.lanes);
      if (next != no_job) {
        index = next;
        // The shadow ray is loaded even if there is none, so that this load need not wait for the status.
        tracer.ray = wave.path<Kernel>(side, index).load_shadow_ray();
        phase = phase_in(wave.path<Kernel>(side, index).load_ray(path));
        const auto load_time = [&] { return time_of<Kernel>(launch.render.scene, load_path().sampler); };
        tracer.follow(launch.render, [&] { return load_path().slot; }, load_time);
        starts = true;
      }
      if (starts) {
        if (phase == Phase::bounce) tracer.ray = path.ray();
        tracer.begin(launch, tracer.ray.limit, phase != Phase::bounce, stack);
      }
    } while (tracer.run_round(
        warp, launch, launch.tuning.refill, starts, path.skipped,
        hit_filter<Kernel>(tracer.scene(launch), phase != Phase::bounce, load_path, own_ray, store_light)));
    report_work(warp, launch, batch.started(), tracer.rays);
  }
};

template <typename Kernel>
struct ShadeWave {
  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    WaveCounts& counts = launch.counters->wave;
    const Wave wave{launch.storage};
    const std::uint32_t side = counts.side;
    const Queue queue{&counts.next_to_shade, counts.live, 64};
    JobBatch batch(warp);
    for (std::uint32_t next = 0; warp.ballot((next = batch.next_job(warp, queue, true)) != no_job) != 0;) {
      Path path{};
      TraceResult result{{0, bvh::no_reference, 0}, 0};
      bool shades = false;
      if (next != no_job) {
        const std::uint32_t index = sorts_wave<Kernel> ? wave.order()[next] : next;
        std::uint32_t path_status = 0;
        path = wave.path<Kernel>(side, index).load_with_ray(path_status);
        result = wave.result(index);
        if (phase_in(path_status) != Phase::bounce) add_direct_light(path, result.blocked != 0);
        shades = phase_in(path_status) != Phase::last_shadow;
      }
      const Requests requests = step_warp(warp, launch.render, path, result.hit, shades);
      const Phase phase = phase_for(requests);
      if (next != no_job && phase == Phase::ended) end_path<Kernel>(launch.render, path, launch.counters->faults);

      const std::uint32_t surviving = warp.ballot(phase != Phase::ended);
      const auto count = static_cast<std::uint32_t>(count_bits(surviving));
      const std::uint32_t first =
          warp.shuffle(warp.lane() == 0 && count > 0 ? atomic_add(warp, &counts.survivors, count) : 0, 0);
      if (phase != Phase::ended) {
        store_in_wave<Kernel>(launch, side ^ 1U, first + rank_among(warp, surviving), path, phase, requests.shadow_ray);
      }
      warp.sync_lanes();
    }
    report_work(warp, launch, batch.started(), 0);
  }

 private:
  // Paths are sorted by material, so most warps can take the lean step.
  template <WarpLike Warp>
  static WARPATH_FUNCTION Requests step_warp(Warp& warp, const RenderView& render, Path& path, const bvh::Hit& hit,
                                             bool shades) {
    tally(warp, Work::shade, shades);
    const bool complex = has_lean_step<Kernel> && warp.ballot(hits_complex_material(render.scene, hit)) != 0;
    if (!shades) return {};
    return complex ? step<Kernel>(render, path, hit) : step<Kernel, LeanLobes<Kernel>>(render, path, hit);
  }
};

}  // namespace warpath
