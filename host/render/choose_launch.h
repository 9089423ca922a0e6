// Filling in what the user's tuning leaves open.
#pragma once

#include <warpath/plan.h>

#include "host/backend/device.h"

namespace warpath {

struct Workload {
  Features features;
  std::uint64_t triangles;
  std::uint64_t light_nodes;
  std::uint64_t pixels;
  int threads;  // that build the tree
};

struct ChosenLaunch {
  ChosenKernel kernel;
  WarpTuning tuning;
  LaunchReport report;
};

inline TreeLayout layout_for(const Tuning& tuning) {
  return tuning.layout.value_or(tuning.classic ? TreeLayout::bvh2 : TreeLayout::bvh4);
}

// Refers to `tuning`. `wait` is as in KernelRequest.
KernelRequest request_for(const Device& device, const Tuning& tuning, const Workload& workload, bool wait);

ChosenLaunch choose_launch(Device& device, const Plan& plan, const Workload& workload, bool wait);

// One line for a file's header.
std::string describe(const LaunchReport& launch);

}  // namespace warpath
