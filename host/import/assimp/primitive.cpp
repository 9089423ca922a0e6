#include "host/import/assimp/primitive.h"

#include <span>

#include "host/import/common/vertex_colors.h"
#include "host/scene/transform.h"

namespace warpath::import::assimp {
namespace {

template <typename Source, typename Convert>
auto convert_all(const Source* values, std::size_t count, const Convert& convert) {
  std::vector<decltype(convert(*values))> converted(values != nullptr ? count : 0);
  std::transform(values, values + converted.size(), converted.begin(), convert);
  return converted;
}

}  // namespace

std::vector<JointBlend> blend_joints(const aiMesh& mesh, const Hierarchy& hierarchy) {
  std::vector<JointBlend> blends(mesh.mNumVertices);
  for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) {
    const auto nodes = hierarchy.named(bone->mName.C_Str());
    if (nodes.empty()) continue;
    const Transform joint = hierarchy.nodes[nodes.front()].to_world * transform_of(bone->mOffsetMatrix);
    for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
      if (weight.mVertexId < blends.size()) blends[weight.mVertexId].add(joint, weight.mWeight);
    }
  }
  return blends;
}

std::vector<Float4> read_colors(const aiMesh& mesh) {
  return convert_all(mesh.mColors[0], mesh.mNumVertices, [](const aiColor4D& c) { return Float4{c.r, c.g, c.b, 1}; });
}

Primitive read_primitive(const aiMesh& mesh, const Hierarchy& hierarchy, bool with_colors,
                         std::optional<Deformers> deformers) {
  Primitive primitive;
  for (const aiFace& face : std::span(mesh.mFaces, mesh.HasFaces() ? mesh.mNumFaces : 0)) {
    if (face.mNumIndices == 3) primitive.triangles.push_back({face.mIndices[0], face.mIndices[1], face.mIndices[2]});
  }
  if (primitive.triangles.empty()) return primitive;
  const auto vector = [](const aiVector3D& v) { return Float3{v.x, v.y, v.z}; };
  primitive.positions = convert_all(mesh.mVertices, mesh.mNumVertices, vector);
  primitive.normals = convert_all(mesh.mNormals, mesh.mNumVertices, vector);
  for (std::size_t set = 0; set < 2; ++set) {
    // Which set a DAE texture reads is often Assimp's guess, so a lone set serves as both.
    const aiVector3D* uvs = mesh.mTextureCoords[mesh.HasTextureCoords(set) ? set : 0];
    primitive.uvs[set] =
        convert_all(uvs, mesh.mNumVertices, [](const aiVector3D& uv) { return Float2{uv.x, 1 - uv.y}; });
  }
  if (with_colors) primitive.colors = read_colors(mesh);
  decode_srgb(primitive.colors);
  if (deformers) {
    primitive.joint_weights = std::move(deformers->joint_weights);
    primitive.morph_targets = std::move(deformers->morph_targets);
    if (deformers->mirrored) flip_winding(primitive);
  } else if (const PosedMesh* posed = hierarchy.find_pose(mesh)) {
    primitive.positions = posed->positions;
    primitive.normals = posed->normals;
    if (posed->mirrored) flip_winding(primitive);
  } else if (mesh.HasBones()) {
    apply_skin(primitive, blend_joints(mesh, hierarchy));
  }
  join_equal_vertices(primitive);
  return primitive;
}

}  // namespace warpath::import::assimp
