// Closed surfaces, and what follows from them: outline hulls, solids that nest, and the solids around a point.
#pragma once

#include "host/compile/compiled_scene.h"
#include "megakernel/path/media.h"

namespace warpath {

// Those of culled and of solid materials, sorted by mesh.
std::vector<Shell> find_shells(const CompiledGeometry& geometry, std::span<const MaterialRecord> materials);

// From the shells, sets the `hull_bit`, `nests` and `priority` of the materials, and returns Overlaps::solid_size.
//
// A culled shell that is inside out is a hull, and a cover counts as one. Solid shells nest if their boxes touch. Files
// give no priorities, so the smaller volume wins: ice over its drink, and a tumbler's wall over the drink that overlaps
// it.
float assign_shell_roles(const CompiledGeometry& geometry, std::span<MaterialRecord> materials);

// `point` is relative to the scene's origin.
Media media_at(const CompiledScene& scene, Vec3 point);

}  // namespace warpath
