// Building the top levels of many worlds at once. Each stage runs once for each index.
//
// A world's instances are sorted along a Morton curve, and then joined by fours. So every world's tree has the same
// shape, and a level of all of them is one launch.
#pragma once

#include <array>

#include "bvh/build/gpu/atomics.h"
#include "host/backend/motion/refit_stages.h"

namespace warpath {

// Row-major. The last row is not read.
using PoseMatrix = std::array<float, 16>;

// As placement_of(), to the bit. A matrix that cannot be inverted hides its instance.
WARPATH_FUNCTION Placement placement_of_pose(const PoseMatrix& pose, const std::array<double, 3>& origin) {
  const auto at = [&](std::size_t row, std::size_t column) { return double{pose[4 * (row % 3) + column % 3]}; };
  const auto cofactor = [&](std::size_t row, std::size_t column) {
    return at(row + 1, column + 1) * at(row + 2, column + 2) - at(row + 2, column + 1) * at(row + 1, column + 2);
  };
  const double scale = 1 / (at(0, 0) * cofactor(0, 0) + at(1, 0) * cofactor(1, 0) + at(2, 0) * cofactor(2, 0));
  const auto vector = [](const auto& value) {
    return Vec3{static_cast<float>(value(0)), static_cast<float>(value(1)), static_cast<float>(value(2))};
  };
  const auto row = [&](std::size_t i) { return vector([&](std::size_t j) { return at(i, j); }); };
  const auto inverse_row = [&](std::size_t i) { return vector([&](std::size_t j) { return cofactor(j, i) * scale; }); };
  const Placement placement{{inverse_row(0), inverse_row(1), inverse_row(2)},
                            vector([&](std::size_t i) { return pose[4 * i + 3] - origin[i]; }),
                            {row(0), row(1), row(2)}};
  const auto size = [](const Matrix3& matrix) { return dot(abs(matrix) * splat(1), splat(1)); };
  const float inverse_size = size(placement.to_object);
  const bool can_invert = inverse_size < bvh::max_coordinate && inverse_size * size(placement.to_world) < 1e8F;
  return can_invert ? placement : hidden_placement();
}

// For each pose.
struct CheckPoses {
  const PoseMatrix* poses;
  const Vec3* extents;  // of each posed instance's mesh
  std::uint32_t posed_instances;
  std::array<double, 3> origin;
  std::uint32_t* fault;  // becomes the complement of the first index of a pose that is out of range

  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    const PoseMatrix& pose = poses[index];
    const Vec3 extent = max(extents[index % posed_instances], splat(1e-12F));
    for (std::size_t row = 0; row < 3; ++row) {
      const float reach = dot(abs(Vec3{pose[4 * row], pose[4 * row + 1], pose[4 * row + 2]}), extent) +
                          static_cast<float>(fabs(pose[4 * row + 3] - origin[row]));
      if (!(reach < hidden_distance)) bvh::gpu::fetch_max(*fault, ~index);
    }
  }
};

// An instance whose mesh has triangles.
struct WorldInstance {
  static constexpr std::uint32_t not_posed = 0xFFFFFFFFU;

  Placement placement;     // if it is not posed
  std::uint32_t instance;  // in a world's placements
  std::uint32_t pose;      // among a world's poses
  bvh::Reference root;
  std::uint32_t first_box, boxes;  // that cover its mesh
};

// The arrays hold one world after another.
struct WorldArrays {
  const WorldInstance* instances;
  std::uint32_t count;  // of those
  std::uint32_t posed_instances, placements_per_world;
  bvh::Row* rows;
  std::uint32_t first_row, rows_per_world;
};

// For each instance of each world.
struct PlaceInstances : WorldArrays {
  const PoseMatrix* poses;
  const Box* mesh_boxes;
  std::array<double, 3> origin;
  bvh::PlacementRecord* placements;
  Box* boxes;

  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    const std::uint32_t world = index / count;
    const WorldInstance own = instances[index % count];
    const Placement placement = own.pose == WorldInstance::not_posed
                                    ? own.placement
                                    : placement_of_pose(poses[world * posed_instances + own.pose], origin);
    placements[world * placements_per_world + own.instance] = {placement};
    boxes[index] =
        is_hidden(placement) ? Box{} : bvh::instance_bounds({mesh_boxes + own.first_box, own.boxes}, placement);
  }
};

// For each world: the box around its instances' centres.
struct BoundWorlds : WorldArrays {
  const Box* boxes;
  Box* bounds;

  WARPATH_FUNCTION void operator()(std::uint32_t world) const {
    Box all;
    for (std::uint32_t i = world * count; i < (world + 1) * count; ++i) {
      if (!boxes[i].empty()) all.grow(boxes[i].center());
    }
    bounds[world] = all;
  }
};

// For each instance of each world. The keys sort by world first, and hidden instances last.
struct ComputeSortKeys : WorldArrays {
  const Box* boxes;
  const Box* bounds;
  std::uint64_t* keys;
  std::uint32_t* values;

  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    constexpr int bits = 10;
    std::uint32_t code = 0xFFFFFFFFU;
    if (!boxes[index].empty()) {
      const Box all = bounds[index / count];
      const Vec3 cell =
          (boxes[index].center() - all.lower) * (((1 << bits) - 1) / max(max_component(all.extent()), 1e-30F));
      code = 0;
      for (int bit = 0; bit < 3 * bits; ++bit)
        code |= (static_cast<std::uint32_t>(cell[bit % 3]) >> (bit / 3) & 1U) << bit;
    }
    keys[index] = std::uint64_t{index / count} << 32 | code;
    values[index] = index;
  }
};

// For each instance of each world, in the sorted order. The leaves are a world's first rows.
struct WriteInstanceLeaves : WorldArrays {
  const std::uint32_t* order;
  const Box* boxes;
  Box* sorted_boxes;

  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    const WorldInstance& own = instances[order[index] % count];
    rows[first_row + index / count * rows_per_world + index % count] = {own.instance, own.root, 0, 0};
    sorted_boxes[index] = boxes[order[index]];
  }
};

// The leaves, or the nodes of one level.
struct WorldLevel {
  std::uint32_t first_row;  // within a world's rows
  std::uint32_t count;
  bool is_leaves;

  WARPATH_FUNCTION std::uint32_t rows_each() const { return is_leaves ? 1 : bvh::rows_of<bvh::Node4>; }

  WARPATH_FUNCTION bvh::Reference reference(std::uint32_t world_row, std::uint32_t index) const {
    const std::uint32_t row = world_row + first_row + index * rows_each();
    return is_leaves ? bvh::leaf_at(row) : bvh::node_at(row);
  }

  WARPATH_FUNCTION WorldLevel above() const {
    return {first_row + count * rows_each(), (count + bvh::Node4::width - 1) / bvh::Node4::width, false};
  }
};

// For each node above `below`, in each world.
struct WriteWorldLevel : WorldArrays {
  WorldLevel below;
  const Box* child_boxes;
  Box* boxes;

  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    constexpr std::uint32_t width = bvh::Node4::width;
    const WorldLevel level = below.above();
    const std::uint32_t world = index / level.count;
    const std::uint32_t world_row = first_row + world * rows_per_world;
    const std::uint32_t first = index % level.count * width;
    const std::uint32_t used = min(width, below.count - first);
    bvh::Child children[width]{};
    for (std::uint32_t i = 0; i < used; ++i)
      children[i] = {child_boxes[world * below.count + first + i], below.reference(world_row, first + i)};
    boxes[index] = write_node(rows, level.reference(world_row, index % level.count), children, used);
  }
};

}  // namespace warpath
