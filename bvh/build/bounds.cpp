#include "bvh/build/bounds.h"

#include <array>

namespace warpath::bvh {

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

}  // namespace warpath::bvh
