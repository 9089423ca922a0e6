// One ray's stack of subtrees still to visit.
#pragma once

#include "bvh/layout/reference.h"

namespace warpath::bvh {

// Kept apart from the Stack that points into it: an array inside a record would drag the whole record out of the
// GPU's registers.
template <typename Node, bool two_level>
struct StackMemory {
  // A node leaves all but one child behind. Besides those: the bottom marker, and on entering an instance, the
  // interrupted subtree and the exit marker.
  static constexpr int capacity = (Node::width - 1) * (max_mesh_depth + (two_level ? max_top_depth : 0)) + 3;

  Reference entries[capacity];
};

// Popping the last entry gives no_reference, after which the stack must be left alone.
class Stack {
 public:
  template <typename Memory>
  WARPATH_FUNCTION void reset(Memory& memory) {
    top_ = memory.entries;
    push(no_reference);
  }

  WARPATH_FUNCTION void push(Reference reference) { *top_++ = reference; }
  WARPATH_FUNCTION Reference pop() { return *--top_; }

 private:
  Reference* top_;
};

}  // namespace warpath::bvh
