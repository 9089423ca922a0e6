// Where emitting triangles are, when that is not where the compiled geometry has them.
#pragma once

#include <functional>

#include "host/compile/compiled_scene.h"

namespace warpath {

// Each gives one value, or one for each key of the shutter. Either may be null.
struct EmitterMotion {
  std::function<std::vector<Triangle>(std::uint32_t id)> corners;  // empty if the triangle does not deform
  std::function<std::vector<Placement>(std::size_t instance)> placements;
};

// As the one in stages.h. The light tree bounds each emitter over all its keys.
CompiledLights compile_lights(std::span<const Light> given, float light_scale, const CompiledScene& compiled,
                              const EmitterMotion& motion);

inline bool has_dynamic_emitters(const CompiledGeometry& geometry) {
  return std::ranges::any_of(geometry.instances, [&](const bvh::SourceInstance& instance) {
    const bvh::SourceMesh& mesh = geometry.meshes[instance.mesh];
    return instance.dynamic && !mesh.empty() && mesh.front().id < geometry.emitter_count;
  });
}

}  // namespace warpath
