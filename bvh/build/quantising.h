// Rounding the boxes of a node's children outwards to its grid, on the CPU or the GPU.
#pragma once

#include <algorithm>
#include <span>

#include "bvh/layout/nodes.h"
#include "bvh/math/geometry.h"

namespace warpath::bvh {

struct Child {
  Box box;
  Reference reference;
  int records = 0;  // of a leaf, where the layout counts them
};

namespace quantising {

inline constexpr double bias = Grid::quantum_bias;
inline constexpr double margin = Grid::quantum_margin;
inline constexpr std::uint32_t last_plane = 255;

// Far enough above the denormals that a quantum times an inverse direction keeps its precision.
inline constexpr double min_quantum = 0x1p-80;

WARPATH_FUNCTION float round_down(double value) {
  const auto nearest = static_cast<float>(value);
  return nearest > value ? nextafterf(nearest, -infinity) : nearest;
}

// Takes the finest quantum that spans the boxes from a rounded origin. The later axes' quanta must be set already.
WARPATH_FUNCTION float choose_grid(const Box& all, int axis, Grid& grid) {
  const std::uint32_t later = grid.quanta;
  const double wanted = fmax((double{all.upper[axis]} - all.lower[axis]) / last_plane, min_quantum);
  constexpr int lowest_bit = 31 - Grid::quantum_bits;
  for (auto field = bits_as<std::uint32_t>(static_cast<float>(wanted)) >> lowest_bit;; ++field) {
    grid.quanta = later | field << (lowest_bit - Grid::quantum_bits * axis);
    const double quantum = grid.quantum(axis);
    const float origin =
        round_down(fmin(all.lower[axis] - (bias + margin) * quantum, nextafter(double{all.lower[axis]}, -HUGE_VAL)));
    if ((all.upper[axis] - double{origin}) / quantum - bias + margin <= last_plane) return origin;
  }
}

template <int width>
WARPATH_FUNCTION void quantise(std::span<const Child> children, int axis, const Grid& grid, Planes<width>& planes) {
  const auto steps = [&](double plane) { return (plane - grid.origin[axis]) / grid.quantum(axis) - bias; };
  const auto to_byte = [](double plane) {
    return static_cast<std::uint32_t>(fmin(fmax(plane, 0.0), double{last_plane}));
  };
  const auto bytes = [&](std::size_t slot) -> std::uint32_t {
    if (slot >= children.size() || children[slot].box.empty()) return last_plane;
    const Box& box = children[slot].box;
    const std::uint32_t upper = to_byte(ceil(steps(box.upper[axis]) + margin));
    return to_byte(floor(steps(box.lower[axis]) - margin)) | upper << 8;
  };
  for (std::size_t pair = 0; pair < width / 2; ++pair) planes.pairs[pair] = bytes(2 * pair) | bytes(2 * pair + 1) << 16;
}

template <typename Node>
WARPATH_FUNCTION void encode_boxes(std::span<const Child> children, Node& node) {
  Box all;
  for (const Child& child : children) all.grow(child.box);
  node.quanta = 0;
  node.origin.z = choose_grid(all, 2, node);
  node.origin.y = choose_grid(all, 1, node);
  node.origin.x = choose_grid(all, 0, node);
  quantise(children, 0, node, node.x);
  quantise(children, 1, node, node.y);
  quantise(children, 2, node, node.z);
}

}  // namespace quantising

// There are at least two children, which lie together in the rows in this order.
WARPATH_FUNCTION void encode(std::span<const Child> children, Node4& node) {
  quantising::encode_boxes(children, node);
  node.children = children[0].reference;
  node.offsets = 0;
  for (std::size_t slot = 0; slot < Node4::width; ++slot) {
    node.offsets |= (children[std::min(slot, children.size() - 1)].reference - node.children) << (8 * slot);
  }
}

}  // namespace warpath::bvh
