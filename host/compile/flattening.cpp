#include "host/compile/flattening.h"

#include <algorithm>

namespace warpath {
namespace {

// Both are counts of triangles and vertices together.
constexpr std::uint64_t min_scene_size = 8192;
constexpr std::uint64_t max_copied_size = 1U << 22;

std::uint64_t size_of(const Mesh& mesh) {
  std::uint64_t size = 0;
  for (const Primitive& primitive : mesh.primitives) size += primitive.triangles.size() + primitive.positions.size();
  return size;
}

// A second level slows every ray, so the copies pay only if they leave no instance at all.
bool copies_pay(const Scene& scene, const std::vector<std::uint32_t>& uses) {
  if (std::ranges::any_of(scene.instances, &Instance::dynamic)) return false;
  std::uint64_t stored = 0;
  std::uint64_t copied = 0;
  for (std::size_t mesh = 0; mesh < uses.size(); ++mesh) {
    if (uses[mesh] == 0) continue;
    const std::uint64_t size = size_of(scene.meshes[mesh]);
    stored += size;
    copied += (uses[mesh] - 1) * std::max<std::uint64_t>(size, scene.meshes[mesh].primitives.size());
  }
  return stored >= min_scene_size && copied <= std::min(stored, max_copied_size);
}

}  // namespace

std::vector<bool> flattened_instances(const Scene& scene) {
  std::vector<std::uint32_t> uses(scene.meshes.size());
  for (const Instance& instance : scene.instances) ++uses[instance.mesh];
  const bool all = copies_pay(scene, uses);
  std::vector<bool> flattened;
  flattened.reserve(scene.instances.size());
  for (const Instance& instance : scene.instances) {
    flattened.push_back(all || (uses[instance.mesh] == 1 && !instance.dynamic));
  }
  return flattened;
}

}  // namespace warpath
