#include "host/import/assimp/nodes.h"

#include <span>

#include "host/import/classic/fixtures.h"
#include "host/import/limits.h"
#include "host/scene/transform.h"

namespace warpath::import::assimp {
namespace {

void walk(const aiNode& node, const Transform& parent, std::uint64_t level, std::vector<PlacedNode>& nodes) {
  depth_limit.check(level);
  const Transform to_world = parent * transform_of(node.mTransformation);
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) {
    if (child != nullptr) walk(*child, to_world, level + 1, nodes);
  }
  nodes.push_back({&node, to_world});
  node_limit.check(nodes.size());
}

Double3 vector_of(const aiVector3D& vector) { return {vector.x, vector.y, vector.z}; }

Camera placed(Camera camera, const Transform& to_world) {
  camera.eye = map_point(to_world, camera.eye);
  camera.forward = map_vector(to_world, camera.forward);
  camera.up = map_vector(to_world, camera.up);
  camera.orthographic_height *= length(camera.up);
  return camera;
}

Light placed(Light light, const Transform& to_world) {
  light.position = narrow(map_point(to_world, widen(light.position)));
  light.direction = narrow(unit(map_vector(to_world, widen(light.direction))));
  return light;
}

// Assimp ties a camera or a light to its node by name alone. Those of one name take, in turn, the nodes of that name
// that hold no mesh.
class NodeFinder {
 public:
  explicit NodeFinder(const Hierarchy& hierarchy) : hierarchy_(hierarchy) {}

  Transform next(const std::string& name) {
    const auto entry = hierarchy_.by_name.find(name);
    if (entry == hierarchy_.by_name.end()) return {};
    const std::vector<PlacedNode>& nodes = entry->second;
    std::size_t& place = places_[name];
    while (place + 1 < nodes.size() && nodes[place].node->mNumMeshes > 0) ++place;
    return nodes[std::min(place++, nodes.size() - 1)].to_world;
  }

 private:
  const Hierarchy& hierarchy_;
  std::map<std::string, std::size_t> places_;
};

// FBX gives whole angles for cones, and Assimp half the horizontal angle for cameras.
Camera fbx_camera(const aiCamera& source) {
  Camera camera{source.mName.C_Str(), vector_of(source.mPosition), vector_of(source.mLookAt), vector_of(source.mUp)};
  camera.aspect = source.mAspect;
  camera.fov = fov_of(half_height_of(std::tan(source.mHorizontalFOV), camera.aspect));
  return camera;
}

std::optional<Light> fbx_light(const aiLight& source, Warnings& warnings) {
  Light light{source.mName.C_Str()};
  if (source.mType == aiLightSource_DIRECTIONAL) {
    light.kind = Light::Kind::directional;
  } else if (source.mType == aiLightSource_SPOT) {
    light.kind = Light::Kind::spot;
    light.outer_cone = source.mAngleOuterCone / 2;
    light.inner_cone = source.mAngleInnerCone / 2;
  } else if (source.mType != aiLightSource_POINT) {
    warnings.add(unknown_light(light.name));
    return std::nullopt;
  }
  if (light.kind != Light::Kind::directional && source.mAttenuationQuadratic == 0)
    warnings.add(other_falloff(light.name));
  light.intensity = {source.mColorDiffuse.r, source.mColorDiffuse.g, source.mColorDiffuse.b};
  light.direction = narrow(vector_of(source.mDirection));
  return light;
}

}  // namespace

Transform transform_of(const aiMatrix4x4& matrix) {
  Transform map;
  for (unsigned row = 0; row < 3; ++row) std::copy_n(matrix[row], 4, map.rows[row].begin());
  return map;
}

Hierarchy::Hierarchy(const aiScene& scene) {
  walk(*scene.mRootNode, {}, 1, nodes);
  for (const PlacedNode& node : nodes) by_name[node.node->mName.C_Str()].push_back(node);
}

void add_fbx_cameras_and_lights(const aiScene& source, const Hierarchy& hierarchy, Scene& scene, Warnings& warnings) {
  NodeFinder camera_nodes(hierarchy);
  for (const aiCamera* camera : std::span(source.mCameras, source.mNumCameras)) {
    scene.cameras.push_back(placed(fbx_camera(*camera), camera_nodes.next(camera->mName.C_Str())));
  }
  NodeFinder light_nodes(hierarchy);
  for (const aiLight* given : std::span(source.mLights, source.mNumLights)) {
    const Transform to_world = light_nodes.next(given->mName.C_Str());
    if (const std::optional<Light> light = fbx_light(*given, warnings))
      scene.lights.push_back(placed(*light, to_world));
  }
}

void add_collada_cameras_and_lights(const PlainCollada& source, const Hierarchy& hierarchy, Scene& scene) {
  for (const auto& [node, to_world] : hierarchy.nodes) {
    const std::string name = node->mName.C_Str();
    if (source.cameras.contains(name)) scene.cameras.push_back(placed(source.cameras.at(name), to_world));
    if (source.lights.contains(name)) scene.lights.push_back(placed(source.lights.at(name), to_world));
  }
}

}  // namespace warpath::import::assimp
