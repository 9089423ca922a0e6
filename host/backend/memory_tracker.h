// Counting a device's memory against a limit.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

namespace warpath {

// Memory or another resource of a device, which is released with its last copy. It must not outlive the device.
using Allocation = std::shared_ptr<void>;

// Keeps the total of the live allocations, and its peak. Any thread may use it.
class MemoryTracker {
 public:
  // Throws, having released the memory, if the total would pass the limit.
  Allocation track(void* address, std::uint64_t bytes, const std::function<void(void*)>& release);

  void lower_limit(std::uint64_t bytes) { limit_ = std::min(limit_, bytes); }
  std::uint64_t available() const { return limit_ - std::min(limit_, used_.load()); }
  std::uint64_t used() const { return used_; }
  std::uint64_t peak() const { return peak_; }

 private:
  std::uint64_t limit_ = UINT64_MAX;
  std::atomic<std::uint64_t> used_ = 0;
  std::atomic<std::uint64_t> peak_ = 0;
};

}  // namespace warpath
