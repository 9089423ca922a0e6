// One ray's stack of subtrees still to visit. The caller sizes its memory, and never pops more than it has pushed.
#pragma once

#include "bvh/layout/reference.h"

namespace warpath::bvh {

// This is separate from the stack that points into it, because an array inside a struct would force the whole struct
// out of the GPU's registers.
template <typename Entry, int capacity>
struct StackMemory {
  Entry entries[capacity];
};

// A stack in the thread's local memory. An entry is one word or two.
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

}  // namespace warpath::bvh
