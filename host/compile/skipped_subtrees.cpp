#include "host/compile/skipped_subtrees.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <ranges>

#include <boost/container/static_vector.hpp>
#include <tbb/parallel_for.h>
#include <tbb/parallel_for_each.h>

#include "bvh/build/triangle_boxes.h"
#include "megakernel/shade/surface.h"

namespace warpath {
namespace {

using bvh::Reference;
using Children = boost::container::static_vector<Reference, bvh::Node4::width>;
using Ancestors = boost::container::static_vector<Reference, bvh::max_mesh_depth + 1>;

// The relative error of one rounding.
constexpr double epsilon = 0x1p-24;

// Each side of a triangle may test this many others, plus a share by area of that many more for each triangle: rays
// leave large triangles most often.
constexpr double base_tests = 12;
constexpr double tests_by_area = 24;
constexpr double max_subtree_tests = 4096;

double dot_in_double(const std::array<double, 3>& a, Vec3 b) { return a[0] * b.x + a[1] * b.y + a[2] * b.z; }

// As surface_at() computes it, so that both use the same plane even for a sliver.
Vec3 scaled_normal_of(const Triangle& triangle) {
  return accurate_cross(triangle.b - triangle.a, triangle.c - triangle.a);
}

double length_of(Vec3 v) { return std::sqrt(dot_in_double({v.x, v.y, v.z}, v)); }

// The half-space in which all rays from one side of a triangle start, and into which they point.
class RayOrigins {
 public:
  RayOrigins(const Triangle& triangle, bool front) {
    const Vec3 scaled = scaled_normal_of(triangle);
    const double scale = (front ? 1 : -1) / length_of(scaled);
    normal_ = {scaled.x * scale, scaled.y * scale, scaled.z * scale};
    const std::array<double, 3> weights{std::abs(normal_[0]), std::abs(normal_[1]), std::abs(normal_[2])};
    const auto& [a, b, c] = triangle;
    const double lowest = std::min({height(a), height(b), height(c)});
    const double highest = std::max({height(a), height(b), height(c)});

    // Two lower bounds on dot(abs(normal), abs(position)). The position and the origin are each rounded once at that
    // magnitude, and the offset from corner a three times at the magnitude of the edges.
    const Box box = bvh::bounds(triangle);
    const Vec3 nearest = max(max(box.lower, -box.upper), splat(0));
    const double magnitude = std::max({dot_in_double(weights, nearest), lowest, -highest});
    const Vec3 edges = max(abs(b - a), abs(c - a));
    const double clearance = (position_clearance - 2 * epsilon) * magnitude + edge_clearance * max_component(edges);
    lowest_origin_ = lowest + 0.99 * clearance - 3 * epsilon * dot_in_double(weights, edges);

    // Along each axis, the triangle test moves a hit by at most nine roundings (of the translation, the shear, the edge
    // functions and their sum) of the corners' weighted mean distance from it, which is at most half the extent.
    error_per_extent_ = 4.5 * epsilon * (weights[0] + weights[1] + weights[2]);
  }

  bool cannot_hit(const Triangle& other) const {
    const double top = std::max({height(other.a), height(other.b), height(other.c)});
    return top + error_per_extent_ * max_component(bvh::bounds(other).extent()) < lowest_origin_;
  }

 private:
  double height(Vec3 point) const { return dot_in_double(normal_, point); }

  std::array<double, 3> normal_{};
  double lowest_origin_ = 0;
  double error_per_extent_ = 0;
};

class Search {
 public:
  explicit Search(const bvh::View& tree) : tree_(tree) {}

  Children children(Reference reference) const {
    const auto node = tree_.node<bvh::Node4>(reference);
    Children found;
    for (int slot = 0; slot < bvh::Node4::width; ++slot) {
      const Reference child = node.children + (node.offsets >> 8 * slot & 0xFFU);
      if (std::ranges::find(found, child) == found.end()) found.push_back(child);
    }
    return found;
  }

  // Calls `test(reference, corners)` on the triangles of a subtree, until it returns false.
  template <typename Test>
  bool all_triangles(Reference subtree, const Test& test) const {
    if (bvh::is_node(subtree)) {
      return std::ranges::all_of(children(subtree), [&](Reference child) { return all_triangles(child, test); });
    }
    for (Reference reference = subtree;; reference += bvh::node_at(bvh::rows_of<bvh::TriangleRecord>)) {
      const auto record = tree_.leaf<bvh::TriangleRecord>(reference);
      if (!test(reference, record.corners())) return false;
      if ((record.tag() & bvh::tag_last_in_leaf) != 0) return true;
    }
  }

  // `ancestors` runs from a child of the mesh's root down to the triangle's leaf.
  Reference highest_behind(const RayOrigins& origins, const Ancestors& ancestors, int tests) const {
    const auto is_behind = [&](Reference, const Triangle& other) { return tests-- > 0 && origins.cannot_hit(other); };
    Reference highest = bvh::no_reference;
    for (const Reference ancestor : std::views::reverse(ancestors)) {
      for (const Reference part : bvh::is_node(ancestor) ? children(ancestor) : Children{ancestor}) {
        if (part != highest && !all_triangles(part, is_behind)) return highest;
      }
      highest = ancestor;
    }
    return highest;
  }

  // Calls `visit(ancestors)` for each leaf below `node`, in parallel.
  template <typename Visit>
  void for_each_leaf(Reference node, const Ancestors& above, const Visit& visit) const {
    constexpr std::size_t parallel_levels = 4;
    const auto descend = [&](Reference child) {
      Ancestors ancestors = above;
      ancestors.push_back(child);
      bvh::is_node(child) ? for_each_leaf(child, ancestors, visit) : visit(ancestors);
    };
    const Children below = children(node);
    if (above.size() < parallel_levels) return tbb::parallel_for_each(below.begin(), below.end(), descend);
    std::ranges::for_each(below, descend);
  }

  // The root of instance 0's mesh, below a subtree of the top level; no_reference if it is not there.
  Reference first_instance(Reference subtree) const {
    if (!bvh::is_node(subtree)) {
      const auto record = tree_.leaf<bvh::InstanceRecord>(subtree);
      return record.instance == 0 ? record.root : bvh::no_reference;
    }
    for (const Reference child : children(subtree)) {
      if (const Reference root = first_instance(child); root != bvh::no_reference) return root;
    }
    return bvh::no_reference;
  }

 private:
  bvh::View tree_;
};

}  // namespace

void find_skipped_subtrees(bvh::Tree& tree) {
  if (tree.layout != bvh::Layout::bvh4 || tree.root == bvh::no_reference) return;
  const Search search(tree.view());
  const Reference root = tree.placements.empty() ? tree.root : search.first_instance(tree.root);
  if (!bvh::is_node(root)) return;

  std::vector<Reference> records;
  double total_area = 0;
  search.all_triangles(root, [&](Reference reference, const Triangle& corners) {
    records.push_back(reference);
    total_area += length_of(scaled_normal_of(corners));
    return true;
  });
  const double tests_per_area = tests_by_area * static_cast<double>(records.size()) / total_area;

  // The results are stored afterwards, since the search reads the records' tags. They are indexed by row, front first.
  std::vector<Reference> behind(tree.rows.size(), bvh::no_reference);
  search.for_each_leaf(root, {}, [&](const Ancestors& ancestors) {
    search.all_triangles(ancestors.back(), [&](Reference reference, const Triangle& corners) {
      const double tests =
          std::min(max_subtree_tests, base_tests + tests_per_area * length_of(scaled_normal_of(corners)));
      for (const bool front : {true, false}) {
        behind[reference / 2 + (front ? 0 : 1)] =
            search.highest_behind({corners, front}, ancestors, static_cast<int>(tests));
      }
      return true;
    });
  });
  tbb::parallel_for(std::size_t{0}, records.size(), [&](std::size_t i) {
    const std::uint32_t row = records[i] / 2;
    const auto old = tree.view().leaf<bvh::TriangleRecord>(records[i]);
    const auto record = bvh::TriangleRecord::of(old.corners(), old.tag(), behind[row], behind[row + 1]);
    std::memcpy(static_cast<void*>(&tree.rows[row]), &record, sizeof record);
  });
}

}  // namespace warpath
