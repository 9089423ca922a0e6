// The persistent scheduler: as many warps as fit the GPU, each taking batches of jobs until the queue has drained.
#pragma once

#include <type_traits>

#include "megakernel/schedule/persistent/primary_batch.h"

namespace warpath {

// Deals jobs, and each lane begins its own.
template <typename Kernel>
class JobDealer {
 public:
  static constexpr int stacks = 1;
  struct Aside {};

  template <WarpLike Warp>
  WARPATH_FUNCTION JobDealer(Warp& warp, const Launch& launch, Aside& /*aside*/) : pool_(warp, job_queue(launch)) {}

  WARPATH_FUNCTION std::uint32_t started() const { return pool_.started(); }
  WARPATH_FUNCTION bool in_step() const { return false; }

  template <WarpLike Warp>
  WARPATH_FUNCTION void next_job(Warp& warp, const Launch& launch, Lane<Kernel>& lane) {
    const std::uint32_t job = pool_.next_job(warp, job_queue(launch), lane.wants_path(warp, launch.tuning));
    if (job != no_job) lane.begin(launch, job);
  }

 private:
  JobBatch pool_;
};

template <typename Kernel>
struct Persistent {
  // With glass, shading leaves no room in the registers or the instruction cache, and a reserve costs what it saves.
  using Dealer = std::conditional_t<Kernel::has(feature::transmission), JobDealer<Kernel>, Reserve<Kernel>>;

  static constexpr int planned_bytes =
      Dealer::stacks * sizeof(typename Tracer<Kernel>::Memory) + sizeof(typename Dealer::Aside) / 4 * 4;

  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    typename Dealer::Aside aside;
    Dealer dealer(warp, launch, aside);
    const std::uint32_t rays = follow_paths<Kernel>(warp, launch, dealer);
    report_work(warp, launch, dealer.started(), rays);
  }
};

}  // namespace warpath
