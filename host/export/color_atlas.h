// Vertex colours as a texture. pbrt has no vertex colours, and Mitsuba has them only for some parameters.
//
// Each triangle gets 2x2 texels, with its corners on the centres of three. The fourth continues their plane, so that
// bilinear filtering interpolates linearly over the triangle.
#pragma once

#include <warpath/export.h>

namespace warpath::exporting {

// Whether its vertex colours change the material's colour, and its alpha.
bool has_tinted_vertices(const Primitive& primitive);
bool has_transparent_vertices(const Primitive& primitive, const Material& material);

// The scene with an atlas and a material of its own for each primitive whose colours the peer cannot take from the
// vertices. Absent if there is none. A material that has a texture needs the coordinates itself, and stays as it is.
std::optional<Scene> with_color_atlases(const Scene& scene, Peer peer);

}  // namespace warpath::exporting
