#include <fmt/format.h>

#include <warpath/error.h>

#include "host/backend/device.h"

namespace warpath {

Allocation MemoryTracker::hold(void* address, std::uint64_t bytes, const std::function<void(void*)>& release) {
  const std::uint64_t total = held_ += bytes;
  Allocation allocation(address, [this, bytes, release](void* released) {
    held_ -= bytes;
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
