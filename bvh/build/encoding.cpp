#include "bvh/build/encoding.h"

#include <algorithm>

namespace warpath::bvh {
namespace {

constexpr double bias = Node4::quantum_bias;
constexpr double margin = Node4::quantum_margin;
constexpr std::uint32_t last_plane = 255;

// Far enough above the denormals that a quantum times an inverse direction keeps its precision.
constexpr double least_quantum = 0x1p-80;

float round_down(double value) {
  const auto nearest = static_cast<float>(value);
  return nearest > value ? std::nextafter(nearest, -infinity) : nearest;
}

std::uint32_t byte_of(std::uint32_t word, int slot) { return (word >> (8 * slot)) & 0xFFU; }

struct QuantisedAxis {
  float origin, quantum;
  std::uint32_t lower = 0, upper = 0;
};

// The origin is rounded first, away from the boxes, and the quantum follows from where it fell. Rounding the quantum
// down moves the last plane by at most 1/128 of a step, for which a third margin is set aside.
QuantisedAxis quantise(std::span<const Child> children, const Box& all, int axis) {
  const double lowest = all.lower[axis];
  const double wanted = std::max((all.upper[axis] - lowest) / (last_plane - 3 * margin), least_quantum);
  QuantisedAxis result{};
  result.origin = round_down(std::min(lowest - (bias + margin) * wanted, std::nextafter(lowest, -HUGE_VAL)));
  result.quantum = round_down((lowest - result.origin) / (bias + margin));

  const auto steps = [&](double plane) { return (plane - result.origin) / result.quantum - bias; };
  const auto to_byte = [](double plane) {
    return static_cast<std::uint32_t>(std::clamp<double>(plane, 0, last_plane));
  };
  for (std::size_t slot = 0; slot < Node4::width; ++slot) {
    const bool used = slot < children.size();
    const std::uint32_t lower = used ? to_byte(std::floor(steps(children[slot].box.lower[axis]) - margin)) : last_plane;
    const std::uint32_t upper = used ? to_byte(std::ceil(steps(children[slot].box.upper[axis]) + margin)) : 0;
    result.lower |= lower << (8 * slot);
    result.upper |= upper << (8 * slot);
  }
  return result;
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
  Box all;
  for (const Child& child : children) all.grow(child.box);
  const QuantisedAxis x = quantise(children, all, 0);
  const QuantisedAxis y = quantise(children, all, 1);
  const QuantisedAxis z = quantise(children, all, 2);
  node.origin = {x.origin, y.origin, z.origin};
  node.quantum = {x.quantum, y.quantum, z.quantum};
  node.lower_x = x.lower;
  node.upper_x = x.upper;
  node.lower_y = y.lower;
  node.upper_y = y.upper;
  node.lower_z = z.lower;
  node.upper_z = z.upper;

  node.children = children[0].reference;
  node.offsets = 0;
  for (std::size_t slot = 0; slot < Node4::width; ++slot) {
    node.offsets |= (children[std::min(slot, children.size() - 1)].reference - node.children) << (8 * slot);
  }
}

Child decode(const Node2& node, int slot) {
  if (slot == 0) return {{{node.x.x, node.y.x, node.z.x}, {node.x.y, node.y.y, node.z.y}}, node.first};
  return {{{node.x.z, node.y.z, node.z.z}, {node.x.w, node.y.w, node.z.w}}, node.second};
}

Child decode(const Node4& node, int slot) {
  const auto corner = [&](std::uint32_t x, std::uint32_t y, std::uint32_t z, double shift) {
    const auto plane = [&](std::uint32_t word, int axis) {
      return static_cast<float>(node.origin[axis] + (bias + byte_of(word, slot) + shift) * node.quantum[axis]);
    };
    return Vec3{plane(x, 0), plane(y, 1), plane(z, 2)};
  };
  const Reference reference = node.children + byte_of(node.offsets, slot);
  if (byte_of(node.lower_x, slot) > byte_of(node.upper_x, slot)) return {{}, reference};
  return {{corner(node.lower_x, node.lower_y, node.lower_z, margin),
           corner(node.upper_x, node.upper_y, node.upper_z, -margin)},
          reference};
}

}  // namespace warpath::bvh
