#include "bvh/build/encoding.h"

#include <algorithm>

namespace warpath::bvh {
namespace {

constexpr double bias = Grid::quantum_bias;
constexpr double margin = Grid::quantum_margin;
constexpr std::uint32_t last_plane = 255;

// Far enough above the denormals that a quantum times an inverse direction keeps its precision.
constexpr double least_quantum = 0x1p-80;

float round_down(double value) {
  const auto nearest = static_cast<float>(value);
  return nearest > value ? std::nextafter(nearest, -infinity) : nearest;
}

std::uint32_t byte_of(std::uint32_t word, int slot) { return (word >> (8 * slot)) & 0xFFU; }

// Takes the finest quantum that spans the boxes from a rounded origin. The later axes' quanta must be set already.
float choose_grid(const Box& all, int axis, Grid& grid) {
  const std::uint32_t later = grid.quanta;
  const double wanted = std::max((double{all.upper[axis]} - all.lower[axis]) / last_plane, least_quantum);
  constexpr int lowest_bit = 31 - Grid::quantum_bits;
  for (auto field = bits_as<std::uint32_t>(static_cast<float>(wanted)) >> lowest_bit;; ++field) {
    grid.quanta = later | field << (lowest_bit - Grid::quantum_bits * axis);
    const double quantum = grid.quantum(axis);
    const float origin = round_down(
        std::min(all.lower[axis] - (bias + margin) * quantum, std::nextafter(double{all.lower[axis]}, -HUGE_VAL)));
    if ((all.upper[axis] - double{origin}) / quantum - bias + margin <= last_plane) return origin;
  }
}

template <int width>
void quantise(std::span<const Child> children, int axis, const Grid& grid, Planes<width>& planes) {
  const auto steps = [&](double plane) { return (plane - grid.origin[axis]) / grid.quantum(axis) - bias; };
  const auto to_byte = [](double plane) {
    return static_cast<std::uint32_t>(std::clamp<double>(plane, 0, last_plane));
  };
  const auto bytes = [&](std::size_t slot) {
    if (slot >= children.size() || children[slot].box.empty()) return last_plane;
    const Box& box = children[slot].box;
    const std::uint32_t upper = to_byte(std::ceil(steps(box.upper[axis]) + margin));
    return to_byte(std::floor(steps(box.lower[axis]) - margin)) | upper << 8;
  };
  for (std::size_t pair = 0; pair < width / 2; ++pair) planes.pairs[pair] = bytes(2 * pair) | bytes(2 * pair + 1) << 16;
}

template <typename Node>
void encode_boxes(std::span<const Child> children, Node& node) {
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

template <typename Node>
Box decode_box(const Node& node, int slot) {
  const auto byte = [&](const auto& planes, int side) { return byte_of(planes.pairs[slot / 2], slot % 2 * 2 + side); };
  const auto corner = [&](int side, double shift) {
    const auto plane = [&](const auto& planes, int axis) {
      return static_cast<float>(node.origin[axis] + (bias + byte(planes, side) + shift) * node.quantum(axis));
    };
    return Vec3{plane(node.x, 0), plane(node.y, 1), plane(node.z, 2)};
  };
  if (byte(node.x, 0) > byte(node.x, 1)) return {};
  return {corner(0, margin), corner(1, -margin)};
}

}  // namespace

void encode(std::span<const Child> children, Node2& node) {
  const Box& first = children[0].box;
  const Box& second = children[1].box;
  const auto planes = [&](int axis) {
    return Vec4{first.lower[axis], first.upper[axis], second.lower[axis], second.upper[axis]};
  };
  node.x = planes(0);
  node.y = planes(1);
  node.z = planes(2);
  node.first = children[0].reference;
  node.second = children[1].reference;
}

void encode(std::span<const Child> children, Node4& node) {
  encode_boxes(children, node);
  node.children = children[0].reference;
  node.offsets = 0;
  for (std::size_t slot = 0; slot < Node4::width; ++slot) {
    node.offsets |= (children[std::min(slot, children.size() - 1)].reference - node.children) << (8 * slot);
  }
}

void encode(std::span<const Child> children, Node8& node) {
  encode_boxes(children, node);
  node.inner_hits = node.inner_slots = node.records = 0;
  Reference first = no_reference;
  for (int slot = 0; slot < Node8::width; ++slot) {
    const Child& child = children[slot];
    if (child.box.empty()) continue;
    first = min(first, child.reference);
    if (is_node(child.reference)) {
      node.inner_hits |= Node8::inner_hit(slot);
      node.inner_slots |= Node8::inner_slot(slot);
    } else {
      node.records |= Node8::record_bits(slot, child.records);
    }
  }
  node.children = node_at(first / 2 + rows_of<Node8> * count_bits(node.inner_slots));
}

Child decode(const Node2& node, int slot) {
  if (slot == 0) return {{{node.x.x, node.y.x, node.z.x}, {node.x.y, node.y.y, node.z.y}}, node.first};
  return {{{node.x.z, node.y.z, node.z.z}, {node.x.w, node.y.w, node.z.w}}, node.second};
}

Child decode(const Node4& node, int slot) {
  return {decode_box(node, slot), node.children + byte_of(node.offsets, slot)};
}

Child decode(const Node8& node, int slot, std::uint32_t rows_per_record) {
  if (const std::uint32_t bit = Node8::inner_slot(slot); (node.inner_slots & bit) != 0) {
    return {decode_box(node, slot),
            node.children - node_at(rows_of<Node8> * count_bits(node.inner_slots & ~(bit - 1)))};
  }
  const auto records_in = [&](int other) {
    return count_bits(node.records & Node8::record_hit_bits & Node8::record_bits(other, Node8::max_leaf_size));
  };
  if (records_in(slot) == 0) return {{}, no_reference};
  std::uint32_t earlier = 0;
  for (int other = 0; other < slot; ++other) earlier += records_in(other);
  return {decode_box(node, slot), node.children + leaf_at(earlier * rows_per_record), records_in(slot)};
}

}  // namespace warpath::bvh
