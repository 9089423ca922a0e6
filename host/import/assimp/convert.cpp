#include "host/import/assimp/convert.h"

#include <algorithm>
#include <span>

#include <assimp/commonMetaData.h>
#include <tbb/parallel_for_each.h>
#include <tbb/parallel_invoke.h>

#include "host/import/assimp/primitive.h"
#include "host/import/common/vertex_colors.h"
#include "host/import/limits.h"

namespace warpath::import::assimp {
namespace {

class SceneConverter {
 public:
  SceneConverter(const aiScene& source, std::optional<Clip>& clip, MaterialReader& material_reader, Warnings& warnings)
      : source_(source), clip_(clip), material_reader_(material_reader), warnings_(warnings) {}

  Scene read(const Hierarchy& hierarchy, BitmapQueue& bitmaps) {
    for (std::size_t at = 0; at < hierarchy.nodes.size(); ++at) {
      const auto& [node, to_world, hidden] = hierarchy.nodes[at];
      if (hidden || (clip_ && add_animated(at, *node))) continue;
      std::vector<const aiMesh*> rigid;
      std::vector<const aiMesh*> skinned;
      for (const aiMesh* mesh : meshes_of(source_, *node)) {
        (mesh->HasBones() && hierarchy.find_pose(*mesh) == nullptr ? skinned : rigid).push_back(mesh);
      }
      add_instance(rigid, to_world);
      add_instance(skinned, {});  // skinned vertices are in world space
    }
    warnings_.add_count("points or lines ignored", points_and_lines_);
    const auto loses_morphs = [&](const Task& task) {
      return task.source->mNumAnimMeshes > 0 && !task.deformers && !hierarchy.poses.contains(task.source);
    };
    warnings_.add_count("meshes whose morph targets are ignored", std::ranges::count_if(tasks_, loses_morphs));
    const auto run = [&](Task& task) {
      Primitive& primitive = scene_.meshes[task.mesh].primitives[task.primitive];
      primitive = read_primitive(*task.source, hierarchy, task.with_colors, std::move(task.deformers));
      primitive.material = task.material;
    };
    tbb::parallel_invoke([&] { scene_.bitmaps = bitmaps.decode(); }, [&] { tbb::parallel_for_each(tasks_, run); });
    finish_materials(std::move(materials_), scene_, warnings_);
    return std::move(scene_);
  }

 private:
  struct Task {
    const aiMesh* source;
    std::uint32_t mesh;
    std::size_t primitive;
    std::uint32_t material;
    bool with_colors;
    std::optional<Deformers> deformers;  // if it is animated
  };

  // Returns false, and adds nothing, if the clip leaves the node's meshes as they are.
  bool add_animated(std::size_t at, const aiNode& node) {
    const std::vector<const aiMesh*> meshes = meshes_of(source_, node);
    const auto deforms = [&](const aiMesh* mesh) { return clip_->deforms(at, *mesh); };
    if (!clip_->moves(at) && std::ranges::none_of(meshes, deforms)) return false;
    for (const bool skinned : {false, true}) {
      std::vector<const aiMesh*> parts = meshes;
      std::erase_if(parts, [&](const aiMesh* part) { return clip_->is_skinned(*part) != skinned; });
      if (parts.empty()) continue;
      const bool is_rigid = std::ranges::all_of(parts, [&](const aiMesh* part) { return clip_->is_rigid(*part); });
      const auto [entry, added] = animated_meshes_.try_emplace({parts, is_rigid ? 0 : at}, scene_.meshes.size());
      scene_.instances.push_back(
          {entry->second, {}, true, skinned ? std::nullopt : std::optional(clip_->node_for(at))});
      if (!added) continue;
      scene_.meshes.push_back({parts[0]->mName.C_Str(), std::vector<Primitive>(parts.size())});
      for (std::size_t i = 0; i < parts.size(); ++i) {
        plan(*parts[i], entry->second, i);
        tasks_.back().deformers = clip_->rig(scene_.meshes.back(), at, *parts[i]);
      }
    }
    return true;
  }

  void add_instance(const std::vector<const aiMesh*>& parts, const Transform& to_world) {
    if (parts.empty()) return;
    const auto [entry, added] = meshes_.try_emplace(parts, scene_.meshes.size());
    scene_.instances.push_back({entry->second, to_world});
    if (!added) return;
    scene_.meshes.push_back({parts[0]->mName.C_Str(), std::vector<Primitive>(parts.size())});
    for (std::size_t i = 0; i < parts.size(); ++i) plan(*parts[i], entry->second, i);
  }

  void plan(const aiMesh& part, std::uint32_t mesh, std::size_t primitive) {
    triangle_limit.check(faces_ += part.mNumFaces);
    points_and_lines_ += std::count_if(part.mFaces, part.mFaces + (part.HasFaces() ? part.mNumFaces : 0),
                                       [](const aiFace& face) { return face.mNumIndices < 3; });
    Task task{&part, mesh, primitive, request(part.mMaterialIndex, false), !is_all_black(read_colors(part))};
    const ImportedMaterial& material = materials_[task.material];
    task.with_colors = task.with_colors && accepts_vertex_colors(material, warnings_);
    if (task.with_colors && !material.defined) task.material = request(part.mMaterialIndex, true);
    tasks_.push_back(task);
  }

  std::uint32_t request(unsigned index, bool white) {
    const auto [entry, added] = material_indices_.try_emplace({index, white}, materials_.size());
    if (!added) return entry->second;
    materials_.push_back(index < source_.mNumMaterials ? material_reader_.read(*source_.mMaterials[index])
                                                       : ImportedMaterial{});
    if (white) materials_.back().material.base_color = {1, 1, 1};
    return entry->second;
  }

  const aiScene& source_;
  std::optional<Clip>& clip_;
  MaterialReader& material_reader_;
  Warnings& warnings_;
  std::map<std::vector<const aiMesh*>, std::uint32_t> meshes_;
  std::map<std::pair<std::vector<const aiMesh*>, std::size_t>, std::uint32_t> animated_meshes_;  // by the node too
  std::map<std::pair<unsigned, bool>, std::uint32_t> material_indices_;
  std::vector<ImportedMaterial> materials_;
  std::vector<Task> tasks_;
  std::uint64_t faces_ = 0;
  std::uint64_t points_and_lines_ = 0;
  Scene scene_;
};

}  // namespace

std::string generator_of(const aiScene& source) {
  aiString generator;
  if (source.mMetaData != nullptr) source.mMetaData->Get(AI_METADATA_SOURCE_GENERATOR, generator);
  return generator.C_Str();
}

Scene convert_scene(const aiScene& source, const Hierarchy& hierarchy, std::optional<Clip>& clip,
                    const std::filesystem::path& folder, MaterialDialect dialect, LoadContext& context) {
  Warnings& warnings = context.warnings;
  BitmapQueue bitmaps(context);
  MaterialReader materials(source, folder, dialect, bitmaps, warnings);
  Scene scene = SceneConverter(source, clip, materials, warnings).read(hierarchy, bitmaps);
  scene.generator = generator_of(source);
  return scene;
}

}  // namespace warpath::import::assimp
