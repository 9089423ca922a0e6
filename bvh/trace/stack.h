// One ray's stack of subtrees still to visit.
#pragma once

#include "bvh/layout/reference.h"

namespace warpath::bvh {

// Kept apart from the Stack that points into it: an array inside a record would drag the whole record out of the
// GPU's registers.
template <typename Node, bool two_level>
struct StackMemory {
  // A node leaves all but one child behind. Besides those: two bottom markers, and on entering an instance, the
  // interrupted subtree and the exit marker.
  static constexpr int capacity = (Node::width - 1) * (max_mesh_depth + (two_level ? max_top_depth : 0)) + 4;

  Reference entries[capacity];
};

// An empty stack gives no_reference twice, after which it must be left alone.
class Stack {
 public:
  template <typename Memory>
  WARPATH_FUNCTION void reset(Memory& memory) {
#ifdef __CUDA_ARCH__
    top_ = static_cast<std::uint32_t>(__cvta_generic_to_local(memory.entries));
#else
    top_ = memory.entries;
#endif
    push(no_reference);
    push(no_reference);
  }

#ifdef __CUDA_ARCH__
  // A pointer would be kept in 64 bits, at the cost of a move for each push and pop.
  WARPATH_FUNCTION void push(Reference reference) {
    asm volatile("st.local.u32 [%0], %1; add.u32 %0, %0, 4;" : "+r"(top_) : "r"(reference));
  }

  WARPATH_FUNCTION Reference pop() {
    Reference reference = 0;
    asm volatile("sub.u32 %0, %0, 4; ld.local.u32 %1, [%0];" : "+r"(top_), "=r"(reference));
    return reference;
  }

 private:
  std::uint32_t top_;
#else
  WARPATH_FUNCTION void push(Reference reference) { *top_++ = reference; }
  WARPATH_FUNCTION Reference pop() { return *--top_; }

 private:
  Reference* top_;
#endif
};

}  // namespace warpath::bvh
