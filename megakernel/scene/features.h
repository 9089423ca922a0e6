// The features that a scene needs of a kernel. A kernel needs as many registers as its most demanding branch, so it
// leaves out the branches of the features that it lacks. Nothing else changes: every kernel that can render a scene
// gives the same bits.
#pragma once

#include <cstdint>

#include "bvh/math/function.h"

namespace warpath {

using Features = std::uint32_t;

namespace feature {

inline constexpr Features emitters = 1U << 0;  // emissive and unlit surfaces
inline constexpr Features sky_map = 1U << 1;
inline constexpr Features glossy = 1U << 2;  // any material that is not Lambertian
inline constexpr Features transmission = 1U << 3;
inline constexpr Features textures = 1U << 4;
inline constexpr Features alpha = 1U << 5;
inline constexpr Features extras = 1U << 6;    // vertex colours and second UV sets
inline constexpr Features coatings = 1U << 7;  // clearcoat, sheen, anisotropy, and textures of the extensions
inline constexpr Features absorption = 1U << 8;
inline constexpr Features instances = 1U << 9;
inline constexpr Features layers = 1U << 10;  // albedo, normal and the other layers of the film

inline constexpr Features matte = 0;
inline constexpr Features opaque = emitters | sky_map | glossy | textures | alpha;
inline constexpr Features standard = opaque | transmission;
inline constexpr Features general = standard | extras | coatings | absorption | instances | layers;

}  // namespace feature

// A kernel's compile-time parameters. Device code takes one of these as its template parameter `Kernel`.
template <Features features, typename MathPolicy, typename NodeType, bool stack_in_shared_memory = false>
struct KernelTraits {
  using Math = MathPolicy;
  using Node = NodeType;
  static constexpr bool shared_stack = stack_in_shared_memory;

  using WithLocalStack = KernelTraits<features, Math, Node, false>;

  template <Features dropped>
  using Without = KernelTraits<features & ~dropped, Math, Node, shared_stack>;

  static WARPATH_FUNCTION constexpr bool has(Features wanted) { return (features & wanted) != 0; }
};

}  // namespace warpath
