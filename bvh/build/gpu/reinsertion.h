// The stages that move the largest subtrees to where they add the least area, many at once. Roots stay roots.
//
// Meister and Bittner, "Parallel Reinsertion for Bounding Volume Hierarchy Optimization" (2018).
#pragma once

#include "bvh/build/gpu/forest.h"

namespace warpath::bvh::gpu {

// A node's priority is its parent's area, in units of its mesh's typical triangle.
struct ComputeNodePriorities {
  Forest forest;
  float* priorities;

  WARPATH_FUNCTION void operator()(std::uint32_t node) const {
    priorities[node] = 0;
    if (forest.parents[node] == none) return;
    const Mesh& mesh = forest.meshes[forest.mesh_of_node(node)];
    const Vec3 extent = forest.nodes[forest.parents[node]].box.extent() * (mesh.cells_per_unit / grid_cells);
    priorities[node] = Box{{}, min(extent, splat(1))}.half_area() * static_cast<float>(mesh.triangles);
  }
};

struct FlagCandidates {
  const float* priorities;
  std::uint32_t first_bin;
  std::uint32_t* flags;

  WARPATH_FUNCTION void operator()(std::uint32_t node) const {
    flags[node] = Histogram::bin_of(priorities[node]) >= first_bin ? 1 : 0;
  }
};

// Makes `node` the sibling of `target`. Its parent moves with it.
struct Move {
  static constexpr int index_bits = 21;

  std::uint32_t node;
  std::uint32_t target;  // none if it stays
  std::uint32_t pivot;   // the lowest node that is above it and not below the target
  std::uint32_t grandparent;
  std::uint32_t lock;  // the leading bits of its gain, and then its index
};

struct ListCandidates {
  const std::uint32_t* ranks;
  Move* moves;

  WARPATH_FUNCTION void operator()(std::uint32_t node) const {
    if (ranks[node + 1] != ranks[node]) moves[ranks[node]].node = node;
  }
};

struct Pass {
  Forest forest;
  Move* moves;
  std::uint32_t* locks;    // the highest on each node; zero at first
  std::uint32_t* pending;  // for each inner node; zero before and after

  WARPATH_FUNCTION std::uint32_t other_child(std::uint32_t parent, std::uint32_t child) const {
    return forest.nodes[parent].left ^ forest.nodes[parent].right ^ child;
  }

  // The nodes whose links a move changes.
  template <typename Visit>
  WARPATH_FUNCTION void for_each_touched(const Move& move, const Visit& visit) const {
    const std::uint32_t parent = forest.parents[move.node];
    visit(move.node);
    visit(parent);
    visit(other_child(parent, move.node));
    visit(move.grandparent);
    visit(move.target);
    visit(forest.parents[move.target]);
  }
};

struct FindMoves : Pass {
  int max_steps;

  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    Move move{moves[index].node, none};
    const std::uint32_t parent = forest.parents[move.node];
    move.grandparent = parent == none ? none : forest.parents[parent];
    const float gain = move.grandparent == none ? 0 : search(move, parent);
    move.lock = Histogram::bin_of(gain) << Move::index_bits | index;
    moves[index] = move;
    if (move.target != none) for_each_touched(move, [&](std::uint32_t node) { fetch_max(locks[node], move.lock); });
  }

  // Climbs from the node, and at each ancestor searches the subtree on the other side. One loop does both, so that the
  // GPU's threads stay converged. Returns the area that the move saves.
  WARPATH_FUNCTION float search(Move& move, std::uint32_t parent) const {
    // `gain` is what taking the node out has saved, less what the ancestors of this place would grow by.
    struct SearchEntry {
      std::uint32_t node;
      float gain;
    };
    constexpr int max_pending = 24;
    SearchEntry entries[max_pending];
    int count = 0;

    const Box box = load(forest.nodes + move.node).box;
    const float area = box.half_area();
    const std::uint32_t sibling = other_child(parent, move.node);
    std::uint32_t pivot = parent;
    float saved = load(forest.nodes + parent).box.half_area();
    float best = saved * 0x1p-10F;  // less may be rounding
    Box shrunk;                     // the pivot's box without the node
    const auto consider = [&](std::uint32_t target, float gain) {
      if (gain <= best || target == sibling) return;
      best = gain;
      move.target = target;
      move.pivot = pivot;
    };
    SearchEntry place{sibling, saved};
    float pivot_area = 0;
    bool is_side = true;  // `place` is a child of the pivot
    for (int step = 0; step < max_steps; ++step) {
      const TreeNode node = load(forest.nodes + place.node);
      if (is_side) {
        shrunk.grow(node.box);
        if (pivot != parent) {
          if (forest.parents[pivot] != none) consider(pivot, saved - shrunk.half_area());
          saved += pivot_area - shrunk.half_area();
        }
      }
      const float beside = place.gain - merged(node.box, box).half_area();
      consider(place.node, beside);
      const float below = beside + node.box.half_area();
      is_side = false;
      if (!node.is_leaf() && below - area > best) {
        if (count < max_pending) entries[count++] = {node.right, below};
        place = {node.left, below};
        continue;
      }
      while (count > 0 && entries[count - 1].gain - area <= best) --count;
      if (count > 0) {
        place = entries[--count];
        continue;
      }
      const std::uint32_t above = forest.parents[pivot];
      if (above == none) break;
      const TreeNode ancestor = load(forest.nodes + above);
      place = {ancestor.left ^ ancestor.right ^ pivot, saved};
      pivot = above;
      pivot_area = ancestor.box.half_area();
      is_side = true;
    }
    return best;
  }
};

// A move wins if it holds the highest lock on every node that it touches. It also yields to a higher move of any
// subtree that contains its target. That breaks every cycle of such moves, which would disconnect the tree.
struct ResolveConflicts : Pass {
  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    const Move move = moves[index];
    if (move.target == none) return;
    bool wins = true;
    for_each_touched(move, [&](std::uint32_t node) { wins &= locks[node] == move.lock; });
    for (std::uint32_t node = move.target; wins && node != move.pivot; node = forest.parents[node]) {
      wins = locks[node] <= move.lock || moves[locks[node] % (1U << Move::index_bits)].node != node;
    }
    if (!wins) moves[index].target = none;
  }
};

struct ApplyMoves : Pass {
  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    const Move move = moves[index];
    if (move.target == none) return;
    const std::uint32_t parent = forest.parents[move.node];
    replace(parent, other_child(parent, move.node));
    replace(move.target, parent);
    forest.nodes[parent].left = move.node;
    forest.nodes[parent].right = move.target;
    forest.parents[move.target] = parent;
  }

  WARPATH_FUNCTION void replace(std::uint32_t old_node, std::uint32_t new_node) const {
    TreeNode& parent = forest.nodes[forest.parents[new_node] = forest.parents[old_node]];
    (parent.left == old_node ? parent.left : parent.right) = new_node;
  }
};

// Two threads for each move climb from its two ends. The first climb counts the threads that will reach each node, and
// in the second, the last of them refits its box and goes on.
template <bool writes_boxes>
struct Refit : Pass {
  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    const Move& move = moves[index / 2];
    if (move.target == none) return;
    for (std::uint32_t node = index % 2 == 0 ? move.grandparent : forest.parents[move.node]; node != none;
         node = forest.parents[node]) {
      std::uint32_t& count = pending[node - forest.fragments];
      if (writes_boxes ? fetch_add_acq_rel(count, none) != 1 : fetch_add(count, 1) != 0) return;
      if (!writes_boxes) continue;
      TreeNode& own = forest.nodes[node];
      own.box = merged(load_coherent(forest.nodes[own.left]).box, load_coherent(forest.nodes[own.right]).box);
    }
  }
};

}  // namespace warpath::bvh::gpu
