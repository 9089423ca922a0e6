// A stack of references whose top lies in the block's shared memory, where a pop never misses a cache.
//
// push() and pop() check nothing. Call spill_if_full() before pushing: on rare occasions it spills all entries to the
// thread's local memory. The two lowest entries, which mark the bottom of the stack, then become spill markers that say
// how many entries were spilled. Call reload() after popping a spill marker.
#pragma once

#include "bvh/math/scalar.h"
#include "bvh/trace/stack.h"

namespace warpath::bvh {

// Each thread's share of the start of the block's dynamic shared memory. The stacks of 1,024 threads fit in 64 KiB.
inline constexpr std::uint32_t shared_stack_entries = 15;
inline constexpr std::uint32_t shared_stack_bytes = shared_stack_entries * sizeof(Reference);

WARPATH_FUNCTION constexpr bool is_spill_marker(Reference leaf) {
  return leaf >= first_spill_marker && leaf < instance_exit;
}

// An array in the thread's local memory. On the GPU its address takes one register, where a pointer would take two.
struct LocalArray {
  LocalArray() = default;

#ifdef __CUDA_ARCH__
  WARPATH_FUNCTION explicit LocalArray(Reference* first)
      : address(static_cast<std::uint32_t>(__cvta_generic_to_local(first))) {}

  WARPATH_FUNCTION void store(std::uint32_t index, Reference entry) const {
    asm volatile("st.local.u32 [%0], %1;" ::"r"(address + 4 * index), "r"(entry));
  }

  WARPATH_FUNCTION Reference load(std::uint32_t index) const {
    Reference entry = 0;
    asm volatile("ld.local.u32 %0, [%1];" : "=r"(entry) : "r"(address + 4 * index));
    return entry;
  }

  std::uint32_t address;
#else
  WARPATH_FUNCTION explicit LocalArray(Reference* first) : entries(first) {}
  WARPATH_FUNCTION void store(std::uint32_t index, Reference entry) const { entries[index] = entry; }
  WARPATH_FUNCTION Reference load(std::uint32_t index) const { return entries[index]; }

  Reference* entries;
#endif
};

// Each warp's stacks are contiguous, with the lanes' entries of one depth adjacent. So lanes have no bank conflicts at
// any depths, and the stride is a constant for any block size. Blocks have one dimension, and a thread uses one such
// stack at a time. On the CPU, the start of `entries` replaces shared memory.
class SharedStack {
 public:
  static constexpr std::uint32_t bottom = 2;
  static constexpr std::uint32_t max_pushes = 3;  // after one call of spill_if_full()

  WARPATH_FUNCTION void reset(Reference* entries) {
    local_ = LocalArray(entries);
    top_ = address(0);
  }

  // Must come before spill_if_full(). Calling it before each round of traversal frees a register between rounds.
  WARPATH_FUNCTION void resume() { full_ = keep_in_register(address(shared_stack_entries - max_pushes + 1)); }

  WARPATH_FUNCTION void push_if(bool wanted, Reference entry) {
    if (wanted) push(entry);
  }

  WARPATH_FUNCTION void pop_if(bool wanted, Reference& entry) {
    if (wanted) entry = pop();
  }

  WARPATH_FUNCTION void push(Reference entry) {
#ifdef __CUDA_ARCH__
    asm volatile("st.shared.u32 [%0], %1; add.u32 %0, %0, %2;" : "+r"(top_) : "r"(entry), "n"(stride) : "memory");
#else
    at(top_++) = entry;
#endif
  }

  WARPATH_FUNCTION Reference pop() {
#ifdef __CUDA_ARCH__
    // Written in C++, each conditional pop costs an extra move.
    Reference entry = 0;
    asm volatile("sub.u32 %0, %0, %2; ld.shared.u32 %1, [%0];" : "+r"(top_), "=r"(entry) : "n"(stride) : "memory");
    return entry;
#else
    return at(--top_);
#endif
  }

  WARPATH_FUNCTION void spill_if_full() {
    if (top_ < full_) return;
    const Reference marker = at(address(0));
    std::uint32_t spilled = is_spill_marker(marker) ? (marker - first_spill_marker) / 2 : 0;
#pragma unroll 1
    for (std::uint32_t entry = address(bottom); entry < top_; entry += stride)
      local_.store(shared_stack_entries + spilled++, at(entry));
    restart(spilled);
  }

  WARPATH_FUNCTION void reload(Reference marker) {
    const std::uint32_t spilled = (marker - first_spill_marker) / 2;
    const std::uint32_t staying = spilled - min(spilled, shared_stack_entries / 2);
    restart(staying);
#pragma unroll 1
    for (std::uint32_t entry = staying; entry < spilled; ++entry) push(local_.load(shared_stack_entries + entry));
  }

  // save() copies the shared part to local memory and restore() copies it back, so that another stack can use it in
  // between.
  WARPATH_FUNCTION void save() const {
#ifdef __CUDA_ARCH__
    for (std::uint32_t entry = 0; entry < shared_stack_entries; ++entry) local_.store(entry, at(address(entry)));
#endif
  }

  WARPATH_FUNCTION void restore() const {
#ifdef __CUDA_ARCH__
    for (std::uint32_t entry = 0; entry < shared_stack_entries; ++entry) at(address(entry)) = local_.load(entry);
#endif
  }

 private:
  WARPATH_FUNCTION void restart(std::uint32_t spilled) {
    top_ = address(0);
    for (std::uint32_t entry = 0; entry < bottom; ++entry)
      push(spilled == 0 ? no_reference : first_spill_marker + 2 * spilled);
  }

#ifdef __CUDA_ARCH__
  static constexpr std::uint32_t lanes = 32;
  static constexpr std::uint32_t stride = lanes * sizeof(Reference);
  static WARPATH_FUNCTION std::uint32_t address(std::uint32_t depth) {
    extern __shared__ Row shared_stacks[];
    const std::uint32_t row = threadIdx.x / lanes * shared_stack_entries + depth;
    return static_cast<std::uint32_t>(__cvta_generic_to_shared(shared_stacks)) + row * stride + threadIdx.x % lanes * 4;
  }
  WARPATH_FUNCTION Reference& at(std::uint32_t address) const {
    return *static_cast<Reference*>(__cvta_shared_to_generic(address));
  }
#else
  static constexpr std::uint32_t stride = 1;
  static WARPATH_FUNCTION std::uint32_t address(std::uint32_t depth) { return depth; }
  WARPATH_FUNCTION Reference& at(std::uint32_t address) const { return local_.entries[address]; }
#endif

  std::uint32_t top_;   // the next entry's address
  std::uint32_t full_;  // from this `top_` on, there is no room for `max_pushes`
  LocalArray local_;
};

}  // namespace warpath::bvh
