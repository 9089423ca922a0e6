#include <span>

#include <warpath/placement.h>

#include "host/scene/animation/clip_bounds.h"
#include "host/scene/animation/pose.h"
#include "host/scene/bounds.h"
#include "host/scene/check_scene.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

// A mesh's vertices under a binary tree of boxes, so that an instance maps only those that may extend the bounds.
class VertexTree {
 public:
  explicit VertexTree(const Mesh& mesh) : points_(used_vertices(mesh)) {
    while (leaves_ * leaf_size < points_.size()) leaves_ *= 2;
    boxes_.resize(2 * leaves_);
    for (std::size_t i = 0; i < points_.size(); ++i) boxes_[leaves_ + i / leaf_size].grow(points_[i]);
    for (std::size_t node = boxes_.size() - 1; node > 1; --node) {
      if (is_empty(boxes_[node])) continue;
      for (const Double3& corner : {boxes_[node].lower, boxes_[node].upper}) boxes_[node / 2].grow(corner);
    }
  }

  void grow(Extent& extent, const Transform& map, std::size_t node = 1) const {
    if (is_empty(boxes_[node]) || holds(extent, boxes_[node], map)) return;
    if (node < leaves_) {
      for (const std::size_t child : {2 * node, 2 * node + 1}) grow(extent, map, child);
      return;
    }
    const std::size_t first = (node - leaves_) * leaf_size;
    for (const Double3& point : std::span(points_).subspan(first, std::min(leaf_size, points_.size() - first)))
      extent.grow(map_point(map, point));
  }

  static bool is_empty(const Extent& box) { return box.lower[0] > box.upper[0]; }

 private:
  static constexpr std::size_t leaf_size = 32;

  static bool holds(const Extent& extent, const Extent& box, const Transform& map) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto& row = map.rows[axis];
      double low = 0;
      double high = 0;
      for (std::size_t i = 0; i < 3; ++i) {
        low += std::min(row[i] * box.lower[i], row[i] * box.upper[i]);
        high += std::max(row[i] * box.lower[i], row[i] * box.upper[i]);
      }
      if (low + row[3] < extent.lower[axis] || high + row[3] > extent.upper[axis]) return false;
    }
    return true;
  }

  std::vector<Double3> points_;
  std::size_t leaves_ = 1;
  std::vector<Extent> boxes_;  // the children of n are 2n and 2n + 1
};

void scale_camera(Camera& camera, double scale) {
  if (camera.intrinsics && camera.orthographic_height > 0) {
    camera.intrinsics->fx /= scale;
    camera.intrinsics->fy /= scale;
  }
  for (double* size : {&camera.orthographic_height, &camera.znear, &camera.zfar}) *size *= scale;
}

}  // namespace

BoundingBox bounding_box(const Scene& scene) {
  check_scene(scene);
  const std::vector<VertexTree> trees(scene.meshes.begin(), scene.meshes.end());
  Extent extent;
  for (const Instance& instance : scene.instances) {
    if (!is_animated(scene, instance)) trees[instance.mesh].grow(extent, instance.to_world);
  }
  for (const Extent& box : boxes_over_clip(scene)) {
    for (const Double3& corner : {box.lower, box.upper}) extent.grow(corner);
  }
  return VertexTree::is_empty(extent) ? BoundingBox{} : BoundingBox{extent.lower, extent.upper};
}

Normalization normalize_scene(Scene& scene) {
  const auto [low, high] = bounding_box(scene);
  const double longest = std::ranges::max(high - low);
  const double scale = std::isnormal(longest) ? 1 / longest : 1;
  const Double3 center = (low + high) * 0.5;
  const auto moved = [&](const Double3& point) { return (point - center) * scale; };
  const auto move = [&](Transform& map) {
    map = from_columns(column(map, 0) * scale, column(map, 1) * scale, column(map, 2) * scale, moved(column(map, 3)));
  };
  if (scene.animation) move(scene.animation->to_world);
  for (Instance& instance : scene.instances) {
    if (!instance.node) move(instance.to_world);
  }
  for (Medium& medium : scene.media) {
    medium.extinction = narrow(widen(medium.extinction) * (1 / scale));
    if (medium.box) move(*medium.box);
  }
  for (Material& material : scene.materials) material.attenuation_distance *= scale;
  for (Light& light : scene.lights) {
    if (light.kind == Light::Kind::directional) continue;
    if (!light.node) set_position(light, moved(position_of(light)));
    if (light.kind == Light::Kind::area) {
      for (float& side : light.size) side *= scale;
    } else if (light.kind == Light::Kind::sphere) {
      light.radius *= scale;
    } else {
      light.intensity = narrow(widen(light.intensity) * (scale * scale));
      light.range *= scale;
    }
  }
  for (Camera& camera : scene.cameras) {
    if (!camera.node) camera.eye = moved(camera.eye);
    scale_camera(camera, scale);
  }
  if (scene.origin != Double3{}) scene.origin = moved(scene.origin);
  return {scale, moved({})};
}

}  // namespace warpath
