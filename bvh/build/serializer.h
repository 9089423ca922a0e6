// Serialises a collapsed tree into rows.
//
// The children of a node form a block: inner nodes, then the records of leaves. A block with nodes in it must be
// aligned. One of leaves alone need not, and follows its parent's block directly, which also keeps it near in memory.
#pragma once

#include <functional>

#include "bvh/build/collapse.h"
#include "bvh/build/encoding.h"

namespace warpath::bvh {

// Writes the records of one leaf, one for each primitive.
using LeafWriter = std::function<void(const Collapse::Primitives&, Row* destination)>;

// Throws std::length_error above `max_rows`.
std::uint32_t checked_rows(std::uint64_t rows);

template <typename Node>
class Serializer {
 public:
  Serializer(Collapse collapse, std::uint32_t rows_per_primitive);

  const Collapse& collapse() const { return collapse_; }

  // A multiple of the nodes' alignment.
  std::uint32_t rows() const { return whole_.rows; }

  // Fills rows() zeroed rows from `first_row`, which is aligned for nodes, and returns the root.
  Reference write(Row* rows, std::uint32_t first_row, const LeafWriter& write_leaf) const;

 private:
  // The rows of a block and of all that lies below it.
  struct Extent {
    std::uint32_t rows : 31;
    std::uint32_t has_nodes : 1;
  };

  struct Target {
    Row* rows;
    const LeafWriter& write_leaf;
  };

  using Written = boost::container::static_vector<Child, max_width>;

  std::uint32_t own_rows(std::uint32_t child) const;
  Extent measure(const Collapse::Children& block, int parallel_levels);
  // Keeps the order of `block`, in which no_index stands for an unused slot.
  Written write_block(const Collapse::Children& block, std::uint32_t row, const Target& target,
                      int parallel_levels) const;

  Collapse collapse_;
  std::uint32_t rows_per_primitive_;
  std::vector<Extent> below_;  // of each inner node's block, by its index in the binary tree
  Extent whole_{};
};

}  // namespace warpath::bvh
