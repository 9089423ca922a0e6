// A non-owning view of a tree, for traversal.
#pragma once

#include "bvh/layout/leaves.h"

namespace warpath::bvh {

// Loads a record from memory that nothing writes while a kernel runs. The GPU reads it row by row through the read-only
// cache, and skips the rows that are not used.
template <typename Record>
WARPATH_FUNCTION Record load(const Record* address) {
  static_assert(sizeof(Record) % sizeof(Row) == 0 && alignof(Record) >= alignof(Row));
  Record record;
#ifdef __CUDA_ARCH__
  uint4 rows[sizeof(Record) / sizeof(Row)];
#pragma unroll
  for (unsigned i = 0; i < sizeof(Record) / sizeof(Row); ++i)
    rows[i] = __ldg(reinterpret_cast<const uint4*>(address) + i);
  std::memcpy(&record, rows, sizeof record);
#else
  std::memcpy(static_cast<void*>(&record), address, sizeof record);
#endif
  return record;
}

struct View {
  const Row* rows = nullptr;
  const PlacementRecord* placements = nullptr;  // null in a scene of one level
  Reference root = no_reference;                // a node, a leaf, or nothing

  template <typename Node>
  WARPATH_FUNCTION Node node(Reference reference) const {
    return load(reinterpret_cast<const Node*>(reinterpret_cast<const std::uint64_t*>(rows) + reference));
  }

  template <typename Record>
  WARPATH_FUNCTION Record leaf(Reference reference) const {
    return load(reinterpret_cast<const Record*>(reinterpret_cast<const std::uint64_t*>(rows) + reference - 1));
  }
};

}  // namespace warpath::bvh
