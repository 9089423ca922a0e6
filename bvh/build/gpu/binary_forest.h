// The order of the stages that make binary trees.
#pragma once

#include "bvh/build/gpu/executor.h"
#include "bvh/build/gpu/forest.h"

namespace warpath::bvh::gpu {

// The most that cluster_trees and reinsert_subtrees take from their arenas.
std::size_t bytes_to_cluster(std::uint32_t fragments);

// Computes the meshes' Morton grids, and sets how many fragments each triangle becomes. `first_pieces` gets the sum of
// those before each, and then the total, which is returned. Takes a float for each triangle and the bins of Histogram
// from the arena.
std::uint32_t plan_splits(const Executor& executor, Arena arena, const Forest& forest, const Effort& effort,
                          std::uint32_t* first_pieces);

// Makes the nodes, parents and roots. No leaf lies deeper than `max_mesh_depth`.
void cluster_trees(const Executor& executor, Arena arena, const Forest& forest, const std::uint32_t* first_pieces);

// This may make a tree deeper than that.
void reinsert_subtrees(const Executor& executor, Arena arena, const Forest& forest, const Effort& effort);

}  // namespace warpath::bvh::gpu
