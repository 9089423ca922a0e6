// Atomic operations for the builder's stages, on the CPU or the GPU. Those that return a value return the old one.
#pragma once

#include <atomic>

#include "bvh/layout/view.h"

namespace warpath::bvh::gpu {

WARPATH_FUNCTION std::uint32_t fetch_add(std::uint32_t& word, std::uint32_t addend) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&word, addend);
#else
  return std::atomic_ref(word).fetch_add(addend, std::memory_order_relaxed);
#endif
}

WARPATH_FUNCTION void fetch_max(std::uint32_t& word, std::uint32_t value) {
#ifdef __CUDA_ARCH__
  atomicMax(&word, value);
#else
  const std::atomic_ref shared(word);
  std::uint32_t seen = shared.load(std::memory_order_relaxed);
  while (seen < value && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

// A thread that does this later on the same word sees, through load_coherent(), what this one has written so far.
WARPATH_FUNCTION std::uint32_t fetch_add_acq_rel(std::uint32_t& word, std::uint32_t addend) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
  __threadfence();
  const std::uint32_t old = atomicAdd(&word, addend);
  __threadfence();
  return old;
#elif defined(__CUDA_ARCH__)
  std::uint32_t old = 0;
  asm volatile("atom.acq_rel.gpu.add.u32 %0, [%1], %2;" : "=r"(old) : "l"(&word), "r"(addend) : "memory");
  return old;
#else
  return std::atomic_ref(word).fetch_add(addend, std::memory_order_acq_rel);
#endif
}

// Reads a record that another thread of this stage may have written, bypassing the GPU's L1 cache.
template <typename Record>
WARPATH_FUNCTION Record load_coherent(const Record& record) {
#ifdef __CUDA_ARCH__
  struct {
    uint4 rows[rows_of<Record>];
  } copy;
#pragma unroll
  for (unsigned i = 0; i < rows_of<Record>; ++i) copy.rows[i] = __ldcg(reinterpret_cast<const uint4*>(&record) + i);
  return bits_as<Record>(copy);
#else
  return record;
#endif
}

}  // namespace warpath::bvh::gpu
