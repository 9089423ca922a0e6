// Choosing which nodes of a binary tree become leaves, which become wide nodes and which are removed, at the least cost
// by the surface-area heuristic.
//
// Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs" (2017),
// section 3.
#pragma once

#include <boost/container/static_vector.hpp>

#include "bvh/build/binary_tree.h"
#include "bvh/layout/reference.h"

namespace warpath::bvh {

inline constexpr int max_width = 8;

struct CollapseRules {
  int width;
  int max_leaf_size;
  float visit_cost;    // of a node, where testing a primitive costs 1
  float storage_cost;  // of a node whatever its area, to trade speed for memory
};

// Nodes are named by their indices in the binary tree, which must not be empty and must outlive this.
class Collapse {
 public:
  using Children = boost::container::static_vector<std::uint32_t, max_width>;
  using Primitives = boost::container::static_vector<std::uint32_t, max_leaf_triangles>;

  Collapse(const BinaryTree& tree, const CollapseRules& rules);

  const BinaryTree& tree() const { return *tree_; }
  float cost() const { return costs_[place(tree_->root, 1)]; }

  // Zero for an inner node.
  int leaf_size(std::uint32_t node) const { return leaf_sizes_[node]; }

  // Of a leaf, each once.
  Primitives primitives(std::uint32_t leaf) const;

  // Of an inner node: inner nodes first, then leaves. If they are fewer than the width, the last is a leaf.
  Children children(std::uint32_t node) const;

 private:
  // In the tables that have width - 1 entries for each node, counted from 1.
  std::size_t place(std::uint32_t node, int entry) const { return std::size_t{node} * (rules_.width - 1) + entry - 1; }

  bool choose(std::uint32_t index, int parallel_levels);
  bool gather(std::uint32_t index, Primitives& primitives) const;
  void distribute(std::uint32_t index, int slots, Children& children) const;

  const BinaryTree* tree_;
  CollapseRules rules_;
  std::vector<float> costs_;              // of a subtree, if it may fill up to 1, 2, ... slots of its parent
  std::vector<std::uint8_t> left_slots_;  // of 2, 3, ... slots, how many go to the left child
  std::vector<std::uint8_t> leaf_sizes_;
};

}  // namespace warpath::bvh
