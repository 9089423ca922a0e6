// Atomic operations, on either device.
#pragma once

#include <cstdint>
#ifndef __CUDA_ARCH__
#include <atomic>
#endif

#include "bvh/math/function.h"

namespace warpath {

// A relaxed atomic add. Returns the old value.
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

// Called before each atomic operation that a scheduler's protocol depends on. The tests' emulator switches to other
// lanes here. With any other warp it compiles to nothing.
template <typename Warp>
WARPATH_FUNCTION void allow_lane_switch([[maybe_unused]] Warp& warp) {
  if constexpr (requires { warp.switch_lanes(); }) warp.switch_lanes();
}

template <typename Warp>
WARPATH_FUNCTION std::uint32_t atomic_add(Warp& warp, std::uint32_t* address, std::uint32_t addend) {
  allow_lane_switch(warp);
  return atomic_add(address, addend);
}

// The rest work on a block's shared memory, and order accesses only among the block's threads.

#ifdef __CUDA_ARCH__
WARPATH_FUNCTION void fence_block() {
#if __CUDA_ARCH__ >= 700
  asm volatile("fence.acq_rel.cta;" ::: "memory");
#else
  __threadfence_block();
#endif
}
#endif

// Sets `bits`. A thread that acquires one of them sees everything that this thread has written before.
template <typename Warp>
WARPATH_FUNCTION void release_bits(Warp& warp, std::uint32_t* word, std::uint32_t bits) {
  allow_lane_switch(warp);
#ifdef __CUDA_ARCH__
  fence_block();
  atomicOr(word, bits);
#else
  std::atomic_ref(*word).fetch_or(bits, std::memory_order_release);
#endif
}

// Clears `bits`, and returns those of them that were set.
template <typename Warp>
WARPATH_FUNCTION std::uint32_t acquire_bits(Warp& warp, std::uint32_t* word, std::uint32_t bits) {
  allow_lane_switch(warp);
#ifdef __CUDA_ARCH__
  const std::uint32_t before = atomicAnd(word, ~bits);
  fence_block();
  return before & bits;
#else
  return std::atomic_ref(*word).fetch_and(~bits, std::memory_order_acquire) & bits;
#endif
}

// Loads a word that other threads may be changing.
template <typename Warp>
WARPATH_FUNCTION std::uint32_t load_relaxed(Warp& warp, std::uint32_t* word) {
  allow_lane_switch(warp);
#ifdef __CUDA_ARCH__
  return *static_cast<volatile std::uint32_t*>(word);
#else
  return std::atomic_ref(*word).load(std::memory_order_relaxed);
#endif
}

struct alignas(8) WordPair {
  std::uint32_t words[2];
};

// Loads two such words, which need not be from the same moment. PTX's memory model leaves a 64-bit load undefined if it
// races with 32-bit atomics, but treats a vector load as one 32-bit load for each element.
template <typename Warp>
WARPATH_FUNCTION WordPair load_relaxed(Warp& warp, WordPair* pair) {
#ifdef __CUDA_ARCH__
  WordPair loaded;
  asm volatile("ld.volatile.shared.v2.u32 {%0, %1}, [%2];"
               : "=r"(loaded.words[0]), "=r"(loaded.words[1])
               : "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(pair)))
               : "memory");
  return loaded;
#else
  return {{load_relaxed(warp, &pair->words[0]), std::atomic_ref(pair->words[1]).load(std::memory_order_relaxed)}};
#endif
}

}  // namespace warpath
