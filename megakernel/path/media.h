// The solids that a path is in. Where solids overlap, the one of highest priority fills the space, and the boundaries
// of the others within it are false: Schmidt and Budge, "Simple Nested Dielectrics in Ray Traced Images" (2002).
#pragma once

#include "megakernel/scene/scene_view.h"

namespace warpath {

inline constexpr std::uint32_t no_medium = 0xFFFFFFFFU;

// Up to four materials with MaterialRecord::nests. A fifth displaces the one that was added first.
struct SolidSet {
  static constexpr std::uint32_t max_materials = 0xFFFF;

  std::uint64_t slots = 0;  // 16 bits each: a material's index plus one, or zero

  WARPATH_FUNCTION SolidSet without(std::uint32_t material) const {
    std::uint64_t kept = 0;
    for (int shift = 48; shift >= 0; shift -= 16) {
      const std::uint32_t slot = static_cast<std::uint32_t>(slots >> shift) & max_materials;
      if (slot != 0 && slot != material + 1) kept = kept << 16 | slot;
    }
    return {kept};
  }

  WARPATH_FUNCTION SolidSet with(std::uint32_t material) const {
    return {without(material).slots << 16 | (material + 1)};
  }
  WARPATH_FUNCTION bool contains(std::uint32_t material) const { return without(material).slots != slots; }

  // The material of highest priority, or no_medium.
  WARPATH_FUNCTION std::uint32_t filling(const MaterialRecord* materials) const {
    std::uint32_t best = no_medium;
    for (std::uint64_t rest = slots; rest != 0; rest >>= 16) {
      const std::uint32_t material = (static_cast<std::uint32_t>(rest) & max_materials) - 1;
      if (best == no_medium || materials[material].priority > materials[best].priority) best = material;
    }
    return best;
  }

  WARPATH_FUNCTION std::uint32_t absorber(const MaterialRecord* materials) const {
    const std::uint32_t material = filling(materials);
    return material != no_medium && materials[material].is(MaterialRecord::absorbs) ? material : no_medium;
  }
};

// Most paths keep the default.
struct Media {
  // Undoes for roulette what does not make a path less important: the radiance scale of refraction, and the lower
  // weight of a direction that a guide has preferred.
  float roulette_factor = 1;
  std::uint32_t absorber = no_medium;  // the absorbing material that the path is in
  SolidSet solids;

  WARPATH_FUNCTION bool is_default() const {
    return roulette_factor == 1 && absorber == no_medium && solids.slots == 0;
  }

  // For a material with MaterialRecord::nests.
  WARPATH_FUNCTION void set_inside(const MaterialRecord* materials, std::uint32_t material, bool inside) {
    solids = inside ? solids.with(material) : solids.without(material);
    absorber = solids.absorber(materials);
  }
};

template <typename Kernel>
WARPATH_FUNCTION bool nests(const SceneView& scene, const MaterialRecord& material) {
  return Kernel::has(feature::nested_solids) && material.is(MaterialRecord::nests) && !scene.version_1;
}

template <typename Kernel>
WARPATH_FUNCTION Vec3 transmittance(const SceneView& scene, std::uint32_t absorber, float distance) {
  using Math = typename Kernel::Math;
  const Vec3 depth = scene.materials[absorber].absorption * -distance;
  return {Math::exp2(depth.x), Math::exp2(depth.y), Math::exp2(depth.z)};
}

}  // namespace warpath
