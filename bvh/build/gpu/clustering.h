// The stages from leaves in Morton order to binary trees. Two clusters merge when each is the other's nearest, by the
// area of their common box, among its neighbours in that order.
//
// Meister and Bittner, "Parallel Locally-Ordered Clustering for Bounding Volume Hierarchy Construction" (2018), and
// Benthin, Drabinski, Tessari and Dittebrandt, "PLOC++" (2022). Here a workgroup takes a run of clusters through many
// iterations in its scratch memory, so a million take six rounds.
#pragma once

#include "bvh/build/gpu/forest.h"

namespace warpath::bvh::gpu {

struct alignas(16) Cluster {
  std::uint32_t node;
  std::uint32_t spare_node;  // becomes the parent when it joins an earlier cluster
  std::uint32_t mesh;
  std::uint32_t height;
};

// `box` bounds both.
WARPATH_FUNCTION Cluster join(const Forest& forest, const Cluster& first, const Cluster& second, const Box& box) {
  const std::uint32_t node = second.spare_node;
  forest.nodes[node] = {box, first.node, second.node};
  forest.parents[first.node] = forest.parents[second.node] = node;
  return {node, first.spare_node, first.mesh, 1 + max(first.height, second.height)};
}

struct SeedClusters {
  Forest forest;
  const std::uint32_t* sorted_leaves;
  Cluster* clusters;

  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    clusters[index] = {sorted_leaves[index], forest.fragments + index, forest.mesh_of_node(index), 0};
  }
};

// What is left of each run of clusters stands at the run's place in `survivors`, until it is packed.
struct Round {
  Forest forest;
  Cluster* clusters;
  Cluster* survivors;
  std::uint32_t* survivor_counts;
  std::uint32_t count;
  std::uint32_t run_length;
};

struct MergeNearest : Round {
  static constexpr std::uint32_t longest_run = 1024;

  // How far a cluster looks to each side. Further gains nothing that reinsertion would not.
  static constexpr std::uint32_t radius = 6;

  // Clusters stay in their slots, and `order` lists those that are left.
  struct Scratch {
    struct Slot {
      Box box;
      std::uint32_t group;  // its mesh, or none while it is too high to merge
    } slots[longest_run];
    std::uint32_t nodes[longest_run];
    std::uint16_t orders[2][longest_run];
    std::uint16_t nearest[longest_run];
    std::uint8_t heights[longest_run];
  };

  std::uint32_t max_iterations;
  std::uint32_t target_count;

  template <typename Workgroup>
  WARPATH_FUNCTION void operator()(Workgroup& workgroup, std::uint32_t run, Scratch& scratch) const {
    const std::uint32_t first = run * run_length;
    const std::uint32_t length = min(run_length, count - first);
    const auto cluster_in = [&](std::uint32_t slot) {
      return Cluster{scratch.nodes[slot], clusters[first + slot].spare_node, clusters[first + slot].mesh,
                     scratch.heights[slot]};
    };
    std::uint16_t* order = scratch.orders[0];
    std::uint16_t* next_order = scratch.orders[1];
    workgroup.each(length, [&](std::uint32_t i) {
      const Cluster cluster = clusters[first + i];
      scratch.slots[i] = {forest.nodes[cluster.node].box, cluster.mesh};
      scratch.nodes[i] = cluster.node;
      scratch.heights[i] = cluster.height;
      order[i] = i;
    });

    std::uint32_t left = length;
    std::uint32_t height_limit = 0;
    for (std::uint32_t iteration = 0; iteration < max_iterations && left > target_count; ++iteration) {
      // Pairing off what is left of any mesh must still be able to finish it within the limit on depth.
      const std::uint32_t merges_left = max(count - forest.mesh_count - (length - left), 1U);
      if (const std::uint32_t limit = max_mesh_depth - 1 - highest_bit(merges_left); limit != height_limit) {
        height_limit = limit;
        workgroup.each(left, [&](std::uint32_t i) {
          scratch.slots[order[i]].group = scratch.heights[order[i]] < limit ? clusters[first + order[i]].mesh : none;
        });
      }
      workgroup.each(left, [&](std::uint32_t i) { scratch.nearest[i] = nearest_to(i, left, order, scratch); });
      const auto is_mutual = [&](std::uint32_t i) { return scratch.nearest[scratch.nearest[i]] == i; };
      const auto keep = [&](std::uint32_t i) { return i <= scratch.nearest[i] || !is_mutual(i); };
      const std::uint32_t kept = workgroup.select(left, keep, [&](std::uint32_t i, std::uint32_t rank) {
        const std::uint32_t slot = next_order[rank] = order[i];
        if (i == scratch.nearest[i] || !is_mutual(i)) return;
        const std::uint32_t other = order[scratch.nearest[i]];
        scratch.slots[slot].box.grow(scratch.slots[other].box);
        const Cluster both = join(forest, cluster_in(slot), cluster_in(other), scratch.slots[slot].box);
        scratch.nodes[slot] = both.node;
        scratch.heights[slot] = both.height;
        if (both.height >= height_limit) scratch.slots[slot].group = none;
      });
      std::swap(order, next_order);
      if (kept == left) break;
      left = kept;
    }
    workgroup.each(left, [&](std::uint32_t i) {
      survivors[first + i] = cluster_in(order[i]);
      if (i == 0) survivor_counts[run] = left;
    });
  }

  // Itself if it may not merge. Ties go to the closer one, and then so that equal clusters pair off.
  WARPATH_FUNCTION std::uint32_t nearest_to(std::uint32_t i, std::uint32_t left, const std::uint16_t* order,
                                            const Scratch& scratch) const {
    const Scratch::Slot own = scratch.slots[order[i]];
    std::uint32_t nearest = i;
    float least = infinity;
    // With no branch, the GPU reads all neighbours at once.
    const auto consider = [&](std::uint32_t j) {
      const Scratch::Slot other = scratch.slots[order[j < left ? j : i]];
      const float area = merged(own.box, other.box).half_area();
      const bool is_nearer = (j < left) & (area < least) & (other.group == own.group);
      least = is_nearer ? area : least;
      nearest = is_nearer ? j : nearest;
    };
    const std::uint32_t step = i % 2 == 0 ? 1 : none;
#pragma unroll
    for (std::uint32_t distance = 1; distance <= radius; ++distance) {
      consider(i + step * distance);
      consider(i - step * distance);
    }
    return own.group == none ? i : nearest;
  }
};

// Merges neighbours in pairs whatever their boxes, when a round has merged too few. Each run is one cluster long.
struct PairOff : Round {
  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    const Cluster own = clusters[index];
    const std::uint32_t first =
        last_at_most(count, own.mesh, [&](std::uint32_t i) { return i == 0 ? 0 : clusters[i - 1].mesh + 1; });
    survivor_counts[index] = (index - first) % 2 == 0 ? 1 : 0;
    if (survivor_counts[index] == 0) return;
    survivors[index] = own;
    if (index + 1 == count || clusters[index + 1].mesh != own.mesh) return;
    const Cluster other = clusters[index + 1];
    survivors[index] = join(forest, own, other, merged(forest.nodes[own.node].box, forest.nodes[other.node].box));
  }
};

// `survivor_counts` must have been scanned.
struct PackSurvivors : Round {
  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    const std::uint32_t run = index / run_length;
    const std::uint32_t place = survivor_counts[run] + index % run_length;
    if (place < survivor_counts[run + 1]) clusters[place] = survivors[index];
  }
};

struct StoreRoots {
  Forest forest;
  const Cluster* clusters;

  WARPATH_FUNCTION void operator()(std::uint32_t mesh) const { forest.meshes[mesh].root = clusters[mesh].node; }
};

}  // namespace warpath::bvh::gpu
