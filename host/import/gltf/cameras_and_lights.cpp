#include "host/import/gltf/cameras_and_lights.h"

#include <map>
#include <numbers>

#include "host/scene/transform.h"

namespace warpath::import::gltf {
namespace {

Camera read_camera(const Value& source, const Transform& to_world) {
  Camera camera{source["name"].text(), column(to_world, 3), column(to_world, 2) * -1, column(to_world, 1)};
  const bool orthographic = source["type"].text() == "orthographic";
  const Value lens = source[orthographic ? "orthographic" : "perspective"];
  camera.znear = lens["znear"].number(camera.znear);
  camera.zfar = lens["zfar"].number(camera.zfar);
  if (orthographic) {
    camera.orthographic_height = 2 * std::abs(lens["ymag"].number());
    camera.aspect = std::abs(lens["xmag"].number() / lens["ymag"].number());
  } else {
    camera.fov = lens["yfov"].number() * 180 / std::numbers::pi;
    camera.aspect = lens["aspectRatio"].number(0);
  }
  return camera;
}

Light::Kind read_kind(const Value& type) {
  if (type.text() == "point") return Light::Kind::point;
  if (type.text() == "spot") return Light::Kind::spot;
  if (type.text() == "directional") return Light::Kind::directional;
  type.fail("must be point, spot or directional");
}

Light read_light(const Value& source, const Transform& to_world) {
  Light light{source["name"].text(), read_kind(source["type"])};
  light.intensity = narrow(source["color"].colour({1, 1, 1}) * source["intensity"].number(1));
  set_position(light, column(to_world, 3));
  light.direction = narrow(unit(column(to_world, 2) * -1));
  light.inner_cone = source["spot"]["innerConeAngle"].number(light.inner_cone);
  light.outer_cone = source["spot"]["outerConeAngle"].number(light.outer_cone);
  light.range = source["range"].number(light.range);
  return light;
}

}  // namespace

std::vector<Camera> read_cameras(const Document& document, const std::vector<PlacedNode>& nodes,
                                 std::optional<Clip>& clip, Warnings& warnings) {
  std::map<std::size_t, std::vector<std::size_t>> nodes_by_camera;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Value index = document["nodes"].at(i)["camera"];
    if (!nodes[i].in_scene || !index) continue;
    nodes_by_camera[index.index_in(document["cameras"])].push_back(i);
    if (nodes[i].hidden) warnings.add_correction("cameras on hidden glTF nodes are kept");
  }
  std::vector<Camera> cameras;
  for (const auto& [index, users] : nodes_by_camera) {
    for (const std::size_t user : users) {
      const bool is_animated = clip && (clip->builder.moves(user) || clip->cameras.contains(index));
      Camera& camera = cameras.emplace_back(
          read_camera(document["cameras"].at(index), is_animated ? Transform{} : nodes[user].to_world));
      if (is_animated) camera.node = clip->builder.attach(user, tracks_of(clip->cameras, index));
      const std::string node_name = document["nodes"].at(user)["name"].text();
      if (camera.name.empty() || (users.size() > 1 && !node_name.empty())) camera.name = node_name;
    }
  }
  return cameras;
}

std::vector<Light> read_lights(const Document& document, const std::vector<PlacedNode>& nodes,
                               std::optional<Clip>& clip) {
  const Value sources = document.root().extension("KHR_lights_punctual")["lights"];
  std::vector<Light> lights;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Value index = document["nodes"].at(i).extension("KHR_lights_punctual")["light"];
    if (!index || !may_be_shown(nodes, i, clip)) continue;
    const bool is_animated = clip && (clip->builder.moves(i) || clip->lights.contains(index.whole()));
    Light& light =
        lights.emplace_back(read_light(index.item_of(sources), is_animated ? Transform{} : nodes[i].to_world));
    if (!is_animated) continue;
    const std::vector<AnimationTrack>& tracks = tracks_of(clip->lights, index.whole());
    light.node = clip->builder.attach(i, tracks);
    if (std::ranges::count(tracks, Property::color, &AnimationTrack::property) > 0) light.intensity = {1, 1, 1};
  }
  return lights;
}

}  // namespace warpath::import::gltf
