// Splitting triangles that dwarf the rest of the scene, such as a floor that reaches the horizon.
//
// The rounding error of a hit, and so the offset of the rays that leave it, is proportional to its triangle's size. So
// such triangles are refined towards the scene's detail, until no edge is much longer than its distance from there.
#pragma once

#include <optional>

#include "host/compile/compiled_scene.h"

namespace warpath {

// In the compiled scene's space.
struct Refinement {
  Double3 focus;
  double shortest_split;  // edges up to this length stay whole

  // Indices in Scene::instances. Only flattened triangles can be split, so these must be flattened too.
  std::vector<std::size_t> huge_instances;

  // Nothing unless a triangle of mesh 0, or of a static instance of a small mesh, is over 2^15 times as long as the
  // typical small one.
  static std::optional<Refinement> needed_by(const CompiledGeometry& geometry);

  // Nothing if no triangle is split. Whether an edge is split depends on its two ends alone, so no cracks open.
  // Otherwise, the empty `sources` gets the index in `primitive` of each new triangle.
  std::optional<Primitive> apply(const Primitive& primitive, const Transform& to_world,
                                 std::vector<std::uint32_t>& sources) const;
};

}  // namespace warpath
