// Atomic addition with no ordering, on either device. Returns the old value.
#pragma once

#include <atomic>
#include <cstdint>

#include "bvh/math/function.h"

namespace warpath {

template <typename Word>
WARPATH_FUNCTION Word atomic_add(Word* address, Word addend) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Word) == 8) {
    return atomicAdd(reinterpret_cast<unsigned long long*>(address), addend);
  } else {
    return atomicAdd(address, addend);
  }
#else
  return std::atomic_ref(*address).fetch_add(addend, std::memory_order_relaxed);
#endif
}

}  // namespace warpath
