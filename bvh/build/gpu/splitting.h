// The stages from triangles to leaves with Morton codes. Triangles whose boxes are far larger than they need be are
// split first, at the planes of the Morton grid, where the tree will divide space anyway.
//
// Karras and Aila, "Fast Parallel Construction of High-Quality Bounding Volume Hierarchies" (2013).
#pragma once

#include "bvh/build/gpu/forest.h"

namespace warpath::bvh::gpu {

WARPATH_FUNCTION std::uint32_t in_integer_order(float value) {
  const auto bits = bits_as<std::uint32_t>(value);
  return bits >> 31 != 0 ? ~bits : bits | 1U << 31;
}

WARPATH_FUNCTION float from_integer_order(std::uint32_t word) {
  return bits_as<float>(word >> 31 != 0 ? word ^ 1U << 31 : ~word);
}

// A workgroup gathers the triangles of its first mesh by itself, so that a large mesh gets few atomic operations.
struct BoundMeshes {
  static constexpr std::uint32_t lanes = 256;
  static constexpr std::uint32_t per_workgroup = 16 * lanes;

  struct Scratch {
    Box boxes[lanes];
  };

  Forest forest;

  template <typename Workgroup>
  WARPATH_FUNCTION void operator()(Workgroup& workgroup, std::uint32_t index, Scratch& scratch) const {
    const std::uint32_t first = index * per_workgroup;
    const std::uint32_t end = min(first + per_workgroup, forest.triangles);
    Mesh& mesh = forest.meshes[forest.mesh_of_triangle(first)];
    const std::uint32_t mesh_end = mesh.first_triangle + mesh.triangles;
    workgroup.each(lanes, [&](std::uint32_t lane) {
      Box sum;
      for (std::uint32_t i = first + lane; i < end; i += lanes) {
        const Box box = bounds(forest.source[i].corners);
        i < mesh_end ? sum.grow(box) : add(forest.meshes[forest.mesh_of_triangle(i)], box);
      }
      scratch.boxes[lane] = sum;
    });
    for (std::uint32_t half = lanes / 2; half > 0; half /= 2) {
      workgroup.each(half, [&](std::uint32_t lane) { scratch.boxes[lane].grow(scratch.boxes[lane + half]); });
    }
    workgroup.each(1, [&](std::uint32_t) { add(mesh, scratch.boxes[0]); });
  }

  static WARPATH_FUNCTION void add(Mesh& mesh, const Box& box) {
    for (int axis = 0; axis < 3; ++axis) {
      fetch_max(mesh.extremes[axis], in_integer_order(-box.lower[axis]));
      fetch_max(mesh.extremes[3 + axis], in_integer_order(box.upper[axis]));
    }
  }
};

struct ComputeMortonGrids {
  Forest forest;

  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    Mesh& mesh = forest.meshes[index];
    const auto corner = [&](const std::uint32_t* words) {
      return Vec3{from_integer_order(words[0]), from_integer_order(words[1]), from_integer_order(words[2])};
    };
    mesh.origin = -corner(mesh.extremes);
    mesh.cells_per_unit = grid_cells / max(max_component(corner(mesh.extremes + 3) - mesh.origin), 0x1p-100F);
  }
};

WARPATH_FUNCTION std::uint32_t cell_of(float place) {
  return static_cast<std::uint32_t>(clamp(place, 0.0F, grid_cells - 1));
}

// The coarsest of the grid's planes that pass through a box.
struct GridPlane {
  int rank = -1;  // its bit in a Morton code; -1 if there is none
  float position = 0;

  WARPATH_FUNCTION int axis() const { return 2 - rank % 3; }

  WARPATH_FUNCTION GridPlane(const Mesh& mesh, const Box& box) {
    for (int axis = 0; axis < 3; ++axis) {
      // A plane that only touches the box must not count, though rounding may have put it just inside.
      const float margin = (box.upper[axis] - box.lower[axis]) * (1.0F / 64);
      const std::uint32_t low = cell_of((box.lower[axis] + margin - mesh.origin[axis]) * mesh.cells_per_unit);
      const std::uint32_t high = cell_of((box.upper[axis] - margin - mesh.origin[axis]) * mesh.cells_per_unit);
      if (high <= low) continue;
      const std::uint32_t bit = highest_bit(low ^ high);
      const int its_rank = static_cast<int>(3 * bit) + 2 - axis;
      const float place = mesh.origin[axis] + static_cast<float>(high >> bit << bit) / mesh.cells_per_unit;
      if (its_rank < rank || place <= box.lower[axis] || place >= box.upper[axis]) continue;
      rank = its_rank;
      position = place;
    }
  }
};

// A triangle's split priority: the cube root of the area that splitting could save, times the spacing of its plane.
// Lengths count in those of a mesh's typical triangle, so that meshes compare.
struct ComputeSplitPriorities {
  Forest forest;
  float* priorities;

  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    const Mesh& mesh = forest.meshes[forest.mesh_of_triangle(index)];
    const auto& [a, b, c] = forest.source[index].corners;
    const Box box = bounds({a, b, c});
    const float per_cell = sqrtf(static_cast<float>(mesh.triangles)) / grid_cells;
    const float scale = mesh.cells_per_unit * per_cell;
    const Vec3 ideal = abs(cross((b - a) * scale, (c - a) * scale));
    const float waste = 2 * Box{{}, box.extent() * scale}.half_area() - (ideal.x + ideal.y + ideal.z);
    const int rank = GridPlane(mesh, box).rank;
    const float spacing = rank < 0 ? 0 : static_cast<float>(1U << rank / 3) * per_cell;
    const float product = waste * spacing;
    // A third of the logarithm, from the bits: it is close enough, and the same on every device.
    priorities[index] = product > 0 ? bits_as<float>(bits_as<std::uint32_t>(product) / 3 + 0x2A555555U) : 0;
  }
};

// It depends on a priority's bin alone, so that the bins' counts give the exact total.
WARPATH_FUNCTION std::uint32_t splits_for(std::uint32_t bin, float splits_per_priority) {
  constexpr float max_splits = 4095;
  return static_cast<std::uint32_t>(min(Histogram::lower_edge(bin) * splits_per_priority, max_splits));
}

struct CountPieces {
  const float* priorities;
  float splits_per_priority;
  std::uint32_t* pieces;

  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    pieces[index] = 1 + splits_for(Histogram::bin_of(priorities[index]), splits_per_priority);
  }
};

WARPATH_FUNCTION std::uint64_t spread_by_three(std::uint64_t bits) {
  bits = (bits | bits << 32) & 0x1F00000000FFFFULL;
  bits = (bits | bits << 16) & 0x1F0000FF0000FFULL;
  bits = (bits | bits << 8) & 0x100F00F00F00F00FULL;
  bits = (bits | bits << 4) & 0x10C30C30C30C30C3ULL;
  return (bits | bits << 2) & 0x1249249249249249ULL;
}

// One thread for each fragment makes only the splits that lead to it, so a much-split triangle slows no thread down.
struct SplitTriangles {
  Forest forest;
  const std::uint32_t* first_pieces;  // of each triangle, and then the total
  int mesh_bits;                      // that lead each key; at least one
  std::uint64_t* keys;
  std::uint32_t* leaves;

  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    const std::uint32_t triangle =
        last_at_most(forest.triangles, index, [&](std::uint32_t i) { return first_pieces[i]; });
    const std::uint32_t mesh_index = forest.mesh_of_triangle(triangle);
    Mesh& mesh = forest.meshes[mesh_index];
    const std::uint32_t piece = index - first_pieces[triangle];
    if (triangle == mesh.first_triangle && piece == 0) mesh.first_fragment = index;

    const Triangle corners = forest.source[triangle].corners;
    const Box box = cut(mesh, corners, piece, first_pieces[triangle + 1] - first_pieces[triangle]);
    forest.nodes[index] = {padded(box, corners), triangle, none};

    const Vec3 place = (box.center() - mesh.origin) * mesh.cells_per_unit;
    const std::uint64_t code = spread_by_three(cell_of(place.x)) << 2 | spread_by_three(cell_of(place.y)) << 1 |
                               spread_by_three(cell_of(place.z));
    keys[index] = std::uint64_t{mesh_index} << (64 - mesh_bits) | code >> (mesh_bits - 1);
    leaves[index] = index;
  }

  static WARPATH_FUNCTION Box cut(const Mesh& mesh, const Triangle& corners, std::uint32_t piece,
                                  std::uint32_t pieces) {
    Box box = bounds(corners);
    while (pieces > 1) {
      const GridPlane plane(mesh, box);
      if (plane.rank < 0) break;  // the pieces left are all the same, and collapsing makes them one again
      Box sides[2];
      if (plane.axis() == 0) clip_across<0>(corners, box, {&plane.position, 1}, sides);
      if (plane.axis() == 1) clip_across<1>(corners, box, {&plane.position, 1}, sides);
      if (plane.axis() == 2) clip_across<2>(corners, box, {&plane.position, 1}, sides);
      const float length = max_component(sides[0].extent());
      const float share = saturate(length / (length + max_component(sides[1].extent())));
      const std::uint32_t lower =
          clamp(static_cast<std::uint32_t>(rintf(share * static_cast<float>(pieces))), 1U, pieces - 1);
      const bool is_lower = piece < lower;
      box = is_lower ? sides[0] : sides[1];
      piece -= is_lower ? 0 : lower;
      pieces = is_lower ? lower : pieces - lower;
    }
    return box;
  }
};

}  // namespace warpath::bvh::gpu
