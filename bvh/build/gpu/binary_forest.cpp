#include "bvh/build/gpu/binary_forest.h"

#include <bit>

#include "bvh/build/gpu/clustering.h"
#include "bvh/build/gpu/reinsertion.h"
#include "bvh/build/gpu/splitting.h"

namespace warpath::bvh::gpu {
namespace {

// A run shrinks by this much in a round. With more, too many clusters would lie near its ends, where they see
// neighbours on one side only.
constexpr std::uint32_t shrinkage = 4;
constexpr std::uint32_t iterations_per_round = 24;

// An upper limit, so that a mesh of uniform triangles does not spend its budget on useless splits.
constexpr float splits_per_priority = 4;

constexpr std::uint32_t candidates_per_pass = 65536;  // at most; below 2^21
constexpr int search_steps = 64;                      // for each of them

std::uint32_t divide_up(std::uint32_t count, std::uint32_t part) { return (count - 1) / part + 1; }

// The largest nodes hold most of the area.
std::uint32_t max_candidates(std::uint32_t fragments) {
  return std::min(candidates_per_pass, std::max(fragments / 4, 1024U));
}

// The first bin is not counted.
std::vector<std::uint32_t> histogram_of(const Executor& executor, Arena arena, const float* values,
                                        std::uint32_t count) {
  auto* const counts = arena.take<std::uint32_t>(Histogram::bins);
  executor.fill(counts, Histogram::bins, 0);
  executor.run(divide_up(count, Histogram::per_workgroup), Histogram{values, count, counts});
  return executor.read(counts, Histogram::bins);
}

void seed_clusters(const Executor& executor, Arena arena, const Forest& forest, const std::uint32_t* first_pieces,
                   Cluster* clusters) {
  const std::uint32_t count = forest.fragments;
  SortArrays arrays{{arena.take<std::uint64_t>(count), arena.take<std::uint64_t>(count)},
                    {arena.take<std::uint32_t>(count), arena.take<std::uint32_t>(count)}};
  const int mesh_bits = std::max<int>(std::bit_width(forest.mesh_count - 1), 1);
  executor.run(count, SplitTriangles{forest, first_pieces, mesh_bits, arrays.keys[0], arrays.values[0]});
  executor.sort(arrays, count);
  executor.run(count, SeedClusters{forest, arrays.values[0], clusters});
}

// Returns how many clusters are left.
std::uint32_t run_round(const Executor& executor, Round round, bool is_forced) {
  round.run_length = is_forced ? 1 : divide_up(round.count, divide_up(round.count, MergeNearest::longest_run));
  const std::uint32_t runs = divide_up(round.count, round.run_length);
  if (is_forced) {
    executor.run(runs, PairOff{round});
  } else if (runs == 1) {
    executor.run(runs, MergeNearest{round, round.count, 1});
  } else {
    executor.run(runs, MergeNearest{round, iterations_per_round, round.run_length / shrinkage});
  }
  executor.exclusive_scan(round.survivor_counts, runs);
  executor.run(round.count, PackSurvivors{round});
  return executor.read(round.survivor_counts + runs, 1).front();
}

// Returns how many there are.
std::uint32_t list_candidates(const Executor& executor, Arena arena, const Forest& forest, std::uint32_t most,
                              Move* moves) {
  const std::uint32_t nodes = 2 * forest.fragments;
  auto* const priorities = arena.take<float>(nodes);
  auto* const ranks = arena.take<std::uint32_t>(nodes + 1);
  executor.run(nodes, ComputeNodePriorities{forest, priorities});
  const std::vector<std::uint32_t> counts = histogram_of(executor, arena, priorities, nodes);
  std::uint32_t candidates = 0;
  std::uint32_t first_bin = Histogram::bins;
  while (first_bin > 1 && candidates + counts[first_bin - 1] <= most) candidates += counts[--first_bin];
  executor.run(nodes, FlagCandidates{priorities, first_bin, ranks});
  executor.exclusive_scan(ranks, nodes);
  executor.run(nodes, ListCandidates{ranks, moves});
  return candidates;
}

}  // namespace

std::size_t bytes_to_cluster(std::uint32_t fragments) {
  const std::size_t to_sort = sizeof(Cluster) + 2 * (sizeof(std::uint64_t) + sizeof(std::uint32_t));
  const std::size_t moves = max_candidates(fragments);
  return to_sort * fragments + moves * sizeof(Move) + Histogram::bins * sizeof(std::uint32_t);
}

std::uint32_t plan_splits(const Executor& executor, Arena arena, const Forest& forest, const Effort& effort,
                          std::uint32_t* first_pieces) {
  auto* const priorities = arena.take<float>(forest.triangles);
  executor.run(divide_up(forest.triangles, BoundMeshes::per_workgroup), BoundMeshes{forest});
  executor.run(forest.mesh_count, ComputeMortonGrids{forest});
  executor.run(forest.triangles, ComputeSplitPriorities{forest, priorities});
  const std::vector<std::uint32_t> counts = histogram_of(executor, arena, priorities, forest.triangles);
  const auto splits_at = [&](float rate) {
    std::uint64_t splits = 0;
    for (std::uint32_t bin = 1; bin < Histogram::bins; ++bin) {
      if (counts[bin] != 0) splits += std::uint64_t{counts[bin]} * splits_for(bin, rate);
    }
    return splits;
  };
  const auto budget = static_cast<std::uint64_t>(double{effort.split_budget} * forest.triangles);
  float rate = 0;
  float step = splits_per_priority;
  for (int halving = 0; halving < 12; ++halving) {
    step /= 2;
    if (splits_at(rate + step) <= budget) rate += step;
  }
  executor.run(forest.triangles, CountPieces{priorities, rate, first_pieces});
  executor.exclusive_scan(first_pieces, forest.triangles);
  return forest.triangles + splits_at(rate);
}

void cluster_trees(const Executor& executor, Arena arena, const Forest& forest, const std::uint32_t* first_pieces) {
  auto* const clusters = arena.take<Cluster>(forest.fragments);
  executor.fill(forest.parents, 2 * forest.fragments, 0xFF);
  seed_clusters(executor, arena, forest, first_pieces, clusters);

  Round round{forest, clusters, arena.take<Cluster>(forest.fragments), arena.take<std::uint32_t>(forest.fragments + 1),
              forest.fragments};
  for (bool is_forced = false; round.count > forest.mesh_count;) {
    const std::uint32_t left = run_round(executor, round, is_forced);
    is_forced = !is_forced && round.count - left <= (round.count - forest.mesh_count) / 8;
    round.count = left;
  }
  executor.run(forest.mesh_count, StoreRoots{forest, clusters});
}

void reinsert_subtrees(const Executor& executor, Arena arena, const Forest& forest, const Effort& effort) {
  if (effort.passes == 0) return;
  const std::uint32_t nodes = 2 * forest.fragments;
  auto* const moves = arena.take<Move>(max_candidates(forest.fragments));
  const std::uint32_t candidates = list_candidates(executor, arena, forest, max_candidates(forest.fragments), moves);
  const Pass pass{forest, moves, arena.take<std::uint32_t>(nodes), arena.take<std::uint32_t>(forest.fragments)};
  executor.fill(pass.pending, forest.fragments, 0);
  for (int i = 0; i < effort.passes; ++i) {
    executor.fill(pass.locks, nodes, 0);
    executor.run(candidates, FindMoves{pass, search_steps});
    executor.run(candidates, ResolveConflicts{pass});
    executor.run(candidates, ApplyMoves{pass});
    executor.run(2 * candidates, Refit<false>{pass});
    executor.run(2 * candidates, Refit<true>{pass});
  }
}

}  // namespace warpath::bvh::gpu
