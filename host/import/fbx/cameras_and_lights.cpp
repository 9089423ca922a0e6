#include "host/import/fbx/cameras_and_lights.h"

#include <optional>
#include <span>

#include "host/import/common/cameras_and_lights.h"

namespace warpath::import::fbx {
namespace {

using assimp::Hierarchy;
using assimp::vector_of;

// Assimp ties a camera or a light to its node by name alone. Those of one name take, in turn, the nodes of that name
// that hold no mesh.
class NodeFinder {
 public:
  explicit NodeFinder(const Hierarchy& hierarchy) : hierarchy_(hierarchy) {}

  // An index in Hierarchy::nodes.
  std::optional<std::size_t> next(const std::string& name) {
    const std::span<const std::size_t> nodes = hierarchy_.named(name);
    if (nodes.empty()) return {};
    std::size_t& index = next_index_[name];
    while (index + 1 < nodes.size() && hierarchy_.nodes[nodes[index]].node->mNumMeshes > 0) ++index;
    return nodes[std::min(index++, nodes.size() - 1)];
  }

 private:
  const Hierarchy& hierarchy_;
  std::map<std::string, std::size_t> next_index_;
};

// FBX gives whole angles for cones, and Assimp half the horizontal angle for cameras.
Camera read_camera(const aiCamera& source) {
  Camera camera{source.mName.C_Str(), vector_of(source.mPosition), vector_of(source.mLookAt), vector_of(source.mUp)};
  camera.aspect = source.mAspect;
  camera.fov = fov_of(half_height_of(std::tan(source.mHorizontalFOV), camera.aspect));
  return camera;
}

std::optional<Light> read_light(const aiLight& source, Warnings& warnings) {
  Light light{source.mName.C_Str()};
  if (source.mType == aiLightSource_DIRECTIONAL) {
    light.kind = Light::Kind::directional;
  } else if (source.mType == aiLightSource_SPOT) {
    light.kind = Light::Kind::spot;
    light.outer_cone = source.mAngleOuterCone / 2;
    light.inner_cone = source.mAngleInnerCone / 2;
  } else if (source.mType != aiLightSource_POINT) {
    warnings.add(light_type_warning(light.name));
    return std::nullopt;
  }
  if (light.kind != Light::Kind::directional && source.mAttenuationQuadratic == 0)
    warnings.add(falloff_warning(light.name));
  light.intensity = {source.mColorDiffuse.r, source.mColorDiffuse.g, source.mColorDiffuse.b};
  light.direction = narrow(vector_of(source.mDirection));
  return light;
}

}  // namespace

void add_cameras_and_lights(const aiScene& source, const Hierarchy& hierarchy, std::optional<assimp::Clip>& clip,
                            Scene& scene, Warnings& warnings) {
  const auto place = [&](const auto& object, std::optional<std::size_t> node) {
    const auto in_world = to_world_space(object, node ? hierarchy.nodes[*node].to_world : Transform{});
    return clip && node ? clip->place(object, in_world, *node) : in_world;
  };
  NodeFinder camera_nodes(hierarchy);
  for (const aiCamera* camera : std::span(source.mCameras, source.mNumCameras)) {
    scene.cameras.push_back(place(read_camera(*camera), camera_nodes.next(camera->mName.C_Str())));
  }
  NodeFinder light_nodes(hierarchy);
  for (const aiLight* given : std::span(source.mLights, source.mNumLights)) {
    const std::optional<std::size_t> node = light_nodes.next(given->mName.C_Str());
    if (node && hierarchy.nodes[*node].hidden) continue;
    if (const std::optional<Light> light = read_light(*given, warnings)) scene.lights.push_back(place(*light, node));
  }
}

}  // namespace warpath::import::fbx
