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
  WARPATH_FUNCTION void push_if(bool wanted, Entry entry) {
    if (wanted) push(entry);
  }

  WARPATH_FUNCTION void pop_if(bool wanted, Entry& entry) {
    if (wanted) entry = pop();
  }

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
      asm volatile("ld.local.u32 %1, [%0 + -4]; sub.u32 %0, %0, 4;" : "+r"(top_), "=r"(first));
      return first;
    } else {
      std::uint32_t second = 0;
      asm volatile("ld.local.v2.u32 {%1, %2}, [%0 + -8]; sub.u32 %0, %0, 8;" : "+r"(top_), "=r"(first), "=r"(second));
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
    extern __shared__ Row shared_stacks[];
    top_ = static_cast<std::uint32_t>(__cvta_generic_to_shared(shared_stacks)) + threadIdx.x * entry_bytes;
#else
    top_ = 0;
    shared_ = entries;
#endif
    end_ = pinned(top_ + threads() * shared_stack_bytes);
    rest_.reset(entries + shared_stack_bytes / entry_bytes);
  }

  // Written without nested conditions, which the GPU would branch on.
  WARPATH_FUNCTION void push_if(bool wanted, Entry entry) {
    const bool fits = top_ < end_;
    if (fits) slot() = entry;
    rest_.push_if(wanted && !fits, entry);
    if (wanted) top_ += threads() * entry_bytes;
  }

  WARPATH_FUNCTION void pop_if(bool wanted, Entry& entry) {
    if (wanted) top_ -= threads() * entry_bytes;
    const bool fits = top_ < end_;
    if (wanted && fits) entry = slot();
    rest_.pop_if(wanted && !fits, entry);
  }

  WARPATH_FUNCTION void push(Entry entry) { push_if(true, entry); }

  WARPATH_FUNCTION Entry pop() {
    Entry entry{};
    pop_if(true, entry);
    return entry;
  }

 private:
  static constexpr std::uint32_t entry_bytes = sizeof(Entry);

#ifdef __CUDA_ARCH__
  static WARPATH_FUNCTION std::uint32_t threads() { return blockDim.x; }
  WARPATH_FUNCTION Entry& slot() const { return *static_cast<Entry*>(__cvta_shared_to_generic(top_)); }
#else
  static WARPATH_FUNCTION std::uint32_t threads() { return 1; }
  WARPATH_FUNCTION Entry& slot() const { return shared_[top_ / entry_bytes]; }

  Entry* shared_;
#endif
  std::uint32_t top_;  // the next entry's address in shared memory, even if that is not before `end_`
  std::uint32_t end_;
  LocalStack<Entry> rest_;
};

template <typename Entry, bool shared>
using Stack = std::conditional_t<shared, SharedStack<Entry>, LocalStack<Entry>>;

}  // namespace warpath::bvh
