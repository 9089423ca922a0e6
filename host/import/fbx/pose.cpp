#include "host/import/fbx/pose.h"

#include <algorithm>
#include <span>

#include "host/import/assimp/primitive.h"
#include "host/import/common/local_origin.h"
#include "host/import/fbx/deformers.h"
#include "host/import/fbx/placement.h"
#include "host/scene/bounds.h"
#include "host/scene/transform.h"

namespace warpath::import::fbx {
namespace {

using assimp::Hierarchy;
using assimp::PlacedNode;
using assimp::PosedMesh;
using assimp::vector_of;
using Meshes = std::vector<const aiMesh*>;
using Indices = std::vector<std::uint32_t>;

constexpr double tolerance = 1e-4;  // of a mesh's size; an error below it is taken for rounding

// Assimp puts a chain of helper nodes above and below a model that has pivots.
void list_models(const aiNode& parent, std::vector<const aiNode*>& models) {
  for (const aiNode* child : std::span(parent.mChildren, parent.mNumChildren)) {
    const bool is_helper = std::string_view(child->mName.C_Str()).find("_$AssimpFbx$_") != std::string_view::npos;
    is_helper ? list_models(*child, models) : models.push_back(child);
  }
}

Extent extent_of(const Meshes& meshes) {
  Extent extent;
  for (const aiMesh* mesh : meshes) {
    for (const aiVector3D& vertex : std::span(mesh->mVertices, mesh->mNumVertices)) extent.grow(vector_of(vertex));
  }
  return meshes.empty() ? Extent{{-1, -1, -1}, {1, 1, 1}} : extent;
}

bool agree(const Transform& one, const Transform& other, const Extent& box) {
  const std::array<Double3, 8> corners = box.corners();
  double size = 0;
  for (const Double3& corner : corners) size = std::max(size, length(map_vector(one, corner - box.lower)));
  return std::ranges::none_of(corners, [&](const Double3& corner) {
    return length(map_point(one, corner) - map_point(other, corner)) > tolerance * size;
  });
}

// One geometry in its pose. With a skin it is in world space, and else in its own.
struct PosedGeometry {
  ControlPoints points;
  std::vector<Transform> skin;   // for each control point
  std::vector<Indices> indices;  // see control_points_of

  PosedMesh mesh(const aiMesh& source, const Indices& own, const Double3& origin) const {
    PosedMesh posed{.mirrored = !skin.empty()};
    for (std::size_t vertex = 0; vertex < own.size(); ++vertex) {
      const Transform map = skin.empty() ? Transform{} : skin[own[vertex]];
      posed.mirrored = posed.mirrored && determinant(map) < 0;
      posed.positions.push_back(narrow(points.positions[own[vertex]] - origin));
      if (!source.HasNormals()) continue;
      const Double3 offset = points.normal_offsets.empty() ? Double3{} : points.normal_offsets[own[vertex]];
      posed.normals.push_back(narrow(map_normal(map, vector_of(source.mNormals[vertex]) + offset)));
    }
    return posed;
  }
};

class Poser {
 public:
  Poser(const Document& document, const aiScene& source, Hierarchy& hierarchy, Warnings& warnings)
      : source_(source), hierarchy_(hierarchy), warnings_(warnings), unit_(document.metres_per_unit()) {
    for (PlacedNode& node : hierarchy.nodes) placed_[node.node] = &node;
    // Assimp's root only swaps the axes, to make Y up.
    Transform axes = placed_.at(source.mRootNode)->to_world;
    for (auto& row : axes.rows) std::ranges::transform(row, row.begin(), [](double x) { return std::round(x); });
    tree_.root = {axes, axes};
    place_children(document.root(), std::nullopt, *source.mRootNode, tree_.root, {});
  }

  const ModelTree& tree() const { return tree_; }

  void deform_meshes() {
    for (const auto& [model, node, to_world] : mesh_models_) {
      const Meshes meshes = assimp::meshes_of(source_, *node->node);
      const auto [entry, added] = moves_.try_emplace(meshes);
      if (added) entry->second = deform(*model, meshes, to_world);
      if (const std::optional<Move>& move = entry->second) {
        const Transform own = to_world * geometric_transform(*model, unit_);
        node->to_world = (move->in_world ? Transform{} : own) * translation_by(move->origin);
      }
    }
  }

 private:
  struct Hidden {
    bool invisible = false;
    bool coarse = false;  // under a level of detail other than the first
  };

  struct MeshModel {
    const Object* model;
    PlacedNode* node;
    Transform to_world;
  };

  // The space of meshes whose vertices have been replaced.
  struct Move {
    Double3 origin;
    bool in_world;
  };

  // Names repeat, so models are matched with Assimp's nodes by their order.
  void place_children(const Object& parent, std::optional<std::size_t> parent_index, const aiNode& parent_node,
                      const Placement& placement, Hidden above) {
    const std::vector<const Object*> models = parent.sources_of("Model");
    std::vector<const aiNode*> nodes;
    list_models(parent_node, nodes);
    if (nodes.size() != models.size()) {
      return warnings_.add("some nodes could not be posed, so their visibility, skins and blend shapes may be wrong");
    }
    for (std::size_t i = 0; i < models.size(); ++i) {
      const Object& model = *models[i];
      const bool is_level = parent.type == "LodGroup";  // the group decides whether it shows
      const Hidden hidden{
          (above.invisible && model.number("Visibility Inheritance", 1) != 0) || (!is_level && is_invisible(model)),
          above.coarse || (is_level && i > 0)};
      const Placement own = place(ModelTransform(model), placement, unit_);
      correct(model, *placed_.at(nodes[i]), own.to_world, hidden);
      tree_.models.push_back(
          {&model, parent_index, static_cast<std::size_t>(placed_.at(nodes[i]) - hierarchy_.nodes.data())});
      place_children(model, tree_.models.size() - 1, *nodes[i], own, hidden);
    }
  }

  static bool is_invisible(const Object& model) {
    const auto is_off = [](const Object* object) { return object->number("Show", 1) == 0; };
    return model.number("Visibility", 1) == 0 || is_off(&model) || std::ranges::any_of(model.layers, is_off);
  }

  void correct(const Object& model, PlacedNode& node, const Transform& to_world, Hidden hidden) {
    models_.try_emplace(&model, to_world);
    const Meshes meshes = assimp::meshes_of(source_, *node.node);
    const auto [extent, added] = extents_.try_emplace(meshes);
    if (added) extent->second = extent_of(meshes);
    const Transform exact = to_world * geometric_transform(model, unit_);
    if (!agree(exact, node.to_world, extent->second)) {
      node.to_world = exact;
      warnings_.add_correction("FBX nodes follow their InheritType and RotationActive, in double precision");
    }
    node.hidden = hidden.invisible || hidden.coarse;
    if (node.hidden) warnings_.add_correction("hidden FBX nodes and coarser levels of detail are left out");
    if (!node.hidden && !meshes.empty()) mesh_models_.push_back({&model, &node, to_world});
  }

  // Nothing if Assimp's vertices stay.
  std::optional<Move> deform(const Object& model, const Meshes& meshes, const Transform& to_world) {
    const std::vector<const Object*> geometries = model.sources_of("Geometry", "Mesh");
    if (geometries.size() != 1) return std::nullopt;
    const Object& geometry = *geometries[0];
    const Extent& box = extents_.at(meshes);
    const bool is_off_centre = length(box.lower) > 4 * length(box.upper - box.lower);
    if (geometry.sources_of("Deformer").empty() && !is_off_centre) return std::nullopt;

    PosedGeometry posed{read_control_points(geometry, unit_)};
    std::vector<Double3>& positions = posed.points.positions;
    posed.indices = control_points_of(meshes, geometry, positions.size());
    if (posed.indices.empty()) return std::nullopt;
    if (const auto skins = geometry.sources_of("Deformer", "Skin"); !skins.empty()) {
      posed.skin = evaluate_skin(*skins[0], positions.size(), {models_, unit_}, to_world);
      const Transform geometric = geometric_transform(model, unit_);
      for (std::size_t i = 0; i < positions.size(); ++i) {
        posed.skin[i] = posed.skin[i] * geometric;
        positions[i] = map_point(posed.skin[i], positions[i]);
      }
    }
    const Move move{choose_local_origin(positions, posed.indices[0]), !posed.skin.empty()};
    const bool is_deformed = !posed.points.normal_offsets.empty() || (move.in_world && !assimp_agrees(meshes, posed));
    if (is_deformed) warnings_.add_correction("FBX blend shapes and skins are posed as the file says");
    if (move.origin != Double3{}) warnings_.add_correction(local_origin_correction);
    const bool replaced = is_deformed || move.origin != Double3{};
    for (std::size_t i = 0; i < meshes.size(); ++i) {
      hierarchy_.poses[meshes[i]] = replaced ? posed.mesh(*meshes[i], posed.indices[i], move.origin) : PosedMesh{};
    }
    return replaced ? std::optional(move) : std::nullopt;
  }

  bool assimp_agrees(const Meshes& meshes, const PosedGeometry& posed) const {
    Extent extent;
    for (const Double3& position : posed.points.positions) extent.grow(position);
    const double margin = tolerance * length(extent.upper - extent.lower);
    for (std::size_t i = 0; i < meshes.size(); ++i) {
      if (!meshes[i]->HasBones()) return false;
      const std::vector<JointBlend> blends = assimp::blend_joints(*meshes[i], hierarchy_);
      for (std::size_t vertex = 0; vertex < blends.size(); ++vertex) {
        const Double3 skinned = map_point(blends[vertex].mean(), vector_of(meshes[i]->mVertices[vertex]));
        if (length(skinned - posed.points.positions[posed.indices[i][vertex]]) > margin) return false;
      }
    }
    return true;
  }

  const aiScene& source_;
  Hierarchy& hierarchy_;
  Warnings& warnings_;
  double unit_;
  ModelTree tree_;
  std::map<const aiNode*, PlacedNode*> placed_;
  std::map<const Object*, Transform> models_;
  std::vector<MeshModel> mesh_models_;
  std::map<Meshes, Extent> extents_;
  std::map<Meshes, std::optional<Move>> moves_;
};

}  // namespace

ModelTree apply_pose(const Document& document, const aiScene& source, Hierarchy& hierarchy, Warnings& warnings) {
  Poser poser(document, source, hierarchy, warnings);
  poser.deform_meshes();
  return poser.tree();
}

}  // namespace warpath::import::fbx
