// What the geometry and its tree take from a triangle's material. A material that changes these changes the geometry.
#pragma once

#include "bvh/build/tree.h"
#include "megakernel/scene/decal_rank.h"

namespace warpath {

struct TriangleFlags {
  bool emits;     // emitters have the lowest ids
  bool filtered;  // traversal asks the hit filter
  bool complex;   // the lean step cannot shade it

  // These decide what mark_overlaps() finds.
  int rank;
  bool culled, solid;
  bool plain;  // two copies of a face look and act as one

  static TriangleFlags of(const MaterialRecord& material) {
    const bool textured = material.base_color_texture != no_texture || material.normal_texture != no_texture ||
                          material.metallic_roughness_texture != no_texture;
    return {.emits = material.is(MaterialRecord::emits),
            .filtered = material.alpha_rank() > 0 || material.is(MaterialRecord::pane | MaterialRecord::null_surface),
            .complex = material.is_complex(),
            .rank = decal_rank(material),
            .culled = material.is(MaterialRecord::culled),
            .solid = material.is(MaterialRecord::solid) && !material.is(MaterialRecord::relative_ior),
            .plain = !textured && !material.is_complex() && material.alpha_rank() == 0 &&
                     !material.is(MaterialRecord::emits | MaterialRecord::culled | MaterialRecord::bounds_volumes |
                                  MaterialRecord::null_surface)};
  }

  bvh::SourceTriangle source_triangle(const Triangle& corners, std::uint32_t id) const {
    return {corners, id, filtered, complex};
  }

  bool operator==(const TriangleFlags&) const = default;
};

}  // namespace warpath
