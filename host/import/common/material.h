// A material of MTL, FBX, DAE and similar formats before its maps are baked, and the conversions that they share.
#pragma once

#include <optional>
#include <vector>

#include <warpath/scene.h>

#include "host/import/warnings.h"
#include "host/scene/material_fields.h"

namespace warpath::import {

// `material`, and the maps that it has no slot for.
struct ImportedMaterial {
  Material material = plain_grey();
  bool defined = false;  // by the file; if not, vertex colours replace its grey

  std::optional<Texture> opacity_map;    // its alpha or, if it has none, its brightness
  std::optional<Texture> roughness_map;  // brightness
  bool roughness_is_inverted = false;    // the map holds gloss
  std::optional<Texture> metallic_map;   // brightness
  std::optional<Texture> bump_map;       // heights or, as often, normals
};

// A Lambertian material. These formats have no flag for the side that emits, so both do.
ImportedMaterial named_material(const std::string& name);

// The roughness of a GGX lobe as wide as a Blinn-Phong one (Walter et al., "Microfacet Models for Refraction", 2007,
// section 5.2).
float roughness_of_exponent(float exponent);

// Converts a Phong highlight to a dielectric's specular reflection. As in Blender, a colour of 0.5 is the plain Fresnel
// reflection.
void set_highlight(Material& material, const Float3& color);

// Converts a scale and offset of UVs with a bottom-left origin to a transform of UVs with a top-left origin.
std::array<float, 6> flipped_uv_transform(const Float2& scale, const Float2& offset);

// Fills the scene's materials, and bakes the extra maps into new bitmaps.
void finish_materials(std::vector<ImportedMaterial> materials, Scene& scene, Warnings& warnings);

}  // namespace warpath::import
