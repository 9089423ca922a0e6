// Closed surfaces, and what follows from them: outline hulls, solids that nest, and the solids around a point.
#pragma once

#include <optional>

#include "host/compile/compiled_scene.h"
#include "megakernel/path/media.h"

namespace warpath {

// Those of culled and of solid materials, sorted by mesh.
std::vector<Shell> find_shells(const CompiledGeometry& geometry, std::span<const MaterialRecord> materials);

// From the shells, sets the `hull_bit`, `nests` and `priority` of the materials, and returns Overlaps::solid_size.
//
// A culled shell that is inside out and hugs a body is a hull, and so are covers and open hulls. Solid shells nest if
// their boxes touch. Files give no priorities, so the thinner wins, and of equals the higher index: ice over its drink,
// and a tumbler's wall over the drink that overlaps it.
float assign_shell_roles(const CompiledGeometry& geometry, std::span<MaterialRecord> materials,
                         std::span<const Double3> points);

// If a solid seems to be split between materials, and so cannot nest.
std::optional<std::string> split_solid_warning(const CompiledGeometry& geometry,
                                               std::span<const MaterialRecord> materials);

// `point` is relative to the scene's origin. It is also in an open solid whose back is straight above it.
Media media_at(const CompiledScene& scene, Vec3 point);

}  // namespace warpath
