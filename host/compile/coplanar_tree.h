// Finding the triangles that lie in a given triangle's plane and overlap it.
#pragma once

#include <functional>
#include <vector>

#include "host/compile/wide_triangle.h"

namespace warpath {

struct PlacedTriangle {
  Triangle corners;
  std::uint32_t id;
  int rank;  // these two are the caller's to use
  std::size_t group = 0;
};

// A balanced tree. The children of node n are 2n and 2n + 1, and each has half of its triangles.
class CoplanarTree {
 public:
  explicit CoplanarTree(std::vector<PlacedTriangle> triangles);

  // Stops as soon as `test` returns true.
  bool any_overlapping(const Triangle& triangle, const std::function<bool(const PlacedTriangle&)>& test) const;

 private:
  struct Node {
    Box box;
    std::array<Box, 3> corners;  // of the triangles' first, second and third corners, which bound a fan tightly
  };
  struct Query;

  void build(std::size_t node, std::size_t first, std::size_t end);
  bool search(std::size_t node, std::size_t first, std::size_t end, const Query& query) const;

  std::vector<PlacedTriangle> triangles_;
  std::vector<Node> nodes_;
};

}  // namespace warpath
