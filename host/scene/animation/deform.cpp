#include "host/scene/animation/deform.h"

#include <span>

#include "host/scene/transform.h"

namespace warpath {
namespace {

Transform skin_matrix(const Primitive& primitive, const MeshPose& pose, std::size_t vertex) {
  const std::size_t count = primitive.joint_weights.size() / primitive.positions.size();
  const auto weights = std::span(primitive.joint_weights).subspan(vertex * count, count);
  double total = 0;
  for (const JointWeight& each : weights) total += each.weight;
  if (total == 0) return {};
  Transform mean{{}};
  for (const auto& [joint, weight] : weights) {
    for (std::size_t i = 0; weight != 0 && i < 12; ++i)
      mean.rows[i / 4][i % 4] += weight / total * pose.joints[joint].rows[i / 4][i % 4];
  }
  return mean;
}

Double3 morphed(Double3 value, std::vector<Float3> MorphTarget::* offsets, const Primitive& primitive,
                const MeshPose& pose, std::size_t vertex) {
  for (std::size_t i = 0; i < std::min(pose.weights.size(), primitive.morph_targets.size()); ++i) {
    const std::vector<Float3>& target = primitive.morph_targets[i].*offsets;
    if (pose.weights[i] != 0 && !target.empty()) value = value + widen(target[vertex]) * pose.weights[i];
  }
  return value;
}

void deform_vertex(Primitive& primitive, const MeshPose& pose, std::size_t vertex) {
  const Transform map = skin_matrix(primitive, pose, vertex);
  primitive.positions[vertex] = narrow(deformed_position(primitive, pose, vertex));
  if (!primitive.normals.empty()) {
    Float3& normal = primitive.normals[vertex];
    if (normal != Float3{})
      normal = narrow(map_normal(map, morphed(widen(normal), &MorphTarget::normals, primitive, pose, vertex)));
  }
  if (primitive.tangents.empty()) return;
  Float4& tangent = primitive.tangents[vertex];
  const auto [x, y, z] =
      narrow(unit(map_vector(map, morphed(widen(tangent), &MorphTarget::tangents, primitive, pose, vertex))));
  tangent = {x, y, z, determinant(map) < 0 ? -tangent[3] : tangent[3]};
}

}  // namespace

Double3 deformed_position(const Primitive& primitive, const MeshPose& pose, std::size_t vertex) {
  const Double3 position =
      map_point(skin_matrix(primitive, pose, vertex),
                morphed(widen(primitive.positions[vertex]), &MorphTarget::positions, primitive, pose, vertex));
  return length(position) < 1e12 ? position : Double3{};
}

void deform(Mesh& mesh, const MeshPose& pose) {
  for (Primitive& primitive : mesh.primitives) {
    for (std::size_t i = 0; deforms(primitive) && i < primitive.positions.size(); ++i)
      deform_vertex(primitive, pose, i);
    primitive.joint_weights.clear();
    primitive.morph_targets.clear();
  }
  mesh.joints.clear();
  mesh.morph_node.reset();
}

void pose_geometry(Scene& scene, const Pose& pose) {
  std::vector<Instance> shown;
  for (const Instance& instance : scene.instances) {
    if (const std::optional<Transform> to_world = pose.to_world(instance))
      shown.push_back({instance.mesh, *to_world, instance.dynamic && !is_animated(scene, instance)});
  }
  scene.instances = std::move(shown);
  for (Mesh& mesh : scene.meshes) deform(mesh, pose.of(mesh));
}

}  // namespace warpath
