// Running the stages of this folder on a device, through the executor of the tree's builder.
#pragma once

#include <functional>

#include "bvh/build/gpu/executor.h"
#include "host/backend/device.h"

namespace warpath {

// The device must outlive it.
class StageRunner {
 public:
  // `max_sorted` is the most items that one sort takes.
  explicit StageRunner(Device& device, std::uint32_t max_sorted = 0);

  // Returns once the device has done the work. The CPU works in the current arena.
  void run(const std::function<void(const bvh::gpu::Executor&)>& work) const;

 private:
  Device& device_;
  bvh::gpu::BuildDevice builder_;
  bvh::gpu::Arena arena_;
  bvh::gpu::Executor executor_;
};

}  // namespace warpath
