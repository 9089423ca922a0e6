// Covers: single-sided cards that are turned towards a surface close beneath them. Their authors mean them to vanish
// from behind, so like an outline hull they must not shade what the camera sees through them.
#pragma once

#include "host/compile/compiled_scene.h"

namespace warpath {

// The materials of the covers, which may repeat. Cards are in primitives of at most 16 parallel triangles, and are
// close if the gap is under a quarter of their size. A card and its surface must be in one group of
// grouped_instances(). Scenes that would take over 2^24 tests of a ray and a triangle have none. `points` are the
// positions of the point, spot and area lights.
std::vector<std::uint32_t> find_covers(const CompiledGeometry& geometry, std::span<const MaterialRecord> materials,
                                       std::span<const Double3> points);

}  // namespace warpath
