// Replacing one part of a compiled scene. The result is what compile_scene() gives for the edited Scene.
#pragma once

#include "host/compile/compiled_scene.h"

namespace warpath {

void replace_sky(CompiledScene& scene, const Lighting& lighting);

// Call it after each of the two below as well: emitters are among the lights.
void replace_lights(CompiledScene& scene, std::span<const Light> lights, float light_scale);
void replace_lights(CompiledScene& scene, CompiledLights lights);

// Whether these materials change any triangle's TriangleFlags, so that the scene's trees will be out of date.
bool changes_triangles(const CompiledScene& scene, const CompiledMaterials& materials);

// With `keep_textures`, the new records must refer to the scene's present textures, whose transforms may change.
void replace_materials(CompiledScene& scene, CompiledMaterials materials, bool keep_textures);

// The keys are indices in Scene::instances. Throws, and changes nothing, unless all are dynamic and stay in range.
// The top level of the scene's trees is then out of date.
void replace_transforms(CompiledScene& scene, const std::map<std::size_t, Transform>& transforms);

}  // namespace warpath
