// A warp's reserve of begun paths, which it deals to its lanes as they come free.
//
// The warp sets its own paths aside, begins 32 jobs, and takes them in step through the camera ray, the first hit and
// its shadow ray. Up to there neighbouring pixels do much the same, so nearly every lane works. The paths that go on
// are the reserve. They run in the warp's usual loop, since a second copy of it would overflow the instruction cache.
#pragma once

#include "megakernel/path/path_storage.h"
#include "megakernel/schedule/persistent/path_loop.h"

namespace warpath {

template <typename Kernel>
class Reserve {
 public:
  static constexpr int stacks = 2;

  // A Lane, while its warp begins a batch.
  struct alignas(16) Aside {
    typename Tracer<Kernel>::Traversal::Saved traversal;
    Ray ray;
    Path path;
    Stage stage;
    std::uint32_t starts;
  };

  // `aside` must be a variable of its own, since it lives in memory.
  template <WarpLike Warp>
  WARPATH_FUNCTION Reserve(Warp& warp, const Launch& launch, Aside& aside)
      : pool_(warp, job_queue(launch)), aside_(aside) {}

  WARPATH_FUNCTION std::uint32_t started() const { return pool_.started(); }
  WARPATH_FUNCTION bool in_step() const { return rays_in_step_ > 0; }

  template <WarpLike Warp>
  WARPATH_FUNCTION void next_job(Warp& warp, const Launch& launch, Lane<Kernel>& lane) {
    if (rays_in_step_ == 2) {
      // A path with no shadow ray sits this one out as if it were blocked, which its traversal's hit says already.
      if (lane.stage == Stage::bounce) {
        lane.stage = Stage::shadow;
        lane.starts = 0;
      }
      rays_in_step_ = 1;
      return;
    }
    if (rays_in_step_ == 1) end_batch(warp, launch, lane);

    const WarpTuning& tuning = launch.tuning;
    const bool wants = lane.wants_path(warp, tuning);
    const std::uint32_t wanting = warp.ballot(wants);
    const int wanted = count_bits(wanting);
    if (count_ < (tuning.replace_paths ? wanted : min(wanted, 1)) && !pool_.drained()) {
      return begin_batch(warp, launch, lane);
    }
    const int place = count_ - 1 - static_cast<int>(rank_among(warp, wanting));
    count_ = max(count_ - wanted, 0);
    if (!wants || place < 0) return;
    const StashedPath<Kernel> stashed = at(warp, launch, place);
    lane.path = stashed.load();
    lane.path.origin = stashed.load_vector(0);
    lane.path.direction = stashed.load_vector(1);
    lane.start_bounce();
  }

 private:
  template <WarpLike Warp>
  static WARPATH_FUNCTION StashedPath<Kernel> at(const Warp& warp, const Launch& launch, std::uint32_t place) {
    return {launch.storage, warp.position().index * primary_paths_per_lane * Warp::width + place};
  }

  template <WarpLike Warp>
  WARPATH_FUNCTION void begin_batch(Warp& warp, const Launch& launch, Lane<Kernel>& lane) {
    // Copying a value would keep it alive in a register, so those that nothing reads become constants first.
    if (!Kernel::has(feature::emitters | feature::sky_map)) lane.path.pdf = 0;
    if (!Kernel::has(feature::emitters)) lane.path.receiver_normal = {};
    static_assert(!Kernel::has(feature::transmission | feature::absorption));
    lane.path.eta_squared = 1;
    lane.path.medium = no_medium;
    aside_ = {lane.tracer.traversal.save(), lane.tracer.ray, lane.path, lane.stage, lane.starts};
    keep_in_memory(aside_);

    const std::uint32_t job = pool_.next_job(warp, job_queue(launch), warp.lane() < launch.tuning.lanes);
    lane.tracer.traversal.stop();
    lane.path = begin_path<Kernel>(launch.render, launch.jobs[job == no_job ? 0 : job]);
    lane.stage = job == no_job ? Stage::empty : Stage::bounce;
    lane.starts = job == no_job ? 0 : 1;
    rays_in_step_ = 2;
  }

  template <WarpLike Warp>
  WARPATH_FUNCTION void end_batch(Warp& warp, const Launch& launch, Lane<Kernel>& lane) {
    const std::uint32_t going_on = warp.ballot(lane.stage == Stage::bounce);
    warp.sync_lanes();
    if (lane.stage == Stage::bounce) {
      const StashedPath<Kernel> stashed = at(warp, launch, count_ + rank_among(warp, going_on));
      stashed.store_radiance(lane.path);
      stashed.store_rest(lane.path);
      stashed.store_vector(0, lane.path.origin);
      stashed.store_vector(1, lane.path.direction);
    }
    count_ += count_bits(going_on);
    warp.sync_lanes();

    keep_in_memory(aside_);
    lane.tracer.traversal.restore(aside_.traversal);
    lane.tracer.ray = aside_.ray;
    lane.path = aside_.path;
    lane.stage = aside_.stage;
    lane.starts = aside_.starts;
    rays_in_step_ = 0;
  }

  JobBatch pool_;
  Aside& aside_;
  int count_ = 0;         // of the paths in the stash
  int rays_in_step_ = 0;  // that a batch has yet to trace
};

}  // namespace warpath
