// Checking a finished tree against what it was built from, by reading its rows as traversal would.
#pragma once

#include <string>

#include "bvh/build/tree.h"

namespace warpath::bvh {

// A mesh counts once, however many instances it has.
struct TreeStatistics {
  std::size_t triangle_records = 0;
  std::size_t unused_rows = 0;
  int mesh_depth = 0;  // the most inner nodes above a leaf
};

struct Validation {
  std::string fault;  // the first one found; empty if the tree is valid
  TreeStatistics statistics;
};

// Checks that references stay within the rows and share none, alignment, the limits on depth and leaves, unused slots,
// tags and placements, and that every triangle and instance can be reached. That their boxes cover them is checked at
// sample points: a lattice on each triangle, and the corners of each instance's triangles. So the time grows with the
// triangles of the scene as if it were flattened.
Validation validate(const Tree& tree, std::span<const SourceMesh> meshes, std::span<const SourceInstance> instances);

}  // namespace warpath::bvh
