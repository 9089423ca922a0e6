// The rules for vertex colours in every format but glTF.
#pragma once

#include <span>

#include <warpath/scene.h>

#include "host/import/common/material.h"

namespace warpath::import {

// Marks a vertex that has no colour, in a mesh where others have one.
constexpr Float4 no_color{0, 0, 0, -1};

// Divides RGB by 255 if any value reaches 2, since exporters write both ranges. Returns whether it did.
bool scale_to_unit_range(std::span<Float4> colors);

// Exporters write black for a mesh that has no colours, so such colours are ignored.
bool is_all_black(std::span<const Float4> colors);

// False, with a warning, if the material has a colour texture. Scans store the same colours in both, and game models
// use vertex colours as masks.
bool accepts_vertex_colors(const ImportedMaterial& material, Warnings& warnings);

// Converts RGB from sRGB to linear, and leaves alpha.
void decode_srgb(std::span<Float4> colors);

}  // namespace warpath::import
