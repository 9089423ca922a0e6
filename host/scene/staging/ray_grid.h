// What a camera sees, through a coarse grid of rays. The triangles are rasterised, so it needs no tree.
#pragma once

#include <span>
#include <vector>

#include <warpath/settings.h>

namespace warpath {

struct SampledInstance {
  const Instance* instance;
  double weight;  // how many instances it stands for
};

// The first instance of each mesh, and so many of the others that they add at most a few million triangles.
std::vector<SampledInstance> sample_instances(const Scene& scene);

struct SeenPoint {
  Double3 position{};
  Double3 normal{};  // unit, on the camera's side
  std::uint32_t material = 0;
  bool is_back = false;
};

// The back faces that rays pass through.
enum class PassedBacks { none, culled, all };

// One point for each of `side` x `side` rays that meets a surface.
std::vector<SeenPoint> cast_ray_grid(const Scene& scene, std::span<const SampledInstance> instances,
                                     const Camera& camera, std::size_t side, PassedBacks passed);

// Whether culling changes what a grid of 128 x 128 rays meets first.
bool sees_culled_faces(const Scene& scene, const Settings& view);

}  // namespace warpath
