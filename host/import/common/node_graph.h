// Checks the size of the tree that a graph of nodes expands to. Assimp copies a node for each use of it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "host/import/limits.h"

namespace warpath::import {

template <typename Node>
class NodeGraph {
 public:
  void link(Node parent, Node child) { entries_[parent].children.push_back(child); }

  // Throws if a cycle can be reached from `root`, or if its tree would pass the limit on nodes or on depth.
  template <typename Name>
  void check_expansion(Node root, const Name& name_of, std::uint64_t level = 1) {
    depth_limit.check(level);
    Entry& entry = entries_[root];
    if (entry.on_stack) {
      throw Error(fmt::format("node \"{:.100}\" lies on a cycle of nodes; export the model again", name_of(root)));
    }
    if (entry.nodes > 0) return;
    entry.on_stack = true;
    entry.nodes = 1;
    for (const Node child : entry.children) {
      check_expansion(child, name_of, level + 1);
      node_limit.check(entry.nodes += entries_[child].nodes);
      depth_limit.check(entry.levels = std::max(entry.levels, entries_[child].levels + 1));
    }
    entry.on_stack = false;
  }

 private:
  struct Entry {
    std::vector<Node> children;
    bool on_stack = false;
    std::uint64_t nodes = 0;  // in its subtree; 0 until it has been visited
    std::uint64_t levels = 1;
  };

  std::map<Node, Entry> entries_;
};

}  // namespace warpath::import
