// Choosing the instances whose meshes are copied into world space. The choice depends on the scene alone.
#pragma once

#include <vector>

#include <warpath/scene.h>

namespace warpath {

// For each of the scene's instances, whether it is flattened. See "Flattening" in docs/bvh.md.
std::vector<bool> flattened_instances(const Scene& scene);

}  // namespace warpath
