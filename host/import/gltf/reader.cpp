#include "host/import/gltf/reader.h"

#include <compare>

#include <tbb/parallel_for_each.h>
#include <tbb/parallel_invoke.h>

#include "host/import/common/local_origin.h"
#include "host/import/diagnose.h"
#include "host/import/gltf/cameras_and_lights.h"
#include "host/import/gltf/materials.h"
#include "host/import/gltf/variants.h"
#include "host/import/limits.h"
#include "host/scene/transform.h"

namespace warpath::import::gltf {
namespace {

// Nodes that agree in all this share a Mesh.
struct MeshKey {
  std::size_t mesh = 0;
  std::optional<std::size_t> skin;
  std::vector<double> morph_weights;
  std::optional<std::size_t> morphing_node;  // if the clip has keys for its weights

  auto operator<=>(const MeshKey&) const = default;
};

// Plans the scene from the JSON alone, so that the limits are checked before any geometry or image is decoded.
class SceneReader {
 public:
  SceneReader(const Document& document, LoadContext& context)
      : document_(document),
        warnings_(context.warnings),
        nodes_(place_nodes(document)),
        clips_(list_clips(document)),
        clip_(read_clip(context.options)),
        materials_(document, clip_, context),
        variants_(document, context.options.variant) {}

  Scene read() {
    scene_.generator = document_["asset"]["generator"].text();
    scene_.cameras = read_cameras(document_, nodes_, clip_, warnings_);
    scene_.variants = variants_.names();
    scene_.lights = read_lights(document_, nodes_, clip_);
    add_instances(plan_nodes());
    scene_.clips = clips_;
    if (clip_) scene_.animation = clip_->builder.finish();
    warnings_.add_count("primitives of points or lines ignored", skipped_);
    if (tasks_.empty() && skipped_ > 0) throw only_points_and_lines();
    tbb::parallel_invoke([&] { materials_.finish(scene_); },
                         [&] { tbb::parallel_for_each(tasks_, [&](const Task& task) { run(task); }); });
    return std::move(scene_);
  }

 private:
  struct Task {
    Value source;
    std::uint32_t mesh;
    std::size_t primitive;
    std::uint32_t material;
  };

  // A node with a mesh.
  struct MeshNode {
    std::size_t node;
    std::uint32_t mesh;
  };

  std::optional<Clip> read_clip(const LoadOptions& options) const {
    const std::optional<std::size_t> index = choose_clip(clips_, options);
    return index ? std::optional(Clip::read(document_, *index, nodes_, warnings_)) : std::nullopt;
  }

  std::vector<MeshNode> plan_nodes() {
    std::vector<MeshNode> mesh_nodes;
    std::uint64_t instances = 0;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const Value node = document_["nodes"].at(i);
      if (!may_be_shown(nodes_, i, clip_) || !node["mesh"]) continue;
      instance_limit.check(instances += count_instances(document_, node));
      const auto [entry, added] = meshes_.try_emplace(key_of(i), scene_.meshes.size());
      if (added) plan_mesh(entry->first);
      mesh_nodes.push_back({i, entry->second});
    }
    return mesh_nodes;
  }

  MeshKey key_of(std::size_t index) const {
    const Value node = document_["nodes"].at(index);
    MeshKey key{node["mesh"].index_in(document_["meshes"])};
    const Value mesh = document_["meshes"].at(key.mesh);
    if (node["skin"] && mesh["primitives"].at(0)["attributes"]["JOINTS_0"])
      key.skin = node["skin"].index_in(document_["skins"]);
    for (const Value& weight : (node["weights"] ? node : mesh)["weights"].items()) {
      key.morph_weights.push_back(weight.number());
    }
    if (clip_ && clip_->weights.contains(index)) key.morphing_node = index;
    return key;
  }

  void plan_mesh(const MeshKey& key) {
    const Value source = document_["meshes"].at(key.mesh);
    const std::uint32_t index = scene_.meshes.size();
    Mesh& mesh = scene_.meshes.emplace_back(source["name"].text());
    Pose& pose = poses_.emplace_back(key.morph_weights);
    if (key.skin) pose.joints = pose_joints(document_, document_["skins"].at(*key.skin), nodes_);
    if (clip_) rig(key, mesh, pose);
    if (!pose.joints.empty() && !pose.keeps_skin) recentre(pose, source);
    for (const Value& primitive : source["primitives"].items()) {
      if (!is_surface(primitive)) {
        skipped_ += primitive["attributes"]["POSITION"] ? 1 : 0;
        continue;
      }
      triangle_limit.check(triangles_ += count_triangles(document_, primitive));
      deformer_limit.check(deformers_ += count_deformers(document_, primitive, pose));
      const bool has_colors = static_cast<bool>(primitive["attributes"]["COLOR_0"]);
      tasks_.push_back(
          {primitive, index, mesh.primitives.size(), materials_.request(variants_.material_of(primitive), has_colors)});
      mesh.primitives.emplace_back();
    }
  }

  // A skin or morph targets that the clip does not change are applied as in a still scene.
  void rig(const MeshKey& key, Mesh& mesh, Pose& pose) {
    AnimationBuilder& builder = clip_->builder;
    std::vector<Joint> joints;
    if (key.skin) joints = read_joints(document_, document_["skins"].at(*key.skin));
    pose.keeps_morphs = key.morphing_node.has_value();
    pose.keeps_skin =
        pose.keeps_morphs || std::ranges::any_of(joints, [&](const Joint& joint) { return builder.moves(joint.node); });
    if (pose.keeps_morphs) mesh.morph_node = builder.add({.tracks = clip_->weights.at(*key.morphing_node)});
    if (!pose.keeps_skin) return;
    for (Joint& joint : joints) joint.node = builder.node_for(joint.node);
    mesh.joints = std::move(joints);
  }

  // Skinning rounds world positions to float, so a mesh far from the origin is skinned about its first joint.
  void recentre(Pose& pose, const Value& mesh) {
    double size = 0;
    for (const Value& primitive : mesh["primitives"].items()) {
      if (!is_surface(primitive)) continue;
      const Value positions = primitive["attributes"]["POSITION"].item_of(document_["accessors"]);
      const Double3 extent = positions["max"].numbers(Double3{1, 1, 1}) - positions["min"].numbers(Double3{});
      size = std::max(size, length(map_vector(pose.joints[0], extent)));
    }
    if (!needs_local_origin(column(pose.joints[0], 3), size)) return;
    pose.origin = column(pose.joints[0], 3);
    for (Transform& joint : pose.joints) joint = translation_by(pose.origin * -1) * joint;
    warnings_.add_correction(local_origin_correction);
  }

  void add_instances(const std::vector<MeshNode>& mesh_nodes) {
    for (const auto [node, mesh] : mesh_nodes) {
      // Skinned vertices are in world space: glTF ignores the transform of their node.
      const bool is_skinned = !poses_[mesh].joints.empty();
      std::optional<std::uint32_t> parent;
      if (clip_ && is_skinned && clip_->builder.blinks(node)) parent = clip_->builder.visibility_for(node);
      if (clip_ && !is_skinned && clip_->builder.moves(node)) parent = clip_->builder.node_for(node);
      const Transform to_world = is_skinned ? translation_by(poses_[mesh].origin)
                                 : parent   ? Transform{}
                                            : nodes_[node].to_world;
      for (const Transform& copy : read_instances(document_, document_["nodes"].at(node))) {
        scene_.instances.push_back({mesh, to_world * copy, parent || poses_[mesh].keeps_skin, parent});
      }
    }
  }

  void run(const Task& task) {
    Primitive& primitive = scene_.meshes[task.mesh].primitives[task.primitive];
    primitive =
        read_primitive(document_, task.source, poses_[task.mesh], materials_.uv_sources(task.material), warnings_);
    primitive.material = task.material;
  }

  const Document& document_;
  Warnings& warnings_;
  std::vector<PlacedNode> nodes_;
  std::vector<AnimationClip> clips_;
  std::optional<Clip> clip_;
  MaterialReader materials_;
  Variants variants_;
  std::map<MeshKey, std::uint32_t> meshes_;
  std::vector<Pose> poses_;  // by Scene::meshes
  std::vector<Task> tasks_;
  std::uint64_t triangles_ = 0;
  std::uint64_t deformers_ = 0;
  std::uint64_t skipped_ = 0;
  Scene scene_;
};

}  // namespace

Scene read(const std::filesystem::path& file, LoadContext& context) {
  const Document document(file, context);
  return SceneReader(document, context).read();
}

}  // namespace warpath::import::gltf
