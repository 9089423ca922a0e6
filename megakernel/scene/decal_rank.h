// The order of surfaces that lie in one plane.
#pragma once

#include "megakernel/scene/material_records.h"

namespace warpath {

// A higher rank lies on top. A blend with no texture and an alpha of 1 is a decal on an opaque wall, and a wall to
// other blends.
WARPATH_FUNCTION int decal_rank(const MaterialRecord& material) {
  const bool is_full = material.alpha >= 1 && material.base_color_texture == no_texture;
  return is_full ? min(material.alpha_rank(), 1) : material.alpha_rank();
}

}  // namespace warpath
