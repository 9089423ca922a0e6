// The binary trees of all of a scene's meshes, which are built together so that a small mesh costs no launch.
//
// A stage is a function object that the executor calls for each index of a range, in any order or at once. A stage with
// a `Scratch` is instead called by a workgroup of threads that share one, with these operations, each ending in a
// barrier:
//
//   workgroup.each(count, visit)        visit(i) for each i below count
//   workgroup.select(count, keep, put)  put(i, rank) for each i that keep(i) accepts; returns how many
#pragma once

#include "bvh/build/gpu/atomics.h"
#include "bvh/build/rules.h"
#include "bvh/build/triangle_boxes.h"

namespace warpath::bvh::gpu {

inline constexpr std::uint32_t none = 0xFFFFFFFFU;

struct alignas(16) TreeNode {
  Box box;
  std::uint32_t left;   // in a leaf, the triangle
  std::uint32_t right;  // in a leaf, none

  WARPATH_FUNCTION bool is_leaf() const { return right == none; }
};
static_assert(sizeof(TreeNode) == 32);

// A mesh that has triangles. Its grid is a cube of 2^grid_bits cells a side.
struct Mesh {
  std::uint32_t first_triangle;
  std::uint32_t triangles;
  std::uint32_t first_fragment;
  std::uint32_t root;
  Vec3 origin;
  float cells_per_unit;
  std::uint32_t extremes[6];  // of -x, -y, -z, x, y and z, as integers in the same order
};

inline constexpr int grid_bits = 21;
inline constexpr float grid_cells = 1U << grid_bits;

// The last index below `count` whose value is at most `wanted`. The values ascend, and the first one qualifies.
template <typename Value>
WARPATH_FUNCTION std::uint32_t last_at_most(std::uint32_t count, std::uint32_t wanted, const Value& value) {
  std::uint32_t first = 0;
  while (count > 1) {
    const std::uint32_t half = count / 2;
    if (value(first + half) <= wanted) first += half;
    count -= half;
  }
  return first;
}

// A fragment is a triangle or a piece of one. The nodes below `fragments` are their leaves, mesh by mesh. As many inner
// nodes follow, also mesh by mesh, and the first of each mesh is not used.
struct Forest {
  const SourceTriangle* source;
  Mesh* meshes;
  TreeNode* nodes;
  std::uint32_t* parents;  // none for a root
  std::uint32_t triangles;
  std::uint32_t mesh_count;
  std::uint32_t fragments;

  WARPATH_FUNCTION std::uint32_t mesh_of_triangle(std::uint32_t triangle) const {
    return last_at_most(mesh_count, triangle, [&](std::uint32_t i) { return meshes[i].first_triangle; });
  }

  WARPATH_FUNCTION std::uint32_t mesh_of_node(std::uint32_t node) const {
    return last_at_most(mesh_count, node < fragments ? node : node - fragments,
                        [&](std::uint32_t i) { return meshes[i].first_fragment; });
  }
};

// A histogram of non-negative floats, with eight bins for each power of two.
struct Histogram {
  static constexpr std::uint32_t bins = 2048;
  static constexpr std::uint32_t per_workgroup = 8192;
  static constexpr int shift = 20;

  static WARPATH_FUNCTION std::uint32_t bin_of(float value) {
    return bits_as<std::uint32_t>(value) >> shift & (bins - 1);
  }
  static WARPATH_FUNCTION float lower_edge(std::uint32_t bin) { return bits_as<float>(bin << shift); }

  struct Scratch {
    std::uint32_t counts[bins];
  };

  const float* values;
  std::uint32_t count;
  std::uint32_t* counts;  // zero at first

  template <typename Workgroup>
  WARPATH_FUNCTION void operator()(Workgroup& workgroup, std::uint32_t index, Scratch& scratch) const {
    const std::uint32_t first = index * per_workgroup;
    workgroup.each(bins, [&](std::uint32_t bin) { scratch.counts[bin] = 0; });
    workgroup.each(min(per_workgroup, count - first), [&](std::uint32_t i) {
      if (const std::uint32_t bin = bin_of(values[first + i]); bin != 0) fetch_add(scratch.counts[bin], 1);
    });
    workgroup.each(bins, [&](std::uint32_t bin) {
      if (scratch.counts[bin] != 0) fetch_add(counts[bin], scratch.counts[bin]);
    });
  }
};

}  // namespace warpath::bvh::gpu
