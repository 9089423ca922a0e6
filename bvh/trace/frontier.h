// The part of the traversal state that depends on the layout, for Node2 and Node4: the next subtree, at most one
// postponed leaf, and a stack of references.
#pragma once

#include "bvh/layout/view.h"
#include "bvh/trace/node_step.h"
#include "bvh/trace/shared_stack.h"

namespace warpath::bvh {

template <typename Node, bool two_level, bool shared_stack>
class Frontier {
 public:
  // Each node pushes all but one child. The stack also holds two bottom markers and, inside an instance, the
  // interrupted subtree and the exit marker.
  using Memory = StackMemory<Reference, (Node::width - 1) * (max_mesh_depth + (two_level ? max_top_depth : 0)) + 4 +
                                            (shared_stack ? shared_stack_entries : 0)>;

  WARPATH_FUNCTION void begin(const View& tree, Memory& memory) {
    stack_.reset(memory.entries);
    stack_.push(no_reference);
    stack_.push(no_reference);
    next_ = tree.root;
    leaf_ = no_reference;
    postpone_leaf();
  }

  WARPATH_FUNCTION void set_ray(const SlabRay& /*ray*/) {}
  WARPATH_FUNCTION void stop() { next_ = leaf_ = no_reference; }

  WARPATH_FUNCTION bool done() const { return (next_ & leaf_) == no_reference; }
  WARPATH_FUNCTION bool has_node() const { return is_node(next_); }
  WARPATH_FUNCTION bool has_leaf() const { return leaf_ != no_reference; }
  WARPATH_FUNCTION bool at_exit() const { return leaf_ == instance_exit; }

  template <typename Skipped>
  WARPATH_FUNCTION void node_step(const View& tree, const SlabRay& ray, float limit, Skipped skipped) {
    const auto node = tree.node<Node>(next_);
    if constexpr (shared_stack) stack_.spill_if_full();
    next_ = visit(node, ray, limit, skipped, stack_);
    postpone_leaf();
  }

  // A leaf step passes a triangle, or enters or leaves an instance, and then calls postpone_leaf().
  WARPATH_FUNCTION Reference triangle() const { return leaf_; }
  WARPATH_FUNCTION void pass_triangle(std::uint32_t tag) {
    leaf_ = (tag & tag_last_in_leaf) != 0 ? no_reference : leaf_ + node_at(rows_of<TriangleRecord>);
  }

  // If the postponed leaf is a spill marker, reloads the spilled entries and returns true.
  WARPATH_FUNCTION bool reloads_spill() {
    if constexpr (shared_stack) {
      if (leaf_ < first_spill_marker || (two_level && at_exit())) return false;
      stack_.reload(leaf_);
      next_ = stack_.pop();
      leaf_ = no_reference;
    }
    return shared_stack;
  }

  // These three are SharedStack's.
  WARPATH_FUNCTION void resume() {
    if constexpr (shared_stack) stack_.resume();
  }

  WARPATH_FUNCTION void save() const {
    if constexpr (shared_stack) stack_.save();
  }

  WARPATH_FUNCTION void restore() const {
    if constexpr (shared_stack) stack_.restore();
  }

  // Returns the instance's index.
  template <typename Pose>
  WARPATH_FUNCTION std::uint32_t enter_instance(const View& tree, const Pose& pose) {
    const auto record = tree.leaf<InstanceRecord>(leaf_);
    if constexpr (shared_stack) stack_.spill_if_full();
    stack_.push(next_);
    stack_.push(instance_exit);
    next_ = pose.root(record.root);
    leaf_ = no_reference;
    return record.instance;
  }

  WARPATH_FUNCTION void leave_instance() {
    next_ = stack_.pop();
    leaf_ = no_reference;
  }

  // Entries below an instance's exit marker are in world space, so they stay on the stack until the ray has left the
  // instance.
  WARPATH_FUNCTION void postpone_leaf() {
    const bool moves = !has_leaf() && !has_node();
    if (moves) leaf_ = next_;
    stack_.pop_if(moves && !(two_level && at_exit()), next_);
  }

 private:
  std::conditional_t<shared_stack, SharedStack, LocalStack<Reference>> stack_;
  Reference next_;
  Reference leaf_;
};

}  // namespace warpath::bvh
