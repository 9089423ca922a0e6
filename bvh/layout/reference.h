// References between the parts of a tree, and the limits that size the traversal stack.
//
// All nodes and leaves of a scene lie in one array of 16-byte rows. A leaf of a mesh is a run of TriangleRecords, the
// last of them flagged. A leaf of the top level is one InstanceRecord.
#pragma once

#include <cstdint>

#include "bvh/math/function.h"

namespace warpath::bvh {

struct alignas(16) Row {
  std::uint32_t x, y, z, w;
};

template <typename Record>
inline constexpr std::uint32_t rows_of = sizeof(Record) / sizeof(Row);

// Twice the index of a record's first row, plus one for a leaf.
using Reference = std::uint32_t;

// Both count as leaves, so one test tells whether a ray has a node to visit.
inline constexpr Reference no_reference = 0xFFFFFFFFU;
inline constexpr Reference instance_exit = 0xFFFFFFFDU;

// Odd references from this value up are not leaves, but SharedStack's spill markers.
inline constexpr Reference first_spill_marker = 0xFFFFF001U;

inline constexpr std::uint64_t max_rows = first_spill_marker / 2;

WARPATH_FUNCTION constexpr Reference node_at(std::uint32_t row) { return 2 * row; }
WARPATH_FUNCTION constexpr Reference leaf_at(std::uint32_t row) { return 2 * row + 1; }
WARPATH_FUNCTION constexpr bool is_node(Reference reference) { return (reference & 1U) == 0; }
WARPATH_FUNCTION constexpr bool is_leaf(Reference reference) {
  return !is_node(reference) && reference < instance_exit;
}

// No finished tree has more inner nodes than this above a leaf.
inline constexpr int max_mesh_depth = 48;
inline constexpr int max_top_depth = 32;

inline constexpr int max_leaf_triangles = 8;

}  // namespace warpath::bvh
