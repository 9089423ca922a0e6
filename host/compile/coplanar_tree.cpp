#include "host/compile/coplanar_tree.h"

#include <tbb/parallel_invoke.h>

#include "bvh/build/triangle_boxes.h"

namespace warpath {
namespace {

// Half of coincidence_gap(), relative to the largest coordinate.
constexpr float plane_tolerance = 0x1p-19F;
constexpr std::size_t leaf_size = 4;

bool overlap_in_one_plane(const WideTriangle& first, const WideTriangle& second) {
  const double margin = plane_tolerance * std::max(first.magnitude(), second.magnitude());
  const bool first_is_larger = length(first.scaled_normal()) > length(second.scaled_normal());
  const WideTriangle& larger = first_is_larger ? first : second;
  const Double3 normal = unit(larger.scaled_normal());
  for (const Double3& corner : first_is_larger ? second : first) {
    if (std::abs(dot(corner - larger[0], normal)) > margin) return false;
  }
  for (std::size_t edge = 0; edge < 6; ++edge) {
    const Double3 axis = unit(cross(normal, (edge < 3 ? first : second).edge(edge % 3)));
    const auto span = [&](const WideTriangle& t) {
      return std::minmax({dot(t[0], axis), dot(t[1], axis), dot(t[2], axis)});
    };
    if (std::min(span(first).second, span(second).second) - std::max(span(first).first, span(second).first) <= margin)
      return false;
  }
  return true;
}

float magnitude(const Box& box) { return max_component(max(abs(box.lower), abs(box.upper))); }

Vec3 corner_sum(const PlacedTriangle& triangle) { return triangle.corners.a + triangle.corners.b + triangle.corners.c; }

// The same triangle, starting at its sharpest corner: in a fan, the hub.
Triangle from_sharpest_corner(const Triangle& t) {
  const auto base = [](const Triangle& turned) { return dot(turned.c - turned.b, turned.c - turned.b); };
  return std::ranges::min({t, Triangle{t.b, t.c, t.a}, Triangle{t.c, t.a, t.b}}, {}, base);
}

}  // namespace

struct CoplanarTree::Query {
  WideTriangle triangle;
  Box box;
  Double3 normal;
  std::array<Double3, 3> inward;  // from each edge, in the plane
  double margin;
  const std::function<bool(const PlacedTriangle&)>* test;

  // How far `other` reaches along a direction, beyond a corner of the triangle.
  double reach(const Box& other, const Double3& direction, std::size_t corner) const {
    const Vec3 farthest{direction[0] > 0 ? other.upper.x : other.lower.x,
                        direction[1] > 0 ? other.upper.y : other.lower.y,
                        direction[2] > 0 ? other.upper.z : other.lower.z};
    return dot(widen(farthest) - triangle[corner], direction);
  }

  bool may_meet(const Node& node) const {
    if (!intersect(box, node.box) || reach(node.box, normal, 0) < -4 * margin ||
        reach(node.box, normal * -1, 0) < -4 * margin)
      return false;
    for (std::size_t edge = 0; edge < 3; ++edge) {
      const auto is_outside = [&](const Box& corners) { return reach(corners, inward[edge], edge) <= margin / 2; };
      if (std::ranges::all_of(node.corners, is_outside)) return false;
    }
    return true;
  }
};

CoplanarTree::CoplanarTree(std::vector<PlacedTriangle> triangles)
    : triangles_(std::move(triangles)), nodes_(triangles_.size() + 2) {
  for (PlacedTriangle& triangle : triangles_) triangle.corners = from_sharpest_corner(triangle.corners);
  build(1, 0, triangles_.size());
}

bool CoplanarTree::any_overlapping(const Triangle& triangle,
                                   const std::function<bool(const PlacedTriangle&)>& test) const {
  const float margin = plane_tolerance * magnitude(bvh::bounds(triangle));
  const Box box = widened_by(bvh::bounds(triangle), 4 * margin);
  if (!intersect(box, nodes_[1].box)) return false;
  const WideTriangle wide = widen(triangle);
  const Double3 normal = unit(wide.scaled_normal());
  const auto inward = [&](std::size_t edge) { return unit(cross(normal, wide.edge(edge))); };
  return search(1, 0, triangles_.size(), {wide, box, normal, {inward(0), inward(1), inward(2)}, margin, &test});
}

void CoplanarTree::build(std::size_t node, std::size_t first, std::size_t end) {
  Node own;
  Box centers;
  for (std::size_t i = first; i < end; ++i) {
    const Triangle& corners = triangles_[i].corners;
    const auto point = [](Vec3 position) { return Box{position, position}; };
    own.corners[0].grow(point(corners.a));
    own.corners[1].grow(point(corners.b));
    own.corners[2].grow(point(corners.c));
    centers.grow(point(corner_sum(triangles_[i])));
  }
  for (const Box& corners : own.corners) own.box.grow(corners);
  own.box = widened_by(own.box, plane_tolerance * magnitude(own.box));
  nodes_[node] = own;
  if (end - first <= leaf_size) return;
  const std::size_t middle = (first + end) / 2;
  const Vec3 extent = centers.extent();
  const int axis = extent.x == max_component(extent) ? 0 : extent.y >= extent.z ? 1 : 2;
  const auto start = triangles_.begin();
  std::ranges::nth_element(start + first, start + middle, start + end, {},
                           [&](const PlacedTriangle& triangle) { return corner_sum(triangle)[axis]; });
  tbb::parallel_invoke([&] { build(2 * node, first, middle); }, [&] { build(2 * node + 1, middle, end); });
}

bool CoplanarTree::search(std::size_t node, std::size_t first, std::size_t end, const Query& query) const {
  if (!query.may_meet(nodes_[node])) return false;
  if (end - first > leaf_size) {
    const std::size_t middle = (first + end) / 2;
    return search(2 * node, first, middle, query) || search(2 * node + 1, middle, end, query);
  }
  for (std::size_t i = first; i < end; ++i) {
    if (overlap_in_one_plane(query.triangle, widen(triangles_[i].corners)) && (*query.test)(triangles_[i])) return true;
  }
  return false;
}

}  // namespace warpath
