// The geometry of a hit in world space, and the origins of the rays that leave it.
#pragma once

#include "megakernel/shade/attributes.h"
#include "megakernel/shade/motion.h"

namespace warpath {

// A point on a triangle. It is computed from the corners, so that its error does not depend on the ray's length.
struct SurfacePoint {
  Vec3 position;
  Vec3 normal;      // unit, on the front
  float area;       // of the whole triangle
  float clearance;  // the offset along the normal that keeps a ray on its side despite rounding
};

// A ray's origin is offset from its triangle by these multiples of the position's magnitude along the normal, and of
// the largest coordinate of the triangle's edges.
inline constexpr float position_clearance = 0x1p-22F;
inline constexpr float edge_clearance = 0x1p-21F;

// `scaled_normal` is the cross product of the edges from corner a.
template <typename Math>
WARPATH_FUNCTION SurfacePoint point_on(const Triangle& corners, Vec3 scaled_normal, Vec2 at) {
  const Vec3 to_b = corners.b - corners.a;
  const Vec3 to_c = corners.c - corners.a;
  SurfacePoint point;
  point.position = corners.a + madd(to_b, at.x, to_c * at.y);
  // The square of a tiny or huge triangle's area would leave the range of a float.
  point.normal = normalize<Math>(scaled_normal * Math::reciprocal(max_component(abs(scaled_normal))));
  point.area = 0.5F * dot(point.normal, scaled_normal);
  // The position's rounding error is proportional to its magnitude, and the triangle test's to the triangle's size.
  point.clearance = fmaf(dot(abs(point.normal), abs(point.position)), position_clearance,
                         max_component(max(abs(to_b), abs(to_c))) * edge_clearance);
  return point;
}

// Moves `point` from an instance's space to the world. Returns the factor on heights above the surface.
template <typename Math>
WARPATH_FUNCTION float move_to_world(SurfacePoint& point, const Placement& placement) {
  const Matrix3& matrix = placement.to_world;
  const Vec3 normal = placement.normal_to_world(point.normal);
  const float height_scale = Math::reciprocal_sqrt(dot(normal, normal));
  // The transform adds rounding error here, and again when the next ray is moved back to object space.
  const Vec3 turned = abs(matrix) * abs(point.position);
  const Vec3 unturned = abs(placement.to_object) * turned;
  const float object_clearance = fmaf(dot(abs(point.normal), unturned), 0x1p-21F, point.clearance);
  point.position = placement.point_to_world(point.position);
  point.normal = normal * height_scale;
  point.area = Math::divide(point.area * fabsf(dot(matrix.x, cross(matrix.y, matrix.z))), height_scale);
  point.clearance =
      fmaf(dot(abs(point.normal), abs(point.position)), position_clearance, object_clearance * height_scale);
  return height_scale;
}

// A ray that leaves a decal or its wall must clear both.
template <typename Kernel>
WARPATH_FUNCTION void clear_decals(const SceneView& scene, const TriangleAttributes& triangle, SurfacePoint& point) {
  if (!Kernel::has(feature::overlays) || !triangle.coplanar || scene.version_1) return;
  point.clearance += coincidence_gap(scene.overlaps.wall_size, point.position);
}

// Both normals are turned to the side that the ray came from.
struct Surface : SurfacePoint {
  Vec3 smooth_normal;
  Vec3 tangent;      // zero if the mesh has none
  float handedness;  // the bitangent is handedness x cross(smooth_normal, tangent)
  float bulge;       // the height of the smooth surface above this point
  bool front;
  std::uint32_t id;
  std::uint32_t material;
  SurfaceAttributes attributes;
  bvh::Reference behind;  // a subtree that lies wholly behind this side, or no_reference

  // Whether a ray from origin_for() leaves the triangle's plane steeply enough that it cannot hit `behind`, whatever
  // the rounding.
  WARPATH_FUNCTION bool rises(Vec3 direction, bool through) const {
    return !through && dot(direction, normal) > 0x1p-12F * max_component(abs(direction));
  }

  // A flat triangle shadows itself where the smooth surface would still be lit, so grazing rays start on the smooth
  // surface (Hanika, "Hacking the Shadow Terminator", 2021). A ray that a shading normal sends below the triangle is
  // still traced. It hits the triangle again, so no light leaks through and none is lost.
  WARPATH_FUNCTION Vec3 origin_for(Vec3 direction, bool through) const {
    const float height = fmaf(bulge, saturate(fmaf(dot(direction, normal), -10, 1)), clearance);
    return madd(normal, through ? -clearance : height, position);
  }
};

// The barycentrics of a ray's known hit on a triangle, clamped to the triangle.
template <typename Math>
WARPATH_FUNCTION Vec2 barycentrics_at(const Triangle& corners, Vec3 scaled_normal, Vec3 origin, Vec3 direction) {
  const Vec3 moment = cross(corners.a - origin, direction);
  const float scale = Math::reciprocal(dot(scaled_normal, direction));
  const float b = saturate(dot(corners.c - corners.a, moment) * scale);
  return {b, clamp(dot(corners.a - corners.b, moment) * scale, 0.0F, 1 - b)};
}

// Fills the smooth normal, which is not yet of unit length, and the bulge, in the mesh's space.
WARPATH_FUNCTION void smooth(Surface& surface, const Triangle& corners, const Vec3 (&normals)[3], Vec2 at) {
  const auto& [a, b, c] = normals;
  surface.smooth_normal = interpolate(a, b, c, at);
  const Vec3 facing = surface.front ? surface.normal : -surface.normal;
  const auto rise = [&](Vec3 corner, Vec3 normal) {
    return max(dot(corner - surface.position, normal) * dot(normal, facing), 0.0F);
  };
  surface.bulge = interpolate(rise(corners.a, a), rise(corners.b, b), rise(corners.c, c), at);
}

WARPATH_FUNCTION std::uint32_t material_at(const SceneView& scene, const bvh::Hit& hit) {
  const std::uint32_t id = scene.tree.leaf<bvh::TriangleRecord>(hit.triangle).id();
  return bvh::load(scene.triangles + id).material;
}

template <typename Kernel>
WARPATH_FUNCTION Surface surface_at(const SceneView& scene, const bvh::Hit& hit, Vec3 origin, Vec3 direction,
                                    float time = 0) {
  using Math = typename Kernel::Math;
  const auto record = scene.tree.leaf<bvh::TriangleRecord>(hit.triangle);
  const Triangle corners = corners_at<Kernel>(scene, hit.triangle, record, time);
  const TriangleAttributes triangle = bvh::load(scene.triangles + record.id());
  Placement placement{};
  if (scene.has_instances<Kernel>()) {
    placement = placement_at<Kernel>(scene.tree, hit.instance, time);
    origin = placement.point_to_object(origin);
    direction = placement.to_object * direction;
  }

  const Vec3 scaled_normal = accurate_cross(corners.b - corners.a, corners.c - corners.a);
  const Vec2 at = barycentrics_at<Math>(corners, scaled_normal, origin, direction);
  Surface surface{point_on<Math>(corners, scaled_normal, at)};
  surface.front = dot(scaled_normal, direction) < 0;
  surface.id = record.id();
  surface.behind = record.subtree_behind(surface.front);
  surface.material = triangle.material;
  surface.attributes = attributes_at<Kernel>(scene, triangle, at);
  surface.handedness = 1;

  const bool has_tangents = Kernel::has(feature::normal_maps | feature::coatings) && triangle.has_tangents;
  const bool has_normals = Kernel::has(feature::vertex_normals) && triangle.has_normals;
  if (has_normals || has_tangents) {
    const Vertex vertices[3] = {bvh::load(scene.vertices + triangle.a), bvh::load(scene.vertices + triangle.b),
                                bvh::load(scene.vertices + triangle.c)};
    const auto normal = [&](int corner, std::uint32_t vertex) {
      return is_sliced<Kernel>(scene, hit.triangle) ? MovingVertices(scene.motion, time).normal<Math>(vertex)
                                                    : unpack_direction<Math>(vertices[corner].normal);
    };
    if (has_normals)
      smooth(surface, corners, {normal(0, triangle.a), normal(1, triangle.b), normal(2, triangle.c)}, at);
    if (has_tangents) {
      const auto tangent = [&](int corner) { return unpack_direction<Math>(vertices[corner].tangent & ~1U); };
      surface.tangent = interpolate(tangent(0), tangent(1), tangent(2), at);
      surface.handedness = (vertices[0].tangent & 1U) != 0 ? -1.0F : 1.0F;
    }
  }

  const bool is_smooth = dot(surface.smooth_normal, surface.smooth_normal) > 1e-8F;
  if (scene.has_instances<Kernel>()) {
    const Matrix3& matrix = placement.to_world;
    surface.bulge *= move_to_world<Math>(surface, placement);
    surface.smooth_normal = placement.normal_to_world(surface.smooth_normal);
    surface.tangent = matrix * surface.tangent;
    if (dot(matrix.x, cross(matrix.y, matrix.z)) < 0) surface.handedness = -surface.handedness;
  }

  if (is_blurred<Kernel>(scene)) surface.clearance *= moving_clearance;
  clear_decals<Kernel>(scene, triangle, surface);
  surface.smooth_normal = is_smooth ? normalize<Math>(surface.smooth_normal) : surface.normal;
  if (!surface.front) surface.normal = -surface.normal;
  if (dot(surface.smooth_normal, surface.normal) < 0) {
    // From behind, glTF reverses all three axes of the tangent frame.
    surface.smooth_normal = -surface.smooth_normal;
    surface.tangent = -surface.tangent;
    surface.handedness = -surface.handedness;
  }
  return surface;
}

}  // namespace warpath
