// The skins and morph targets of a scene as flat arrays, and their poses.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "host/compile/compiled_scene.h"
#include "host/compile/motion/deformer_records.h"
#include "host/scene/animation/pose.h"

namespace warpath {

// The vertices of meshes that deform come first among the compiled ones, so one index serves both arrays.
struct DeformedVertices {
  explicit DeformedVertices(const Scene& scene);

  std::map<const Primitive*, std::uint32_t> firsts;  // of each primitive of such a mesh, if it has an instance
  std::size_t count = 0;
};

// What DeformerKeys points to.
struct DeformerPoses {
  std::uint32_t keys = 0;
  std::vector<JointMatrix> joints;
  std::vector<float> morph_weights;

  // `place(array)` returns the address of the array on the device.
  template <typename Place>
  DeformerKeys view(const Place& place) const {
    return {place(joints), place(morph_weights), static_cast<std::uint32_t>(joints.size() / keys),
            static_cast<std::uint32_t>(morph_weights.size() / keys)};
  }
};

struct CompiledDeformers {
  struct Rig {
    Mesh source;  // with no primitives
    std::uint32_t mesh;
    std::size_t morph_weights;
  };

  std::vector<Rig> rigs;
  std::vector<RestVertex> vertices;
  std::vector<DeformedPart> parts;
  std::vector<JointWeight> joint_weights;
  std::vector<TargetRecord> targets;
  std::vector<Vec3> offsets;

  // Throws if there are too many to index.
  CompiledDeformers(const Scene& scene, const CompiledGeometry& geometry);

  // Appends a key.
  void add_key(const Pose& pose, DeformerPoses& poses) const;

  template <typename Place>
  DeformerView view(const Place& place) const {
    return {place(vertices), place(parts), place(joint_weights), place(targets), place(offsets)};
  }

 private:
  void add_part(const Primitive& primitive, std::size_t first_joint, std::size_t first_morph_weight);
};

}  // namespace warpath
