#include "bvh/build/octants.h"

#include "bvh/layout/nodes.h"

namespace warpath::bvh {

Collapse::Children by_octant(const BinaryTree& tree, const Collapse::Children& children) {
  constexpr int slots = Node8::width;
  Box all;
  for (const std::uint32_t child : children) all.grow(tree.nodes[child].box);

  // Missing children gain nothing anywhere.
  std::array<std::array<float, slots>, slots> gains{};
  for (std::size_t child = 0; child < children.size(); ++child) {
    const Vec3 offset = tree.nodes[children[child]].box.center() - all.center();
    for (int slot = 0; slot < slots; ++slot) {
      const auto side = [&](int bit) { return (slot & bit) != 0 ? 1.0F : -1.0F; };
      gains[child][slot] = dot(offset, {side(1), side(2), side(4)});
    }
  }

  // For each set of slots, the best way to fill it with the first children.
  struct Assignment {
    float gain;
    int last_slot;
  };
  std::array<Assignment, 1U << slots> best{};
  for (std::uint32_t set = 1; set < best.size(); ++set) {
    const auto& last_gains = gains[std::popcount(set) - 1];
    Assignment assignment{-infinity, std::countr_zero(set)};
    for (std::uint32_t rest = set; rest != 0; rest &= rest - 1) {
      const int slot = std::countr_zero(rest);
      const float gain = best[set ^ 1U << slot].gain + last_gains[slot];
      if (gain > assignment.gain) assignment = {gain, slot};
    }
    best[set] = assignment;
  }

  Collapse::Children assigned(slots, no_index);
  for (std::uint32_t set = best.size() - 1; set != 0; set ^= 1U << best[set].last_slot) {
    const std::size_t child = std::popcount(set) - 1;
    if (child < children.size()) assigned[best[set].last_slot] = children[child];
  }
  return assigned;
}

}  // namespace warpath::bvh
