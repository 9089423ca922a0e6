#include "bvh/build/bounds.h"

#include <array>

namespace warpath::bvh {
namespace {

constexpr float extent_padding = 0x1p-19F;
constexpr float coordinate_padding = 0x1p-22F;
constexpr float transform_padding = 0x1p-18F;

constexpr std::size_t outline_boxes = 16;

Vec3 reach(const Box& box) { return max(abs(box.lower), abs(box.upper)); }

// The least normal float keeps a box of zeros from being flat, and its planes from depending on the signs of zeros.
Box widened(const Box& box, Vec3 amount) {
  const Vec3 padding = madd(reach(box), coordinate_padding, amount + splat(std::numeric_limits<float>::min()));
  return {box.lower - padding, box.upper + padding};
}

template <int axis>
Vec3 with_coordinate(Vec3 point, float value) {
  (axis == 0 ? point.x : axis == 1 ? point.y : point.z) = value;
  return point;
}

// Where the line from `from` to the higher point `to` meets the plane, or the nearer end if it does not.
template <int axis>
Vec3 crossing(Vec3 from, Vec3 to, float plane) {
  return with_coordinate<axis>(mix(from, to, saturate((plane - from[axis]) / (to[axis] - from[axis]))), plane);
}

template <int axis>
void clip_across(const Triangle& triangle, const Box& box, std::span<const float> planes, std::span<Box> pieces) {
  auto [low, middle, high] = triangle;
  if (middle[axis] < low[axis]) std::swap(low, middle);
  if (high[axis] < middle[axis]) std::swap(middle, high);
  if (middle[axis] < low[axis]) std::swap(low, middle);

  const auto section = [&](float plane) {
    const Vec3 a = crossing<axis>(low, high, plane);
    const Vec3 b = plane < middle[axis] ? crossing<axis>(low, middle, plane) : crossing<axis>(middle, high, plane);
    return Box{min(a, b), max(a, b)};
  };
  // Clamping, unlike intersecting, cannot lose a thin piece to rounding.
  const auto into_box = [&](Vec3 point) { return min(max(point, box.lower), box.upper); };

  // The box too is right only to within rounding, and if the triangle is nearly parallel to the planes, much of it may
  // lie in that last ulp.
  const Box outer = padded(box, triangle);
  Box start = section(outer.lower[axis]);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Box end = section(i < planes.size() ? planes[i] : outer.upper[axis]);
    Box piece = merged(start, end);
    if (start.lower[axis] <= middle[axis] && middle[axis] <= end.lower[axis]) piece.grow(middle);
    if (end.lower[axis] >= high[axis]) piece.grow(high);
    pieces[i] = {into_box(piece.lower), into_box(piece.upper)};
    start = end;
  }
}

}  // namespace

Box bounds(const Triangle& triangle) {
  return {min(min(triangle.a, triangle.b), triangle.c), max(max(triangle.a, triangle.b), triangle.c)};
}

void clip_triangle(const Triangle& triangle, const Box& box, int axis, std::span<const float> planes,
                   std::span<Box> pieces) {
  constexpr std::array by_axis{clip_across<0>, clip_across<1>, clip_across<2>};
  by_axis[axis](triangle, box, planes, pieces);
}

Box padded(const Box& box, const Triangle& triangle) {
  return widened(box, splat(extent_padding * max_component(bounds(triangle).extent())));
}

std::vector<Box> outline(const BinaryTree& tree) {
  std::vector<BinaryNode> cut{tree.nodes[tree.root]};
  while (cut.size() < outline_boxes) {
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

Box instance_bounds(std::span<const Box> outline, const Placement& placement) {
  const Matrix3 stretch = abs(placement.to_world);
  Box object;
  Box turned;
  for (const Box& box : outline) {
    const Vec3 center = placement.to_world * box.center();
    const Vec3 radius = stretch * (box.extent() * 0.5F);
    object.grow(box);
    turned.grow({center - radius, center + radius});
  }
  // The rounding of to_object x point, seen from the world, grows with the matrix's condition.
  const Vec3 sway = stretch * (abs(placement.to_object) * (stretch * reach(object)));
  return widened({turned.lower + placement.translation, turned.upper + placement.translation},
                 splat(transform_padding * max_component(sway)));
}

}  // namespace warpath::bvh
