// The ways to map paths onto a device. Device code includes this header too, so it includes nothing.
#pragma once

namespace warpath {

enum class Scheduler {
  persistent,   // one kernel, whose warps take batches of jobs and refill their lanes
  grid,         // one thread for each job
  wavefront,    // paths in a buffer, and a kernel for each stage
  cooperative,  // the wavefront's stages in one launch, with a grid sync between them
  exchange,     // one persistent kernel, in which warps that only trace pass paths to warps that only shade
  automatic,    // the faster of `persistent` and `exchange` that honours the other options
};

}  // namespace warpath
