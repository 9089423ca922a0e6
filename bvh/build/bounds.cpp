#include "bvh/build/bounds.h"

#include <array>

namespace warpath::bvh {
namespace {

constexpr float transform_padding = 0x1p-18F;

}  // namespace

void clip_triangle(const Triangle& triangle, const Box& box, int axis, std::span<const float> planes,
                   std::span<Box> pieces) {
  constexpr std::array by_axis{clip_across<0>, clip_across<1>, clip_across<2>};
  by_axis[axis](triangle, box, planes, pieces);
}

std::vector<Box> covering_boxes(const BinaryTree& tree) {
  std::vector<BinaryNode> cut{tree.nodes[tree.root]};
  while (cut.size() < max_covering_boxes) {
    BinaryNode& largest = *std::ranges::max_element(
        cut, {}, [](const BinaryNode& node) { return node.is_leaf() ? -1 : node.box.half_area(); });
    if (largest.is_leaf()) break;
    const BinaryNode opened = largest;
    largest = tree.nodes[opened.left];
    cut.push_back(tree.nodes[opened.right]);
  }
  std::vector<Box> boxes(cut.size());
  std::ranges::transform(cut, boxes.begin(), &BinaryNode::box);
  return boxes;
}

Box instance_bounds(std::span<const Box> covering_boxes, const Placement& placement) {
  const Matrix3 stretch = abs(placement.to_world);
  Box object;
  Box turned;
  for (const Box& box : covering_boxes) {
    const Vec3 center = placement.to_world * box.center();
    const Vec3 radius = stretch * (box.extent() * 0.5F);
    object.grow(box);
    turned.grow({center - radius, center + radius});
  }
  // The rounding of to_object x point, seen from the world, grows with the matrix's condition.
  const Vec3 rounding = stretch * (abs(placement.to_object) * (stretch * reach(object)));
  return widened({turned.lower + placement.translation, turned.upper + placement.translation},
                 splat(transform_padding * max_component(rounding)));
}

}  // namespace warpath::bvh
