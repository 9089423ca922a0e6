// Decals: triangles with alpha that lie in the plane of a more opaque triangle, their wall, and overlap it.
#pragma once

#include <optional>

#include "host/compile/compiled_scene.h"

namespace warpath {

struct Decals {
  // Past these counts, masks are not searched for, and then neither are blends; and instances are not taken for walls.
  static constexpr std::uint64_t max_searched = 1U << 18;
  static constexpr std::uint64_t max_instanced_walls = 1U << 24;

  std::vector<std::uint32_t> coplanar;   // the ids of the decals and of their walls
  std::vector<std::uint32_t> on_opaque;  // the decals whose wall is not glass
  float longest_edge = 0;
};

// A decal and its wall must be in one group of grouped_instances().
Decals find_decals(const CompiledGeometry& geometry, std::span<const MaterialRecord> materials);

// If the scene is past one of the limits.
std::optional<std::string> decal_warning(const CompiledGeometry& geometry, std::span<const MaterialRecord> materials);

}  // namespace warpath
