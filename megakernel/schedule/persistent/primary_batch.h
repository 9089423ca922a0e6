// A source of paths that traces the primary rays of a whole batch together.
//
// The warp saves its lanes' own paths, begins 32 jobs, and takes them in lockstep through the camera ray, the first hit
// and its shadow ray. Up to there the jobs of a batch are coherent, so nearly every lane is active. The paths that go
// on are stored, and given to lanes as they become free. The batch runs in the warp's usual loop, since a second copy
// of that loop would overflow the instruction cache.
#pragma once

#include "megakernel/schedule/common/memory_needs.h"
#include "megakernel/schedule/persistent/path_loop.h"

namespace warpath {

template <typename Kernel>
class PrimaryBatch {
 public:
  static constexpr int stacks = 2;

  // A Lane, while its warp traces a primary batch.
  struct alignas(16) SavedLane {
    typename Tracer<Kernel>::Traversal::Saved traversal;
    Ray ray;
    Path path;
    Phase phase;
    std::uint32_t starts;
  };

  // `saved` must be a separate variable, since it lives in local memory.
  template <WarpLike Warp>
  WARPATH_FUNCTION PrimaryBatch(const Warp& warp, SavedLane& saved) : jobs_(warp), saved_(saved) {}

  WARPATH_FUNCTION std::uint32_t started() const { return jobs_.started(); }
  WARPATH_FUNCTION bool in_lockstep() const { return lockstep_rays_ > 0; }

  template <WarpLike Warp>
  WARPATH_FUNCTION void refill(Warp& warp, const Launch& launch, Lane<Kernel>& lane) {
    if (lockstep_rays_ == 2) {
      // A path with no shadow ray waits for one round. It then looks as if it had one that added no light.
      if (lane.phase == Phase::bounce) {
        lane.phase = Phase::shadow;
        lane.starts = 0;
      }
      lockstep_rays_ = 1;
      return;
    }
    if (lockstep_rays_ == 1) end_batch(warp, launch, lane);

    const WarpTuning& tuning = launch.tuning;
    const bool wants = lane.wants_path(warp, tuning);
    const std::uint32_t wanting = warp.ballot(wants);
    const int wanted = count_bits(wanting);
    if (stored_ < (tuning.replace_paths ? wanted : min(wanted, 1)) && !jobs_.drained()) {
      return begin_batch(warp, launch, lane);
    }
    const int index = stored_ - 1 - static_cast<int>(rank_among(warp, wanting));
    stored_ = max(stored_ - wanted, 0);
    if (!wants || index < 0) return;
    std::uint32_t path_status = 0;
    lane.path = stored_path(warp, launch, index).load_with_ray(path_status);
    lane.start_bounce();
  }

 private:
  template <WarpLike Warp>
  static WARPATH_FUNCTION CachedPath<Kernel> stored_path(const Warp& warp, const Launch& launch, std::uint32_t index) {
    return CachedPath<Kernel>({launch.storage, warp.position().index, primary_paths_per_lane * Warp::width, index});
  }

  template <WarpLike Warp>
  WARPATH_FUNCTION void begin_batch(Warp& warp, const Launch& launch, Lane<Kernel>& lane) {
    drop_unused_state<Kernel>(lane.path);
    lane.tracer.traversal.save_stack();
    saved_ = {lane.tracer.traversal.save(false), lane.tracer.ray, lane.path, lane.phase, lane.starts};
    keep_in_memory(saved_);

    const std::uint32_t job = jobs_.next_job(warp, job_queue(launch), warp.lane() < launch.tuning.lanes);
    lane.tracer.traversal.stop();
    lane.path = begin_path<Kernel>(launch.render, launch.jobs[job == no_job ? 0 : job]);
    lane.phase = job == no_job ? Phase::empty : Phase::bounce;
    lane.starts = job == no_job ? 0 : 1;
    lockstep_rays_ = 2;
  }

  template <WarpLike Warp>
  WARPATH_FUNCTION void end_batch(Warp& warp, const Launch& launch, Lane<Kernel>& lane) {
    const std::uint32_t surviving = warp.ballot(lane.phase == Phase::bounce);
    warp.sync_lanes();
    if (lane.phase == Phase::bounce) {
      const CachedPath<Kernel> stored = stored_path(warp, launch, stored_ + rank_among(warp, surviving));
      if (!lane.path.template is_in_shadow_segment<Kernel>()) lane.path.unshadowed = {};
      stored.store(lane.path);
      stored.store_ray(lane.path);
    }
    stored_ += count_bits(surviving);
    warp.sync_lanes();

    keep_in_memory(saved_);
    lane.tracer.traversal.restore(saved_.traversal);
    lane.tracer.traversal.restore_stack();
    lane.tracer.ray = saved_.ray;
    lane.path = saved_.path;
    lane.phase = saved_.phase;
    lane.starts = saved_.starts;
    lockstep_rays_ = 0;
  }

  JobBatch jobs_;
  SavedLane& saved_;
  int stored_ = 0;         // paths that wait for a lane
  int lockstep_rays_ = 0;  // rays that each path of the batch has yet to trace
};

}  // namespace warpath
