#include "host/backend/memory_tracker.h"

#include <fmt/format.h>

#include <warpath/error.h>

namespace warpath {

Allocation MemoryTracker::track(void* address, std::uint64_t bytes, const std::function<void(void*)>& release) {
  const std::uint64_t total = used_ += bytes;
  Allocation allocation(address, [this, bytes, release](void* released) {
    used_ -= bytes;
    release(released);
  });
  if (total > limit_) {
    throw Error(fmt::format("at least {} bytes are needed on the device, and {} are free; give it more memory with "
                            "`DeviceChoice::kind` or `DeviceChoice::max_memory`",
                            total, limit_),
                Error::Kind::system);
  }
  for (std::uint64_t peak = peak_; peak < total && !peak_.compare_exchange_weak(peak, total);) {
  }
  return allocation;
}

}  // namespace warpath
