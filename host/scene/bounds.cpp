#include "host/scene/bounds.h"

#include "host/scene/animation/clip_bounds.h"
#include "host/scene/animation/pose.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

// Up to this many, the hull is the corners of the triangles themselves, and beyond it those of each mesh's box.
constexpr std::uint64_t max_hull_corners = 6000000;

std::vector<Double3> box_corners(const std::vector<Double3>& points) {
  if (points.size() <= 8) return points;
  Extent box;
  for (const Double3& point : points) box.grow(point);
  const std::array<Double3, 8> corners = box.corners();
  return {corners.begin(), corners.end()};
}

}  // namespace

void Extent::grow(const Double3& point) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    lower[axis] = std::min(lower[axis], point[axis]);
    upper[axis] = std::max(upper[axis], point[axis]);
  }
}

std::array<Double3, 8> Extent::corners() const {
  std::array<Double3, 8> all{};
  for (unsigned i = 0; i < 8; ++i) {
    for (unsigned axis = 0; axis < 3; ++axis) all[i][axis] = ((i >> axis & 1U) != 0 ? upper : lower)[axis];
  }
  return all;
}

// Möller and Trumbore (1997).
double distance_to_triangle(const Double3& a, const Double3& b, const Double3& c, const Double3& direction) {
  const Double3 normal = cross(b - a, c - a);
  const Double3 moment = cross(a, direction);
  const double scale = 1 / dot(normal, direction);
  const double u = dot(c - a, moment) * scale;
  const double v = dot(a - b, moment) * scale;
  return u >= 0 && v >= 0 && u + v <= 1 ? dot(normal, a) * scale : HUGE_VAL;
}

std::vector<Double3> used_vertices(const Mesh& mesh) {
  std::vector<Double3> points;
  for (const Primitive& primitive : mesh.primitives) {
    std::vector<bool> used(primitive.positions.size());
    for (const auto& triangle : primitive.triangles) {
      for (const std::uint32_t corner : triangle) used.at(corner) = true;
    }
    for (std::size_t i = 0; i < used.size(); ++i) {
      if (used[i]) points.push_back(widen(primitive.positions[i]));
    }
  }
  return points;
}

Bounds bounds_of(const Scene& scene) {
  std::vector<std::vector<Double3>> hulls;
  std::ranges::transform(scene.meshes, std::back_inserter(hulls), used_vertices);
  std::uint64_t corners = 0;
  for (const Instance& instance : scene.instances) corners += hulls.at(instance.mesh).size();
  if (corners > max_hull_corners) std::ranges::transform(hulls, hulls.begin(), box_corners);

  Bounds bounds;
  Extent extent;
  for (const Instance& instance : scene.instances) {
    if (is_animated(scene, instance)) continue;
    for (const Double3& point : hulls[instance.mesh])
      extent.grow(bounds.hull.emplace_back(map_point(instance.to_world, point)));
  }
  for (const Extent& box : boxes_over_clip(scene)) {
    for (const Double3& corner : box.corners()) extent.grow(bounds.hull.emplace_back(corner));
  }
  if (bounds.hull.empty()) return bounds;
  bounds.lower = extent.lower;
  bounds.upper = extent.upper;
  bounds.center = (extent.lower + extent.upper) * 0.5;
  if (extent.lower != extent.upper) bounds.radius = 0.5 * length(extent.upper - extent.lower);
  return bounds;
}

std::optional<double> distance_to_scene(const Scene& scene, const Double3& origin, const Double3& direction) {
  double nearest = HUGE_VAL;
  for (const Instance& instance : scene.instances) {
    for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
      const auto seen = [&](std::uint32_t i) {
        return map_point(instance.to_world, widen(primitive.positions[i])) - origin;
      };
      for (const auto& [a, b, c] : primitive.triangles) {
        const double distance = distance_to_triangle(seen(a), seen(b), seen(c), direction);
        if (distance > 0 && distance < nearest) nearest = distance;
      }
    }
  }
  return nearest < HUGE_VAL ? std::optional(nearest) : std::nullopt;
}

}  // namespace warpath
