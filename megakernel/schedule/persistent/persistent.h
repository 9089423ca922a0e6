// The persistent scheduler: as many warps as fit the GPU, each fetching batches of jobs until the queue has drained.
#pragma once

#include <type_traits>

#include "megakernel/schedule/persistent/primary_batch.h"

namespace warpath {

// A source of paths that gives jobs to lanes, each of which then begins its own path.
template <typename Kernel>
class JobSource {
 public:
  static constexpr int stacks = 1;
  struct SavedLane {};

  template <WarpLike Warp>
  WARPATH_FUNCTION JobSource(const Warp& warp, SavedLane& /*saved*/) : jobs_(warp) {}

  WARPATH_FUNCTION std::uint32_t started() const { return jobs_.started(); }
  WARPATH_FUNCTION bool in_lockstep() const { return false; }

  template <WarpLike Warp>
  WARPATH_FUNCTION void refill(Warp& warp, const Launch& launch, Lane<Kernel>& lane) {
    const std::uint32_t job = jobs_.next_job(warp, job_queue(launch), lane.wants_path(warp, launch.tuning));
    if (job != no_job) lane.begin(launch, job);
  }

 private:
  JobBatch jobs_;
};

template <typename Kernel>
struct Persistent {
  // With glass, shading fills the registers and the instruction cache, and a primary batch costs as much as it saves.
  using Source = std::conditional_t<Kernel::has(feature::transmission), JobSource<Kernel>, PrimaryBatch<Kernel>>;

  // The local memory that a thread uses by design. Any more is spills.
  static constexpr int planned_bytes =
      Source::stacks * sizeof(typename Tracer<Kernel>::Memory) + sizeof(typename Source::SavedLane) / 4 * 4;

  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    typename Source::SavedLane saved;
    Source source(warp, saved);
    const std::uint32_t rays = run_paths<Kernel>(warp, launch, source);
    report_work(warp, launch, source.started(), rays);
  }
};

}  // namespace warpath
