#include "host/compile/motion/deformers.h"

#include <algorithm>

#include "host/compile/stages.h"
#include "host/scene/transform.h"
#include "host/system/require.h"

namespace warpath {
namespace {

// The first instance of each mesh that deforms, by the mesh.
std::map<std::uint32_t, std::size_t> deformed_meshes(const Scene& scene) {
  std::map<std::uint32_t, std::size_t> meshes;
  for (std::size_t i = 0; scene.animation && i < scene.instances.size(); ++i)
    meshes.try_emplace(scene.instances[i].mesh, i);
  std::erase_if(meshes, [&](const auto& entry) { return !deforms(scene.meshes[entry.first]); });
  return meshes;
}

std::uint32_t checked(std::size_t count) {
  require(count < std::size_t{1} << 31, "the scene has over 2^31 joint weights or morph offsets; simplify its meshes");
  return static_cast<std::uint32_t>(count);
}

}  // namespace

DeformedVertices::DeformedVertices(const Scene& scene) {
  for (const auto& [mesh, instance] : deformed_meshes(scene)) {
    for (const Primitive& primitive : scene.meshes[mesh].primitives) {
      firsts[&primitive] = checked(count);
      count += primitive.positions.size();
    }
  }
}

CompiledDeformers::CompiledDeformers(const Scene& scene, const CompiledGeometry& geometry) {
  std::size_t joints = 0;
  std::size_t morph_weights = 0;
  for (const auto& [index, instance] : deformed_meshes(scene)) {
    const Mesh& mesh = scene.meshes[index];
    Rig& rig = rigs.emplace_back(Mesh{.joints = mesh.joints, .morph_node = mesh.morph_node},
                                 geometry.instances[geometry.dynamic_instances.at(instance)].mesh, 0);
    for (const Primitive& primitive : mesh.primitives) {
      add_part(primitive, joints, morph_weights);
      rig.morph_weights = std::max(rig.morph_weights, primitive.morph_targets.size());
    }
    joints += mesh.joints.size();
    morph_weights += rig.morph_weights;
  }
  checked(std::max(joint_weights.size(), offsets.size()));
}

void CompiledDeformers::add_part(const Primitive& primitive, std::size_t first_joint, std::size_t first_morph_weight) {
  const std::size_t count = primitive.positions.size();
  const std::size_t each = count == 0 ? 0 : primitive.joint_weights.size() / count;
  const auto part = static_cast<std::uint32_t>(parts.size());
  parts.push_back({checked(vertices.size()), checked(joint_weights.size()), checked(each), checked(targets.size()),
                   checked(primitive.morph_targets.size()), checked(first_joint), checked(first_morph_weight)});
  for (std::size_t i = 0; i < count; ++i) {
    const Float4 tangent = primitive.tangents.empty() ? Float4{} : primitive.tangents[i];
    vertices.push_back({to_vec3(primitive.positions[i]),
                        part,
                        primitive.normals.empty() ? Vec3{} : to_vec3(primitive.normals[i]),
                        {tangent[0], tangent[1], tangent[2], tangent[3]}});
    const auto own = std::span(primitive.joint_weights).subspan(i * each, each);
    double total = 0;
    for (const JointWeight& given : own) total += given.weight;
    for (const auto& [joint, weight] : own)
      joint_weights.push_back({joint, total == 0 ? 0 : static_cast<float>(weight / total)});
  }
  const auto add = [&](const std::vector<Float3>& values) {
    const std::uint32_t first = values.empty() ? TargetRecord::none : checked(offsets.size());
    for (const Float3& value : values) offsets.push_back(to_vec3(value));
    return first;
  };
  for (const MorphTarget& target : primitive.morph_targets)
    targets.push_back({add(target.positions), add(target.normals), add(target.tangents)});
}

void CompiledDeformers::add_key(const Pose& pose, DeformerPoses& poses) const {
  ++poses.keys;
  for (const Rig& rig : rigs) {
    MeshPose own = pose.of(rig.source);
    for (const Transform& joint : own.joints) {
      const Transform rows = transposed(joint);
      poses.joints.push_back(
          {{to_vec3(column(rows, 0)), to_vec3(column(rows, 1)), to_vec3(column(rows, 2))}, to_vec3(column(joint, 3))});
    }
    own.weights.resize(rig.morph_weights);
    for (const double weight : own.weights) poses.morph_weights.push_back(static_cast<float>(weight));
  }
}

}  // namespace warpath
