// A material of MTL, FBX, DAE and the like on its way to a Material, and the conversions that these formats share.
#pragma once

#include <optional>
#include <vector>

#include <warpath/scene.h>

#include "host/import/warnings.h"
#include "host/scene/material_fields.h"

namespace warpath::import {

// The maps beside `material` are those that it has no slot for.
struct ClassicMaterial {
  Material material = plain_grey();
  bool given = false;  // by the file; if not, vertex colours stand in for its grey

  std::optional<Texture> opacity_map;    // its alpha or, if it has none, its brightness
  std::optional<Texture> roughness_map;  // brightness
  bool roughness_is_inverted = false;    // the map holds gloss
  std::optional<Texture> metallic_map;   // brightness
  std::optional<Texture> bump_map;       // heights or, as often, normals
};

// Lambertian until told otherwise. These formats have no flag for the side that emits, so both do.
ClassicMaterial named_material(const std::string& name);

// Of the GGX lobe as wide as a Blinn-Phong one (Walter et al., "Microfacet Models for Refraction", 2007, section 5.2).
float roughness_of_exponent(float exponent);

// A Phong highlight as a dielectric's gloss. As in Blender, a colour of 0.5 is the plain Fresnel reflection.
void set_highlight(Material& material, const Float3& color);

// Scale and offset of coordinates that start at the bottom left, for coordinates that start at the top left.
std::array<float, 6> flipped_uv_transform(const Float2& scale, const Float2& offset);

// Fills the scene's materials, and adds to its bitmaps those that the extra maps become.
void finish_materials(std::vector<ClassicMaterial> materials, Scene& scene, Warnings& warnings);

}  // namespace warpath::import
