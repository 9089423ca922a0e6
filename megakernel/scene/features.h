// The features that a scene needs of a kernel. A kernel needs as many registers as its most demanding branch, so it
// leaves out the branches of the features that it lacks. Nothing else changes: every kernel that can render a scene
// gives the same bits.
#pragma once

#include <cstdint>

#include "bvh/math/function.h"

namespace warpath {

using Features = std::uint64_t;

namespace feature {

// Each bit says that some part of the scene has the feature, or that the launch uses it.
inline constexpr Features lambert = 1U << 0;
inline constexpr Features glossy = 1U << 1;  // any material that is not Lambertian
inline constexpr Features emitters = 1U << 2;
inline constexpr Features unlit = 1U << 3;
inline constexpr Features transmission = 1U << 4;  // comes with one or both of the next two
inline constexpr Features thin_glass = 1U << 5;
inline constexpr Features solid_glass = 1U << 6;
inline constexpr Features absorption = 1U << 7;
inline constexpr Features coatings = 1U << 8;  // clearcoat, sheen, anisotropy, and the textures of glTF's extensions
inline constexpr Features alpha = 1U << 9;     // a mask or a blend
inline constexpr Features alpha_blend = 1U << 10;

inline constexpr Features textures = 1U << 11;  // any at all
inline constexpr Features normal_maps = 1U << 12;
inline constexpr Features roughness_maps = 1U << 13;
inline constexpr Features emission_maps = 1U << 14;
inline constexpr Features texture_transforms = 1U << 15;  // also textures on the second UV set

inline constexpr Features vertex_normals = 1U << 16;
inline constexpr Features extras = 1U << 17;  // vertex colours and second UV sets
inline constexpr Features instances = 1U << 18;

inline constexpr Features punctual_lights = 1U << 19;  // points and spots
inline constexpr Features directional_lights = 1U << 20;
inline constexpr Features sky_map = 1U << 21;

inline constexpr Features layers = 1U << 22;  // albedo, normal and the other layers of the film
inline constexpr Features if_if = 1U << 23;   // the if-if traversal loop

inline constexpr Features culling = 1U << 24;        // back faces that the camera does not see
inline constexpr Features clipping = 1U << 25;       // the camera's near and far planes
inline constexpr Features doubled_faces = 1U << 26;  // triangles that exist only from their front
inline constexpr Features overlays = 1U << 27;       // coplanar decals and outline hulls
inline constexpr Features panes = 1U << 28;          // smooth thin glass, which shadow rays pass
inline constexpr Features nested_solids = 1U << 29;
inline constexpr Features spectral = 1U << 30;      // iridescence and dispersion
inline constexpr Features translucency = 1U << 31;  // diffuse transmission; comes with `transmission`

inline constexpr Features distortion = Features{1} << 32;    // of the camera's lens
inline constexpr Features sized_lights = Features{1} << 33;  // area lights, and suns with an angle
inline constexpr Features guiding = Features{1} << 34;
inline constexpr Features ablations = Features{1} << 35;  // white noise, or one kind of sample without MIS
inline constexpr Features volumes = Features{1} << 36;    // participating media
inline constexpr Features voxel_grids = Features{1} << 37;
inline constexpr Features shadow_segments = Features{1} << 38;  // as Volumes::has_segments
inline constexpr Features edge_tint = Features{1} << 39;
inline constexpr Features sphere_lights = Features{1} << 40;  // comes with `sized_lights`
inline constexpr Features compositing = Features{1}
                                        << 41;  // a shadow catcher, or transparent glass; comes with `layers`

inline constexpr Features motion_blur = Features{1} << 42;       // a camera, geometry or lights move during the shutter
inline constexpr Features deformation_blur = Features{1} << 43;  // vertices do; comes with `motion_blur`
inline constexpr Features variants = Features{1} << 44;          // see SceneMotion::variants

// The presets, for which kernels are precompiled. Each includes the one before it, but for `guided`.
inline constexpr Features matte = lambert | vertex_normals | punctual_lights | directional_lights | culling;
inline constexpr Features opaque = matte | glossy | emitters | unlit | alpha | alpha_blend | textures | normal_maps |
                                   roughness_maps | emission_maps | texture_transforms | sky_map | doubled_faces;
inline constexpr Features standard = opaque | transmission | thin_glass | solid_glass;
inline constexpr Features standard_aov = standard | layers;
inline constexpr Features one_level = standard_aov | absorption | coatings | extras;
inline constexpr Features guided = one_level | guiding;
inline constexpr Features two_level = one_level | instances | if_if;
inline constexpr Features general =
    two_level | clipping | overlays | panes | nested_solids | spectral | translucency | distortion | sized_lights;
inline constexpr Features everything = general | guiding | ablations | volumes | voxel_grids | shadow_segments |
                                       edge_tint | sphere_lights | compositing | motion_blur | deformation_blur |
                                       variants;

// Whether a kernel with the first features can render a scene with the second.
constexpr bool serves(Features kernel, Features scene) { return (scene & ~kernel) == 0; }

// The smallest of `matte`, `opaque`, `standard` and `general` that serves the scene. Reports and profiles use their
// names.
constexpr Features preset_for(Features scene) {
  return serves(matte, scene) ? matte : serves(opaque, scene) ? opaque : serves(standard, scene) ? standard : general;
}

}  // namespace feature

// A kernel's compile-time parameters. Device code takes one of these as its template parameter `Kernel`.
template <Features features, typename MathPolicy, typename NodeType, bool stack_in_shared_memory = false>
struct KernelTraits {
  using Math = MathPolicy;
  using Node = NodeType;
  static constexpr bool shared_stack = stack_in_shared_memory;
  static constexpr bool has_everything = feature::serves(features, feature::everything);

  using WithLocalStack = KernelTraits<features, Math, Node, false>;

  template <Features dropped>
  using Without = KernelTraits<features & ~dropped, Math, Node, shared_stack>;

  static WARPATH_FUNCTION constexpr bool has(Features wanted) { return (features & wanted) != 0; }
};

}  // namespace warpath
