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

// Takes the finest quantum that spans the boxes from a rounded origin. The later axes' quanta must be set already.
float choose_grid(const Box& all, int axis, Node4& node) {
  const std::uint32_t later = node.quanta;
  const double wanted = std::max((double{all.upper[axis]} - all.lower[axis]) / last_plane, least_quantum);
  constexpr int lowest_bit = 31 - Node4::quantum_bits;
  for (auto field = bits_as<std::uint32_t>(static_cast<float>(wanted)) >> lowest_bit;; ++field) {
    node.quanta = later | field << (lowest_bit - Node4::quantum_bits * axis);
    const double quantum = node.quantum(axis);
    const float origin = round_down(
        std::min(all.lower[axis] - (bias + margin) * quantum, std::nextafter(double{all.lower[axis]}, -HUGE_VAL)));
    if ((all.upper[axis] - double{origin}) / quantum - bias + margin <= last_plane) return origin;
  }
}

Node4::Planes quantise(std::span<const Child> children, int axis, const Node4& node) {
  const auto steps = [&](double plane) { return (plane - node.origin[axis]) / node.quantum(axis) - bias; };
  const auto to_byte = [](double plane) {
    return static_cast<std::uint32_t>(std::clamp<double>(plane, 0, last_plane));
  };
  const auto planes = [&](std::size_t slot) {
    if (slot >= children.size()) return last_plane;
    const Box& box = children[slot].box;
    return to_byte(std::floor(steps(box.lower[axis]) - margin)) | to_byte(std::ceil(steps(box.upper[axis]) + margin))
                                                                      << 8;
  };
  return {planes(0) | planes(1) << 16, planes(2) | planes(3) << 16};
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
  node.quanta = 0;
  node.origin.z = choose_grid(all, 2, node);
  node.origin.y = choose_grid(all, 1, node);
  node.origin.x = choose_grid(all, 0, node);
  node.x = quantise(children, 0, node);
  node.y = quantise(children, 1, node);
  node.z = quantise(children, 2, node);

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
  const auto byte = [&](const Node4::Planes& planes, int side) {
    return byte_of(slot < 2 ? planes.first_pair : planes.second_pair, slot % 2 * 2 + side);
  };
  const auto corner = [&](int side, double shift) {
    const auto plane = [&](const Node4::Planes& planes, int axis) {
      return static_cast<float>(node.origin[axis] + (bias + byte(planes, side) + shift) * node.quantum(axis));
    };
    return Vec3{plane(node.x, 0), plane(node.y, 1), plane(node.z, 2)};
  };
  const Reference reference = node.children + byte_of(node.offsets, slot);
  if (byte(node.x, 0) > byte(node.x, 1)) return {{}, reference};
  return {{corner(0, margin), corner(1, -margin)}, reference};
}

}  // namespace warpath::bvh
