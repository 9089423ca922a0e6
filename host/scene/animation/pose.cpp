#include "host/scene/animation/pose.h"

#include <map>
#include <numbers>
#include <utility>

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/scene/animation/tracks.h"
#include "host/scene/material_fields.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

constexpr double max_coordinate = 1e12;
constexpr double least_thickness = 1e-5;  // of a transform's greatest stretch; floats can still invert it

Double3 vector_of(const std::vector<double>& value) { return {value[0], value[1], value[2]}; }

float clamped(double value, double low, double high) { return static_cast<float>(std::clamp(value, low, high)); }

void multiply(Float3& color, const std::vector<double>& factors) {
  for (std::size_t i = 0; i < 3; ++i)
    color[i] = clamped(color[i] * factors[i % factors.size()], 0, material_table::max_value);
}

double norm(const Transform& map) {
  return length({length(column(map, 0)), length(column(map, 1)), length(column(map, 2))});
}

// The cofactors of a flat map take its null direction to its plane's normal, so adding them restores that direction.
std::optional<Transform> made_invertible(const Transform& map) {
  const Transform minors = cofactors(map);
  const double most = norm(map);
  const double area = norm(minors);
  const bool is_in_range =
      most > 1 / max_coordinate && most < max_coordinate && length(column(map, 3)) < max_coordinate;
  if (!is_in_range || !(area > least_thickness * most * most)) return std::nullopt;
  if (std::abs(determinant(map)) > least_thickness * most * area) return map;
  const double amount = (determinant(map) < 0 ? -1 : 1) * least_thickness * most / area;
  const auto thickened = [&](std::size_t axis) { return column(map, axis) + column(minors, axis) * amount; };
  return from_columns(thickened(0), thickened(1), thickened(2), column(map, 3));
}

// A node's own values at one time.
struct NodeState {
  Double3 translation;
  Quaternion rotation;
  Double3 scale;
  bool visible;

  NodeState(const AnimationNode& node, double time)
      : translation(node.translation), rotation(node.rotation), scale(node.scale), visible(node.visible) {
    for (const AnimationTrack& track : node.tracks) {
      if (track.property == Property::translation) translation = vector_of(value_at(track, time));
      if (track.property == Property::rotation) std::ranges::copy(value_at(track, time), rotation.begin());
      if (track.property == Property::scale) scale = vector_of(value_at(track, time));
      if (track.property == Property::visibility) visible = value_at(track, time)[0] != 0;
    }
  }
};

// The directions of a node's axes in the world, where each scale of 0 counts as 1.
Transform uncollapsed_axes(const Animation& animation, std::uint32_t node, double time) {
  Transform axes;
  for (std::optional<std::uint32_t> at = node; at; at = animation.nodes[*at].parent) {
    NodeState state(animation.nodes[*at], time);
    std::ranges::replace(state.scale, 0.0, 1.0);
    axes = compose({}, state.rotation, state.scale) * axes;
    if (const Transform& matrix = animation.nodes[*at].matrix; determinant(matrix) != 0) axes = matrix * axes;
  }
  return animation.to_world * axes;
}

// As in KHR_texture_transform.
struct UvTransform {
  std::vector<double> offset{0, 0}, rotation{0}, scale{1, 1};

  std::array<float, 6> rows() const {
    const double cosine = std::cos(rotation[0]);
    const double sine = std::sin(rotation[0]);
    std::array<float, 6> rows{};
    std::ranges::transform(
        std::array{cosine * scale[0], sine * scale[1], offset[0], -sine * scale[0], cosine * scale[1], offset[1]},
        rows.begin(), [](double value) { return clamped(value, -1e9, 1e9); });
    return rows;
  }
};

void set_value(Material& material, const MaterialField& field, const std::vector<double>& value) {
  const auto [low, high] = field.range.value_or(MaterialField::Range{1e-18F, material_table::max_value});
  if (const auto* number = std::get_if<float Material::*>(&field.member)) {
    material.** number = clamped(value[0], low, high);
    return;
  }
  for (std::size_t i = 0; i < 3; ++i)
    (material.*std::get<Float3 Material::*>(field.member))[i] = clamped(value[i], low, high);
}

}  // namespace

bool deforms(const Primitive& primitive) {
  return !primitive.joint_weights.empty() || !primitive.morph_targets.empty();
}

bool deforms(const Mesh& mesh) {
  return std::ranges::any_of(mesh.primitives, [](const Primitive& primitive) { return deforms(primitive); });
}

bool is_animated(const Scene& scene, const Instance& instance) {
  const Mesh& mesh = scene.meshes.at(instance.mesh);
  return instance.node || !mesh.joints.empty() || mesh.morph_node;
}

Pose::Pose(const Animation& animation, double time)
    : animation_(animation), time_(time), unit_(length(column(animation.to_world, 0))) {
  transforms_.reserve(animation.nodes.size());
  for (const AnimationNode& node : animation.nodes) {
    const auto [translation, rotation, scale, visible] = NodeState(node, time);
    const Transform own = node.matrix * compose(translation, rotation, scale);
    transforms_.push_back(node.parent ? transforms_[*node.parent] * own : own);
    shown_.push_back(visible && (!node.parent || shown_[*node.parent]));
  }
}

Transform Pose::to_world(std::uint32_t node) const { return animation_.to_world * transforms_[node]; }

std::optional<Transform> Pose::to_world(const Instance& instance) const {
  if (!instance.node) return instance.to_world;
  return shown_[*instance.node] ? made_invertible(to_world(*instance.node) * instance.to_world) : std::nullopt;
}

std::optional<Light> Pose::of(Light light) const {
  if (!light.node) return light;
  const std::uint32_t node = *std::exchange(light.node, std::nullopt);
  const Transform map = to_world(node);
  if (light.kind != Light::Kind::directional) set_position(light, map_point(map, position_of(light)));
  if (light.kind != Light::Kind::point && light.kind != Light::Kind::sphere)
    light.direction = narrow(unit(map_vector(map, widen(light.direction))));
  if (light.kind == Light::Kind::area) light.up = narrow(unit(map_vector(map, widen(light.up))));
  if (!shown_[node] || light.direction == Float3{} || !(length(position_of(light)) < max_coordinate))
    return std::nullopt;
  for (const AnimationTrack& track : animation_.nodes[node].tracks) {
    if (track.property < Property::color) continue;
    const std::vector<double> value = value_at(track, time_);
    if (track.property == Property::color || track.property == Property::intensity) multiply(light.intensity, value);
    if (track.property == Property::range) light.range = clamped(value[0] * unit_, 1 / max_coordinate, max_coordinate);
    if (track.property == Property::inner_cone) light.inner_cone = clamped(value[0], 0, std::numbers::pi / 2);
    if (track.property == Property::outer_cone) light.outer_cone = clamped(value[0], 0, std::numbers::pi / 2);
  }
  light.inner_cone = std::min(light.inner_cone, light.outer_cone);
  return light;
}

Camera Pose::of(Camera camera) const {
  if (!camera.node) return camera;
  const std::uint32_t node = *std::exchange(camera.node, std::nullopt);
  if (node >= transforms_.size()) throw Error("the camera names a node that the scene's animation lacks");
  const Transform map = to_world(node);
  camera.eye = map_point(map, camera.eye);
  const bool is_collapsed = std::abs(determinant(map)) <= 1e-14 * std::pow(norm(map), 3);
  const Transform axes = is_collapsed ? uncollapsed_axes(animation_, node, time_) : map;
  camera.forward = unit(map_vector(axes, camera.forward));
  camera.up = unit_across(map_vector(axes, camera.up), camera.forward);
  if (camera.forward == Double3{} || camera.up == Double3{} || !(length(camera.eye) < max_coordinate)) {
    throw Error(fmt::format("camera \"{}\" has no valid position or direction at {:g} s; choose another view",
                            camera.name, time_));
  }
  for (const AnimationTrack& track : animation_.nodes[node].tracks) {
    const double value = value_at(track, time_)[0];
    const double size = std::min(value * unit_, max_coordinate);
    if (track.property == Property::fov) camera.fov = std::clamp(value, 1e-3, 179.9);
    if (track.property == Property::orthographic_height) camera.orthographic_height = std::max(std::abs(size), 1e-12);
    if (track.property == Property::znear) camera.znear = std::max(size, 0.0);
    if (track.property == Property::zfar) camera.zfar = size;
  }
  if (!(camera.zfar > camera.znear)) camera.zfar = Camera{}.zfar;
  return camera;
}

Material Pose::of(Material material) const {
  if (!material.node) return material;
  std::map<const MaterialField*, UvTransform> transforms;
  for (const AnimationTrack& track : animation_.nodes[*std::exchange(material.node, std::nullopt)].tracks) {
    std::vector<double> value = value_at(track, time_);
    if (track.property == Property::base_color) {
      for (std::size_t i = 0; i < 3; ++i) material.base_color[i] = clamped(value[i], 0, 1);
      material.alpha = clamped(value[3], 0, 1);
    } else if (track.property == Property::emission || track.property == Property::emission_strength) {
      multiply(material.emission, value);
    } else if (track.property == Property::material_value) {
      if (track.field.ends_with("attenuationDistance")) value[0] *= unit_;
      set_value(material, *field_of(track), value);
    } else if (track.property > Property::material_value) {
      UvTransform& transform = transforms[field_of(track)];
      (track.property == Property::uv_offset  ? transform.offset
       : track.property == Property::uv_scale ? transform.scale
                                              : transform.rotation) = value;
    }
  }
  for (const auto& [field, transform] : transforms) {
    if (auto& texture = material.*std::get<TextureMember>(field->member)) texture->uv_transform = transform.rows();
  }
  return material;
}

MeshPose Pose::of(const Mesh& mesh) const {
  MeshPose pose;
  pose.joints.reserve(mesh.joints.size());
  for (const Joint& joint : mesh.joints) pose.joints.push_back(transforms_[joint.node] * joint.inverse_bind);
  if (!mesh.morph_node) return pose;
  const AnimationNode& node = animation_.nodes[*mesh.morph_node];
  pose.weights.assign(node.weights.begin(), node.weights.end());
  for (const AnimationTrack& track : node.tracks) {
    if (track.property == Property::weights) pose.weights = value_at(track, time_);
  }
  return pose;
}

}  // namespace warpath
