// One ray's stack of subtrees still to visit. Its user sizes its memory, and never pops more than it has pushed.
#pragma once

#include <type_traits>

#include "bvh/layout/reference.h"

namespace warpath::bvh {

// What a SharedStack takes of the block's dynamic shared memory for each thread.
inline constexpr std::uint32_t shared_stack_bytes = 32;

// Kept apart from the stack that points into it: an array inside a record would drag the whole record out of the
// GPU's registers.
template <typename Entry, int capacity>
struct StackMemory {
  Entry entries[capacity];
};

// All in the thread's own memory. An entry is one word or two.
template <typename Entry>
class LocalStack {
 public:
#ifdef __CUDA_ARCH__
  // A pointer would be kept in 64 bits, at the cost of a move for each push and pop.
  WARPATH_FUNCTION void reset(Entry* entries) { top_ = static_cast<std::uint32_t>(__cvta_generic_to_local(entries)); }

  WARPATH_FUNCTION void push(Entry entry) {
    if constexpr (sizeof(Entry) == 4) {
      asm volatile("st.local.u32 [%0], %1; add.u32 %0, %0, 4;" : "+r"(top_) : "r"(entry));
    } else {
      const auto [first, second] = entry;
      asm volatile("st.local.v2.u32 [%0], {%1, %2}; add.u32 %0, %0, 8;" : "+r"(top_) : "r"(first), "r"(second));
    }
  }

  WARPATH_FUNCTION Entry pop() {
    std::uint32_t first = 0;
    if constexpr (sizeof(Entry) == 4) {
      asm volatile("sub.u32 %0, %0, 4; ld.local.u32 %1, [%0];" : "+r"(top_), "=r"(first));
      return first;
    } else {
      std::uint32_t second = 0;
      asm volatile("sub.u32 %0, %0, 8; ld.local.v2.u32 {%1, %2}, [%0];" : "+r"(top_), "=r"(first), "=r"(second));
      return {first, second};
    }
  }

 private:
  std::uint32_t top_;
#else
  WARPATH_FUNCTION void reset(Entry* entries) { top_ = entries; }
  WARPATH_FUNCTION void push(Entry entry) { *top_++ = entry; }
  WARPATH_FUNCTION Entry pop() { return *--top_; }

 private:
  Entry* top_;
#endif
};

// The first entries lie at the start of the block's dynamic shared memory, and the rest in the thread's own. The
// threads' entries of one depth lie side by side, so lanes keep to their own banks at any depths. Blocks have one
// dimension, and a thread has one such stack in use at a time. The CPU is a block of one thread, whose shared memory
// is the start of `entries`.
template <typename Entry>
class SharedStack {
 public:
  WARPATH_FUNCTION void reset(Entry* entries) {
#ifdef __CUDA_ARCH__
    offset_ = threadIdx.x * entry_bytes;
#else
    offset_ = 0;
    shared_ = entries;
#endif
    rest_.reset(entries + shared_stack_bytes / entry_bytes);
  }

  WARPATH_FUNCTION void push(Entry entry) {
    if (offset_ < threads() * shared_stack_bytes) {
      slot() = entry;
    } else {
      rest_.push(entry);
    }
    offset_ += threads() * entry_bytes;
  }

  WARPATH_FUNCTION Entry pop() {
    offset_ -= threads() * entry_bytes;
    return offset_ < threads() * shared_stack_bytes ? slot() : rest_.pop();
  }

 private:
  static constexpr std::uint32_t entry_bytes = sizeof(Entry);

#ifdef __CUDA_ARCH__
  static WARPATH_FUNCTION std::uint32_t threads() { return blockDim.x; }

  WARPATH_FUNCTION Entry& slot() const {
    extern __shared__ Row shared_stacks[];
    return *reinterpret_cast<Entry*>(reinterpret_cast<char*>(shared_stacks) + offset_);
  }
#else
  static WARPATH_FUNCTION std::uint32_t threads() { return 1; }
  WARPATH_FUNCTION Entry& slot() const { return shared_[offset_ / entry_bytes]; }

  Entry* shared_;
#endif
  std::uint32_t offset_;  // of the next entry in shared memory, in bytes, even if that is beyond its end
  LocalStack<Entry> rest_;
};

template <typename Entry, bool shared>
using Stack = std::conditional_t<shared, SharedStack<Entry>, LocalStack<Entry>>;

}  // namespace warpath::bvh
