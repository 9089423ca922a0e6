// The part of the traversal state that depends on the layout, for Node8: a group of nodes, a postponed group of leaves,
// and a stack of node groups. If a node yields leaves while others are postponed, the new ones wait, and no further
// node is visited until there is room for them.
#pragma once

#include "bvh/trace/frontier.h"
#include "bvh/trace/groups.h"

namespace warpath::bvh {

template <bool two_level, bool shared_stack>
class Frontier<Node8, two_level, shared_stack> {
 public:
  // Each level pushes one group. The stack also holds the bottom marker and, inside an instance, three more entries.
  using Memory = StackMemory<NodeGroup, max_mesh_depth + 1 + (two_level ? max_top_depth + 3 : 0)>;

  WARPATH_FUNCTION void begin(const View& tree, Memory& memory) {
    stack_.reset(memory.entries);
    stack_.push({0, bottom_marker});
    enter(tree, tree.root, two_level && tree.placements != nullptr);
  }

  WARPATH_FUNCTION void set_ray(const SlabRay& ray) { octant_ = Octant::of(ray.inverse); }
  WARPATH_FUNCTION void stop() { nodes_.bits = leaves_.bits = 0; }

  WARPATH_FUNCTION bool done() const { return nodes_.empty() && !has_leaf(); }
  WARPATH_FUNCTION bool has_node() const { return !nodes_.empty() && waiting().empty(); }
  WARPATH_FUNCTION bool has_leaf() const { return !leaves_.empty() || (two_level && nodes_.bits == exit_marker); }
  WARPATH_FUNCTION bool at_exit() const { return leaves_.empty(); }

  template <typename Skipped>
  WARPATH_FUNCTION void node_step(const View& tree, const SlabRay& ray, float limit, Skipped /*skipped*/) {
    const auto node = tree.node<Node8>(nodes_.take(octant_));
    stack_.push_if(!nodes_.empty(), nodes_);
    const GroupBits hits = visit(node, ray, octant_, limit);
    nodes_ = {node.children, hits.nodes};
    waiting_ = hits.leaves;
    advance();
  }

  WARPATH_FUNCTION Reference triangle() const { return leaves_.first<TriangleRecord>(); }
  WARPATH_FUNCTION void pass_triangle(std::uint32_t /*tag*/) {
    leaves_.drop_first();
    advance();
  }

  template <typename Pose>
  WARPATH_FUNCTION std::uint32_t enter_instance(const View& tree, const Pose& pose) {
    const auto record = tree.leaf<InstanceRecord>(leaves_.first<InstanceRecord>());
    leaves_.drop_first();
    stack_.push(nodes_);
    stack_.push({leaves_.children, leaves_.bits});
    stack_.push({waiting_, exit_marker});
    enter(tree, pose.root(record.root), false);
    return record.instance;
  }

  WARPATH_FUNCTION void leave_instance() {
    waiting_ = nodes_.children;
    const NodeGroup leaves = stack_.pop();
    leaves_ = {leaves.children, leaves.bits};
    nodes_ = stack_.pop();
    advance();
  }

  // This layout's stack is never in shared memory.
  WARPATH_FUNCTION bool reloads_spill() { return false; }
  WARPATH_FUNCTION void resume() {}
  WARPATH_FUNCTION void save() const {}
  WARPATH_FUNCTION void restore() const {}

  // Each step has already postponed its leaves.
  WARPATH_FUNCTION void postpone_leaf() {}

 private:
  // Markers are empty node groups that advance() never pops past. An instance's exit marker holds the top level's
  // waiting leaves in place of its children.
  static constexpr std::uint32_t bottom_marker = 0x08;
  static constexpr std::uint32_t exit_marker = 0x10;

  WARPATH_FUNCTION LeafGroup waiting() const { return {nodes_.children, waiting_}; }

  WARPATH_FUNCTION void advance() {
    // Without keep_in_register(), the GPU computes these twice in a leaf step.
    const bool moves = leaves_.empty();
    leaves_ = {keep_in_register(moves ? nodes_.children : leaves_.children),
               keep_in_register(moves ? waiting_ : leaves_.bits)};
    waiting_ = keep_in_register(moves ? 0 : waiting_);
    const bool spent = (nodes_.bits & (Node8::inner_hit_bits | bottom_marker | exit_marker)) == 0;
    stack_.pop_if(spent && waiting().empty(), nodes_);
  }

  WARPATH_FUNCTION void enter(const View& tree, Reference root, bool of_instances) {
    nodes_ = NodeGroup::of(root);
    leaves_.bits = waiting_ = 0;
    if (is_node(root)) return;
    if (root != no_reference) {
      const bool single = of_instances || (tree.leaf<TriangleRecord>(root).tag() & tag_last_in_leaf) != 0;
      leaves_ = {root - leaf_at(0), single ? Node8::record_bits(0, 1) : Node8::record_bits(0, 2)};
    }
    nodes_ = stack_.pop();
  }

  LocalStack<NodeGroup> stack_;
  Octant octant_;
  NodeGroup nodes_;
  LeafGroup leaves_;
  std::uint32_t waiting_;  // the bits of a leaf group of the same node as `nodes_`
};

}  // namespace warpath::bvh
