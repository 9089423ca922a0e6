#include "bvh/build/collapse.h"

#include <array>

#include "bvh/build/large_array.h"

namespace warpath::bvh {

Collapse::Collapse(const BinaryTree& tree, const CollapseRules& rules)
    : tree_(&tree), rules_(rules), leaf_sizes_(tree.nodes.size()) {
  resize_large(costs_, tree.nodes.size() * (rules.width - 1));
  resize_large(left_slots_, costs_.size());
  choose(tree.root, tree.parallel_levels());
}

// Returns whether the subtree's primitives would fit in one leaf.
bool Collapse::choose(std::uint32_t index, int parallel_levels) {
  const BinaryNode& node = tree_->nodes[index];
  const float area = node.box.half_area();
  float* const costs = &costs_[place(index, 1)];
  if (node.is_leaf()) {
    std::fill_n(costs, rules_.width - 1, area);
    leaf_sizes_[index] = 1;
    return true;
  }
  bool left_fits = false;
  bool right_fits = false;
  run_both(
      parallel_levels > 0, [&] { left_fits = choose(node.left, parallel_levels - 1); },
      [&] { right_fits = choose(node.right, parallel_levels - 1); });

  std::array<float, max_width + 1> distributed{};
  for (int slots = 2; slots <= rules_.width; ++slots) {
    for (int left = 1; left < slots; ++left) {
      const float cost = costs_[place(node.left, left)] + costs_[place(node.right, slots - left)];
      if (left > 1 && !(cost < distributed[slots])) continue;
      distributed[slots] = cost;
      left_slots_[place(index, slots - 1)] = left;
    }
  }
  costs[0] = distributed[rules_.width] + rules_.visit_cost * area + rules_.storage_cost;

  Primitives inside;
  const bool fits = left_fits && right_fits && gather(index, inside);
  if (const float leaf_cost = area * static_cast<float>(inside.size()); fits && leaf_cost <= costs[0]) {
    costs[0] = leaf_cost;
    leaf_sizes_[index] = inside.size();
  }
  for (int slots = 2; slots < rules_.width; ++slots) {
    costs[slots - 1] = min(distributed[slots], costs[slots - 2]);
  }
  return fits;
}

// Returns false if they do not fit.
bool Collapse::gather(std::uint32_t index, Primitives& primitives) const {
  const BinaryNode& node = tree_->nodes[index];
  if (!node.is_leaf()) return gather(node.left, primitives) && gather(node.right, primitives);
  if (std::ranges::find(primitives, node.primitive()) != primitives.end()) return true;
  if (std::ssize(primitives) == rules_.max_leaf_size) return false;
  primitives.push_back(node.primitive());
  return true;
}

Collapse::Primitives Collapse::primitives(std::uint32_t leaf) const {
  Primitives primitives;
  gather(leaf, primitives);
  return primitives;
}

// Distributes two or more slots between the node's children.
void Collapse::distribute(std::uint32_t index, int slots, Children& children) const {
  const auto fill = [&](std::uint32_t child, int share) {
    while (share > 1 && !(costs_[place(child, share)] < costs_[place(child, share - 1)])) --share;
    share == 1 ? children.push_back(child) : distribute(child, share, children);
  };
  const int left_slots = left_slots_[place(index, slots - 1)];
  fill(tree_->nodes[index].left, left_slots);
  fill(tree_->nodes[index].right, slots - left_slots);
}

Collapse::Children Collapse::children(std::uint32_t node) const {
  Children children;
  distribute(node, rules_.width, children);

  // A far ray can hit an unused slot of a Node4, which then repeats the last child. Repeating inner nodes level after
  // level would take exponential time, so a node without leaves is filled up, even where that costs a little.
  const auto is_inner = [&](std::uint32_t child) { return leaf_size(child) == 0; };
  while (std::ssize(children) < rules_.width && std::ranges::all_of(children, is_inner)) {
    std::uint32_t& largest = *std::ranges::max_element(
        children, {}, [&](std::uint32_t child) { return tree_->nodes[child].box.half_area(); });
    children.push_back(tree_->nodes[largest].right);
    largest = tree_->nodes[largest].left;
  }
  std::ranges::partition(children, is_inner);
  return children;
}

}  // namespace warpath::bvh
