#include "bvh/build/reinsertion.h"

#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

namespace warpath::bvh {
namespace {

// Limited because the moves of a pass are applied serially.
constexpr std::size_t max_candidates = 1U << 19;

// Bounds a search among boxes that all overlap, where nothing can be pruned.
constexpr int max_search_steps = 1024;

// Makes `node` the sibling of `target`.
struct Move {
  std::uint32_t node = no_index;
  std::uint32_t target = no_index;
  float gain = 0;
};

class Reinsertion {
 public:
  Reinsertion(BinaryTree& tree, int max_depth)
      : nodes_(tree.nodes),
        root_(tree.root),
        max_depth_(max_depth),
        parents_(nodes_.size(), no_index),
        heights_(nodes_.size()) {
    link(root_, tree.parallel_levels());
  }

  // Returns whether anything moved.
  bool run_pass(const std::vector<std::uint32_t>& candidates, const std::stop_token& stop) {
    std::vector<Move> moves(candidates.size());
    tbb::parallel_for(std::size_t{0}, moves.size(), [&](std::size_t i) {
      if (!stop.stop_requested()) moves[i] = best_move(candidates[i]);
    });
    std::erase_if(moves, [](const Move& move) { return move.target == no_index; });
    tbb::parallel_sort(
        moves, [](const Move& a, const Move& b) { return a.gain != b.gain ? a.gain > b.gain : a.node < b.node; });
    bool moved = false;
    for (const Move& move : moves) moved |= !stop.stop_requested() && try_move(move);
    return moved;
  }

  // The largest nodes, in the order of their indices. A best-first descent finds them without visiting the rest.
  std::vector<std::uint32_t> largest_nodes(std::size_t count) const {
    std::vector<std::uint32_t> found;
    std::vector<std::pair<float, std::uint32_t>> heap{{0.0F, root_}};
    while (!heap.empty() && found.size() < count) {
      std::ranges::pop_heap(heap);
      const BinaryNode& node = nodes_[heap.back().second];
      heap.pop_back();
      if (node.is_leaf()) continue;
      for (const std::uint32_t child : {node.left, node.right}) {
        found.push_back(child);
        heap.emplace_back(area(child), child);
        std::ranges::push_heap(heap);
      }
    }
    tbb::parallel_sort(found);
    return found;
  }

 private:
  float area(std::uint32_t node) const { return nodes_[node].box.half_area(); }

  std::uint32_t sibling(std::uint32_t node) const {
    const BinaryNode& parent = nodes_[parents_[node]];
    return parent.left == node ? parent.right : parent.left;
  }

  void link(std::uint32_t index, int parallel_levels) {
    const BinaryNode& node = nodes_[index];
    if (node.is_leaf()) return;
    parents_[node.left] = parents_[node.right] = index;
    run_both(
        parallel_levels > 0, [&] { link(node.left, parallel_levels - 1); },
        [&] { link(node.right, parallel_levels - 1); });
    heights_[index] = 1 + std::max(heights_[node.left], heights_[node.right]);
  }

  struct Search {
    Box box;
    float area;
    Move best;
    int steps_left = max_search_steps;
  };

  // `gain` is what taking the node out has saved, less what the ancestors of `target` grow by.
  void search_below(std::uint32_t target, float gain, Search& search) const {
    if (gain - search.area <= search.best.gain || search.steps_left-- <= 0) return;
    const BinaryNode& node = nodes_[target];
    gain -= merged(node.box, search.box).half_area();
    if (gain > search.best.gain) search.best = {search.best.node, target, gain};
    if (node.is_leaf()) return;
    gain += node.box.half_area();
    search_below(node.left, gain, search);
    search_below(node.right, gain, search);
  }

  // Climbs from the node, and at each ancestor searches the subtree on the other side.
  Move best_move(std::uint32_t node) const {
    if (node == root_) return {};
    Search search{nodes_[node].box, area(node), {node}};
    float gain = area(parents_[node]);
    Box shrunk = nodes_[sibling(node)].box;
    search_below(sibling(node), gain, search);
    for (std::uint32_t below = parents_[node]; below != root_; below = parents_[below]) {
      search_below(sibling(below), gain, search);
      const std::uint32_t ancestor = parents_[below];
      shrunk.grow(nodes_[sibling(below)].box);
      const float beside_ancestor = gain - shrunk.half_area();
      if (beside_ancestor > search.best.gain) search.best = {node, ancestor, beside_ancestor};
      gain += area(ancestor) - shrunk.half_area();
    }
    // Searching the sibling itself finds the present place, with a gain of zero.
    return search.best;
  }

  // Earlier moves may have made this one impossible or useless.
  bool try_move(const Move& move) {
    if (move.node == root_ || move.target == parents_[move.node]) return false;
    for (std::uint32_t above = move.target; above != no_index; above = parents_[above]) {
      if (above == move.node) return false;
    }
    const std::uint32_t old_sibling = sibling(move.node);
    if (relocate(move.node, move.target) < 0 && heights_[root_] <= max_depth_) return true;
    relocate(move.node, old_sibling);
    return false;
  }

  // The node's parent moves with it. Returns the change in the tree's area.
  double relocate(std::uint32_t node, std::uint32_t target) {
    const std::uint32_t parent = parents_[node];
    replace(parent, sibling(node));
    const double change = refit_from(parents_[parent]) - area(parent);
    replace(target, parent);
    nodes_[parent] = {merged(nodes_[node].box, nodes_[target].box), node, target};
    heights_[parent] = 1 + std::max(heights_[node], heights_[target]);
    parents_[target] = parent;
    return change + area(parent) + refit_from(parents_[parent]);
  }

  void replace(std::uint32_t old_node, std::uint32_t new_node) {
    const std::uint32_t parent = parents_[old_node];
    parents_[new_node] = parent;
    if (parent == no_index) {
      root_ = new_node;
    } else {
      (nodes_[parent].left == old_node ? nodes_[parent].left : nodes_[parent].right) = new_node;
    }
  }

  double refit_from(std::uint32_t index) {
    double change = 0;
    for (; index != no_index; index = parents_[index]) {
      BinaryNode& node = nodes_[index];
      change -= node.box.half_area();
      node.box = merged(nodes_[node.left].box, nodes_[node.right].box);
      change += node.box.half_area();
      heights_[index] = 1 + std::max(heights_[node.left], heights_[node.right]);
    }
    return change;
  }

  std::vector<BinaryNode>& nodes_;
  std::uint32_t& root_;
  int max_depth_;
  std::vector<std::uint32_t> parents_;
  std::vector<std::uint8_t> heights_;
};

}  // namespace

void reinsert_subtrees(BinaryTree& tree, int max_depth, const ReinsertionEffort& effort, const std::stop_token& stop) {
  if (tree.nodes.empty()) return;
  Reinsertion reinsertion(tree, max_depth);
  const auto share = static_cast<std::size_t>(effort.candidate_share * static_cast<double>(tree.nodes.size()));
  const auto candidates = reinsertion.largest_nodes(std::clamp<std::size_t>(share, 256, max_candidates));
  for (int pass = 0; pass < effort.passes; ++pass) {
    if (!reinsertion.run_pass(candidates, stop)) break;
  }
}

}  // namespace warpath::bvh
