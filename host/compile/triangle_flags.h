// What the geometry and its tree take from a triangle's material. A material that changes these changes the geometry.
#pragma once

#include "bvh/build/tree.h"
#include "megakernel/scene/material_records.h"

namespace warpath {

struct TriangleFlags {
  bool emits;     // emitters have the lowest ids
  bool filtered;  // traversal asks the alpha test
  bool complex;   // the lean step cannot shade it

  static TriangleFlags of(const MaterialRecord& material) {
    return {material.is(MaterialRecord::emits), material.is(MaterialRecord::alpha_mask | MaterialRecord::alpha_blend),
            material.is_complex()};
  }

  bvh::SourceTriangle source_triangle(const Triangle& corners, std::uint32_t id) const {
    return {corners, id, filtered, complex};
  }

  bool operator==(const TriangleFlags&) const = default;
};

}  // namespace warpath
