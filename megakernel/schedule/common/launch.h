// The argument of every scheduler's kernels, and what they report.
#pragma once

#include "megakernel/path/job.h"
#include "megakernel/path/path_storage.h"
#include "megakernel/schedule/common/tuning.h"
#include "megakernel/warp/counting_warp.h"

namespace warpath {

// The wavefront's counts. One lane sets them between rounds, and warps add to the last three.
struct WaveCounts {
  std::uint32_t side;
  std::uint32_t live;
  std::uint32_t fresh;  // this many of the live paths, at the end, have yet to begin
  std::uint32_t first_job;
  std::uint32_t next_to_trace, next_to_shade, survivors;
};

// Zero when a slice of jobs begins.
struct Counters {
  static constexpr float busy_units = 0x1p20F;  // in a microsecond

  std::uint32_t next_job;
  std::uint32_t unfinished;  // paths that the exchange scheduler has begun and not ended; zero unless it has a bug
  SampleFaults faults;
  std::uint64_t rays;
  std::uint64_t busy;  // how long the warps ran, each divided by the number that can run at once
  Tally tallies[kinds_of_work];
  WaveCounts wave;
};

struct Launch {
  static constexpr std::uint32_t no_deadline = 0xFFFFFFFFU;

  RenderView render;
  JobSlice jobs;
  WarpTuning tuning;
  PathBuffer storage;
  Counters* counters;

  // After this many microseconds a warp fetches no more jobs, which bounds the length of a launch for any scene. Jobs
  // are fetched in order and always finished, so `next_job` tells the host exactly which are done.
  std::uint32_t deadline = no_deadline;

  float busy_units_per_warp = 0;  // Counters::busy_units over the number of warps that can run at once
};

// `started` is a reading of the warp's clock.
template <WarpLike Warp>
WARPATH_FUNCTION bool is_past(const Warp& warp, std::uint32_t started, std::uint32_t deadline) {
  return deadline != Launch::no_deadline && warp.clock() - started > deadline;
}

// Every lane calls this once, when its warp has no work left.
template <WarpLike Warp>
WARPATH_FUNCTION void report_work(const Warp& warp, const Launch& launch, std::uint32_t started, std::uint32_t rays) {
  if (warp.lane() != 0) return;
  const float busy = static_cast<float>(warp.clock() - started) * launch.busy_units_per_warp;
  atomic_add(&launch.counters->busy, static_cast<std::uint64_t>(busy));
  if (rays > 0) atomic_add(&launch.counters->rays, std::uint64_t{rays});
}

}  // namespace warpath
