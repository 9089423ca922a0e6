// The scene's geometry at a path's time. A kernel without feature::motion_blur reads it as the tree holds it.
#pragma once

#include "bvh/trace/traversal.h"
#include "megakernel/scene/scene_view.h"
#include "megakernel/shade/sampler.h"

namespace warpath {

// One for the whole path, so its time needs no state.
inline constexpr std::uint32_t time_dimension = 0xFFFFFFFEU;

// A placement between two keys is inverted in float, which rounds more than the host does.
inline constexpr float moving_clearance = 4;

template <typename Kernel>
WARPATH_FUNCTION bool is_blurred(const SceneView& scene) {
  return Kernel::has(feature::motion_blur) && scene.motion.blurs;
}

template <typename Kernel>
WARPATH_FUNCTION float time_of(const SceneView& scene, const Sampler& sampler) {
  return is_blurred<Kernel>(scene) ? sampler.one(time_dimension) : 0;
}

// An instance is hidden where its matrix is singular.
template <typename Math>
WARPATH_FUNCTION Placement between(const Placement& from, const Placement& to, float share) {
  const Matrix3 m{mix(from.to_world.x, to.to_world.x, share), mix(from.to_world.y, to.to_world.y, share),
                  mix(from.to_world.z, to.to_world.z, share)};
  const Vec3 a = cross(m.y, m.z);
  const Vec3 b = cross(m.z, m.x);
  const Vec3 c = cross(m.x, m.y);
  const float determinant = dot(m.x, a);
  if (!(fabsf(determinant) > 1e-36F)) return hidden_placement();
  const float scale = Math::reciprocal(determinant);
  return {{Vec3{a.x, b.x, c.x} * scale, Vec3{a.y, b.y, c.y} * scale, Vec3{a.z, b.z, c.z} * scale},
          mix(from.translation, to.translation, share),
          m};
}

template <typename Kernel>
WARPATH_FUNCTION Placement placement_at(const bvh::View& tree, std::uint32_t instance, float time) {
  const bvh::PlacementRecord record = bvh::load(tree.placements + instance);
  if constexpr (Kernel::has(feature::motion_blur)) {
    if (record.segments > 0) {
      const KeyPlace place = KeyPlace::of(time, record.segments);
      const bvh::PlacementRecord* keys = tree.placements + record.first_key + place.first;
      const Placement from = bvh::load(keys);
      const Placement to = bvh::load(keys + 1);
      if (!is_hidden(from) && !is_hidden(to)) return between<typename Kernel::Math>(from, to, place.share);
      return bvh::load(keys + (place.share < 0.5F ? 0 : 1));  // it appears or vanishes half way
    }
  }
  return record;
}

// Whether the instance's vertices have keys.
template <typename Kernel>
WARPATH_FUNCTION bool is_deforming(const SceneView& scene, std::uint32_t instance) {
  return Kernel::has(feature::deformation_blur) && scene.motion.vertex_segments > 0 &&
         scene.tree.placements[instance].deforms != 0;
}

template <typename Kernel>
WARPATH_FUNCTION bool is_sliced(const SceneView& scene, bvh::Reference reference) {
  return Kernel::has(feature::deformation_blur) && scene.motion.is_sliced(reference);
}

// The corners of a triangle that a ray of this time has hit, in its mesh's space.
template <typename Kernel>
WARPATH_FUNCTION Triangle corners_at(const SceneView& scene, bvh::Reference triangle, const bvh::TriangleRecord& record,
                                     float time) {
  const Triangle from = record.corners();
  if (!is_sliced<Kernel>(scene, triangle)) return from;
  const Triangle to = scene.tree.leaf<bvh::TriangleRecord>(triangle + scene.motion.slice_stride).corners();
  const float share = KeyPlace::of(time, scene.motion.vertex_segments).share;
  return {mix(from.a, to.a, share), mix(from.b, to.b, share), mix(from.c, to.c, share)};
}

// The vertices of a mesh that is deforming, for emitters and normals. Their positions have the bits of corners_at().
class MovingVertices {
 public:
  WARPATH_FUNCTION MovingVertices(const SceneMotion& motion, float time)
      : place_(KeyPlace::of(time, motion.vertex_segments)),
        keys_(motion.vertex_keys),
        stride_(motion.vertex_segments + 1) {}

  WARPATH_FUNCTION Triangle corners(const TriangleAttributes& triangle) const {
    const auto at = [&](std::uint32_t vertex) {
      return mix(key(vertex, 0).position, key(vertex, 1).position, place_.share);
    };
    return {at(triangle.a), at(triangle.b), at(triangle.c)};
  }

  // Of nearly unit length.
  template <typename Math>
  WARPATH_FUNCTION Vec3 normal(std::uint32_t vertex) const {
    return mix(unpack_direction<Math>(key(vertex, 0).normal), unpack_direction<Math>(key(vertex, 1).normal),
               place_.share);
  }

 private:
  WARPATH_FUNCTION VertexKey key(std::uint32_t vertex, std::uint32_t next) const {
    return bvh::load(keys_ + (vertex * stride_ + place_.first + next));
  }

  KeyPlace place_;
  const VertexKey* keys_;
  std::uint32_t stride_;
};

// For bvh::Traversal, as bvh::AtRest.
template <typename Kernel>
struct AtTime {
  const SceneView& scene;
  float time;

  WARPATH_FUNCTION Placement placement(const bvh::View& tree, std::uint32_t instance) const {
    return placement_at<Kernel>(tree, instance, time);
  }

  WARPATH_FUNCTION bvh::Reference root(bvh::Reference of_mesh) const {
    if (!is_sliced<Kernel>(scene, of_mesh)) return of_mesh;
    return of_mesh + KeyPlace::of(time, scene.motion.vertex_segments).first * scene.motion.slice_stride;
  }

  WARPATH_FUNCTION bvh::Projection project(const bvh::View& tree, bvh::Reference triangle,
                                           const bvh::ShearedRay& ray) const {
    if constexpr (Kernel::has(feature::deformation_blur)) {
      const bvh::Reference x = add_byte<0>(triangle, ray.rows);
      const bvh::Reference y = add_byte<1>(triangle, ray.rows);
      const bvh::Reference z = add_byte<2>(triangle, ray.rows);
      auto row_x = tree.leaf<bvh::TriangleRow>(x);
      auto row_y = tree.leaf<bvh::TriangleRow>(y);
      auto row_z = tree.leaf<bvh::TriangleRow>(z);
      // A still triangle is mixed with itself. A branch takes more registers, and pays only if nothing deforms.
      if (!Kernel::has_everything || scene.motion.slice_stride > 0) {
        const std::uint32_t stride = scene.motion.is_sliced(triangle) ? scene.motion.slice_stride : 0;
        const float share = KeyPlace::of(time, scene.motion.vertex_segments).share;
        const auto moved = [&](const bvh::TriangleRow& from, bvh::Reference row) {
          const auto to = tree.leaf<bvh::TriangleRow>(row + stride);
          return bvh::TriangleRow{mix(from.a, to.a, share), mix(from.b, to.b, share), mix(from.c, to.c, share),
                                  from.word};
        };
        row_x = moved(row_x, x);
        row_y = moved(row_y, y);
        row_z = moved(row_z, z);
      }
      return bvh::project(row_x, row_y, row_z, ray);
    } else {
      return bvh::project(tree, triangle, ray);
    }
  }
};

}  // namespace warpath
