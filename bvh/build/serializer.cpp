#include "bvh/build/serializer.h"

#include <stdexcept>

#include <tbb/parallel_for.h>

#include "bvh/build/octants.h"

namespace warpath::bvh {
namespace {

template <typename Node>
std::uint64_t aligned(std::uint64_t rows) {
  return (rows + node_alignment<Node> - 1) / node_alignment<Node> * node_alignment<Node>;
}

template <typename Visit>
void for_each_slot(std::size_t count, bool in_parallel, const Visit& visit) {
  if (in_parallel) return tbb::parallel_for(std::size_t{0}, count, visit);
  for (std::size_t slot = 0; slot < count; ++slot) visit(slot);
}

// Of the binary tree, that one node replaces.
template <typename Node>
constexpr int levels_per_node = std::bit_width(unsigned{Node::width - 1});

template <typename Node>
Collapse::Children slots_of(const Collapse& collapse, std::uint32_t node) {
  const Collapse::Children children = collapse.children(node);
  return std::is_same_v<Node, Node8> ? by_octant(collapse.tree(), children) : children;
}

}  // namespace

std::uint32_t checked_rows(std::uint64_t rows) {
  if (rows > max_rows) throw std::length_error("the scene's tree would take more than 32 GiB");
  return static_cast<std::uint32_t>(rows);
}

template <typename Node>
Serializer<Node>::Serializer(Collapse collapse, std::uint32_t rows_per_primitive)
    : collapse_(std::move(collapse)), rows_per_primitive_(rows_per_primitive), below_(collapse_.tree().nodes.size()) {
  whole_ = measure({collapse_.tree().root}, collapse_.tree().parallel_levels());
  whole_.rows = checked_rows(aligned<Node>(whole_.rows));
}

template <typename Node>
Reference Serializer<Node>::write(Row* rows, std::uint32_t first_row, const LeafWriter& write_leaf) const {
  const BinaryTree& tree = collapse_.tree();
  return write_block({tree.root}, first_row, {rows, write_leaf}, tree.parallel_levels()).front().reference;
}

template <typename Node>
std::uint32_t Serializer<Node>::own_rows(std::uint32_t child) const {
  const int leaf_size = collapse_.leaf_size(child);
  return leaf_size == 0 ? rows_of<Node> : leaf_size * rows_per_primitive_;
}

template <typename Node>
auto Serializer<Node>::measure(const Collapse::Children& block, int parallel_levels) -> Extent {
  for_each_slot(block.size(), parallel_levels > 0, [&](std::size_t slot) {
    if (collapse_.leaf_size(block[slot]) != 0) return;
    below_[block[slot]] = measure(collapse_.children(block[slot]), parallel_levels - levels_per_node<Node>);
  });
  std::uint64_t rows = 0;
  for (const std::uint32_t child : block) rows += own_rows(child) + below_[child].rows;
  const bool has_nodes = collapse_.leaf_size(block.front()) == 0;
  return {checked_rows(has_nodes ? aligned<Node>(rows) : rows), has_nodes};
}

template <typename Node>
auto Serializer<Node>::write_block(const Collapse::Children& block, std::uint32_t row, const Target& target,
                                   int parallel_levels) const -> Written {
  Written written(block.size(), {{}, no_reference});
  for (const bool leaves : {false, true}) {
    for (std::size_t slot = 0; slot < block.size(); ++slot) {
      const std::uint32_t child = block[slot];
      if (child == no_index || (collapse_.leaf_size(child) != 0) != leaves) continue;
      written[slot] = {collapse_.tree().nodes[child].box, leaves ? leaf_at(row) : node_at(row),
                       collapse_.leaf_size(child)};
      row += own_rows(child);
    }
  }
  std::array<std::uint32_t, max_width> block_rows{};
  for (const bool has_nodes : {false, true}) {
    if (has_nodes) row = aligned<Node>(row);
    for (std::size_t slot = 0; slot < block.size(); ++slot) {
      if (block[slot] == no_index || below_[block[slot]].has_nodes != has_nodes) continue;
      block_rows[slot] = row;
      row += below_[block[slot]].rows;
    }
  }

  for_each_slot(block.size(), parallel_levels > 0, [&](std::size_t slot) {
    if (block[slot] == no_index) return;
    Row* const destination = target.rows + written[slot].reference / 2;
    if (!is_node(written[slot].reference)) return target.write_leaf(collapse_.primitives(block[slot]), destination);
    const Written children = write_block(slots_of<Node>(collapse_, block[slot]), block_rows[slot], target,
                                         parallel_levels - levels_per_node<Node>);
    Node node;
    std::memset(static_cast<void*>(&node), 0, sizeof node);  // padding too, so that equal trees have equal bytes
    encode({children.data(), children.size()}, node);
    std::memcpy(destination, &node, sizeof node);
  });
  return written;
}

template class Serializer<Node2>;
template class Serializer<Node4>;
template class Serializer<Node8>;

}  // namespace warpath::bvh
