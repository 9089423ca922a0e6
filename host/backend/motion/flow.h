// Optical flow: where a point of a surface is seen in another frame.
#pragma once

#include "megakernel/scene/scene_view.h"
#include "megakernel/shade/camera.h"
#include "megakernel/shade/surface.h"

namespace warpath {

// The inverse of pinhole_ray(), in pixels. Returns false for a point that is not in front of the camera.
template <typename Math>
WARPATH_FUNCTION bool project_point(const CameraRecord& camera, Vec3 point, Vec2& pixel) {
  const Vec3 seen = Matrix3{camera.right, camera.down, camera.forward} * (point - camera.eye);
  if (!camera.orthographic && !(seen.z > 0)) return false;
  const float scale = camera.orthographic ? 1 : Math::reciprocal(seen.z);
  Vec2 on_film{seen.x * scale, seen.y * scale};
  if (camera.is_distorted) on_film = camera.distortion.distort<Math>(on_film).point;
  pixel = {Math::divide(on_film.x, camera.pixel_size.x) + camera.center.x,
           Math::divide(on_film.y, camera.pixel_size.y) + camera.center.y};
  return fabsf(pixel.x) + fabsf(pixel.y) < infinity;
}

// The next or the previous frame, in a device's memory.
struct OtherFrame {
  static constexpr std::uint32_t keys = 2;  // between one vertex and the next, since the two frames' keys alternate

  const CameraRecord* cameras;             // by view
  const bvh::PlacementRecord* placements;  // null if the geometry stays
  const VertexKey* vertex_keys;

  // Both ends of the flow are projected alike, so it is exactly zero where nothing moves.
  template <typename Math>
  WARPATH_FUNCTION Vec2 flow(const SceneView& scene, const CameraRecord& camera, std::uint32_t view, Ray ray,
                             const bvh::Hit& hit) const {
    const auto record = scene.tree.leaf<bvh::TriangleRecord>(hit.triangle);
    const Triangle corners = record.corners();
    const bool is_placed = scene.tree.placements != nullptr;
    const Placement placement = is_placed ? Placement{bvh::load(scene.tree.placements + hit.instance)} : Placement{};
    if (is_placed) ray = {placement.point_to_object(ray.origin), placement.to_object * ray.direction, ray.limit};
    const Vec2 at = barycentrics_at<Math>(corners, accurate_cross(corners.b - corners.a, corners.c - corners.a),
                                          ray.origin, ray.direction);
    const auto point_of = [&](const Triangle& t) { return t.a + madd(t.b - t.a, at.x, (t.c - t.a) * at.y); };
    const Vec3 now = is_placed ? placement.point_to_world(point_of(corners)) : point_of(corners);
    Vec3 then = now;
    if (placements != nullptr) {
      const bvh::PlacementRecord other = placements[hit.instance];
      if (is_hidden(other)) return {};
      const TriangleAttributes triangle = bvh::load(scene.triangles + record.id());
      const auto corner = [&](std::uint32_t vertex) { return vertex_keys[std::size_t{vertex} * keys].position; };
      then = other.point_to_world(point_of(
          other.deforms != 0 ? Triangle{corner(triangle.a), corner(triangle.b), corner(triangle.c)} : corners));
    }
    Vec2 from{};
    Vec2 to{};
    if (!project_point<Math>(camera, now, from) || !project_point<Math>(cameras[view], then, to)) return {};
    return {to.x - from.x, to.y - from.y};
  }
};

}  // namespace warpath
