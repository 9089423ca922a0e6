// Arrays that the host copies to a device. Unlike Device::upload(), these make a copy on the CPU too.
#pragma once

#include <vector>

#include "host/backend/device.h"

namespace warpath {

// Null if there are no values.
template <typename Value>
Allocation copy_to(Device& device, const std::vector<Value>& values) {
  if (values.empty()) return nullptr;
  Allocation memory = device.allocate(std::span(values).size_bytes());
  device.copy(memory.get(), values.data(), std::span(values).size_bytes());
  return memory;
}

// An array in a device's memory, which is allocated again only to grow.
template <typename Value>
class DeviceVector {
 public:
  Value* data() const { return static_cast<Value*>(memory_.get()); }
  const Allocation& memory() const { return memory_; }

  // Its values are then undefined.
  Value* reserve(Device& device, std::size_t count) {
    if (count <= capacity_) return data();
    *this = {};
    memory_ = device.allocate(count * sizeof(Value));
    capacity_ = count;
    return data();
  }

  Value* assign(Device& device, std::span<const Value> values) {
    if (!values.empty()) device.copy(reserve(device, values.size()), values.data(), values.size_bytes());
    return data();
  }

 private:
  Allocation memory_;
  std::size_t capacity_ = 0;
};

}  // namespace warpath
