// An animation's nodes at one time, and what they make of the objects that are attached to them.
#pragma once

#include <optional>
#include <vector>

#include <warpath/scene.h>

namespace warpath {

bool deforms(const Primitive& primitive);
bool deforms(const Mesh& mesh);

// Whether the animation places the instance or deforms its mesh.
bool is_animated(const Scene& scene, const Instance& instance);

// What deforms a mesh.
struct MeshPose {
  std::vector<Transform> joints;
  std::vector<double> weights;  // of the first morph targets; the others have none
};

// The animation must have passed check_scene(), and must outlive this. An object with no node is returned as it is, and
// no result has one.
class Pose {
 public:
  Pose(const Animation& animation, double time);

  // Absent if the instance is hidden, or has shrunk to a line or a point. One that is flat gets a little thickness.
  std::optional<Transform> to_world(const Instance& instance) const;

  // Absent if it is hidden, or has no position or direction.
  std::optional<Light> of(Light light) const;

  // One that is scaled to nothing keeps its direction. Throws if its place is out of range.
  Camera of(Camera camera) const;

  Material of(Material material) const;
  MeshPose of(const Mesh& mesh) const;

 private:
  Transform to_world(std::uint32_t node) const;

  const Animation& animation_;
  double time_;
  double unit_;                        // the world's length of one of the tracks' units
  std::vector<Transform> transforms_;  // without Animation::to_world
  std::vector<bool> shown_;
};

}  // namespace warpath
