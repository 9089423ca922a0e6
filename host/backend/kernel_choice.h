// What a render asks of a device's kernels, and the kernel and launch shape that the device chooses.
#pragma once

#include <algorithm>
#include <functional>

#include <warpath/device.h>

#include "megakernel/launch/entry_points.h"
#include "megakernel/schedule/common/launch.h"
#include "megakernel/schedule/common/memory_needs.h"
#include "megakernel/schedule/wavefront/wave.h"

namespace warpath {

struct KernelCall {
  const void* address = nullptr;  // meaningful to the device that chose it
  int blocks = 1;
  int block = 1;
  int shared_bytes = 0;
  int resident_warps = 1;
  bool cooperative = false;
};

// Only the wavefront has more calls than `main`, as in Entries. The grid's blocks are set for each launch.
struct ChosenKernel {
  Scheduler scheduler = Scheduler::persistent;
  Features features = 0;
  KernelCall main, advance, begin, sort, shade;
  LaunchReport report;               // what the device decides of it
  std::uint32_t paths_per_lane = 1;  // as in WarpTuning
  std::function<bool(double)> poll;  // set while a specialised kernel may still come

  // Whether choosing again would now give a faster kernel. It is cheap, and meant for the time between launches. If the
  // job has enough `seconds_left` to gain from it, it starts compiling that kernel in the background.
  bool better_is_ready(double seconds_left) const { return poll && poll(seconds_left); }

  // What a launch needs in Launch::storage, with so many paths in a wavefront.
  std::uint64_t scratch_bytes(std::uint64_t wave_paths) const {
    const std::uint64_t lanes = std::min(main.block, 32);
    const std::uint64_t for_a_block = scheduler == Scheduler::exchange ? paths_per_lane * lanes
                                      : scheduler == Scheduler::persistent
                                          ? std::uint64_t{primary_paths_per_lane} * main.block
                                          : 0;
    return wave_paths * Wave::bytes_per_path + main.blocks * for_a_block * stored_path_bytes;
  }
};

inline int width_of(TreeLayout layout) { return layout == TreeLayout::bvh2 ? 2 : layout == TreeLayout::bvh4 ? 4 : 8; }

struct KernelRequest {
  Scheduler scheduler;
  Features features;
  TreeLayout layout;
  const Tuning& tuning;
  bool counting = false;                 // only a GPU has such kernels
  bool wait = false;                     // for a specialised kernel, if it must first be compiled
  std::optional<int> default_registers;  // a specialised kernel's cap, unless `tuning` gives one
};

}  // namespace warpath
