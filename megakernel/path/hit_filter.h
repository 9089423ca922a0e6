// What traversal asks about a hit on a filtered triangle. Each answer depends only on the ray and that triangle, so the
// order of the hits does not matter, and neither does meeting one twice.
#pragma once

#include "megakernel/path/path.h"
#include "megakernel/scene/decal_rank.h"
#include "megakernel/shade/bsdf.h"

namespace warpath {

// The absolute cosine between a unit direction and the normal of the triangle that it hits.
template <typename Kernel>
WARPATH_FUNCTION float cosine_at(const SceneView& scene, const bvh::Hit& hit, Vec3 direction, float time = 0) {
  using Math = typename Kernel::Math;
  const auto record = scene.tree.leaf<bvh::TriangleRecord>(hit.triangle);
  const Triangle corners = corners_at<Kernel>(scene, hit.triangle, record, time);
  Vec3 normal = accurate_cross(corners.b - corners.a, corners.c - corners.a);
  normal *= Math::reciprocal(max_component(abs(normal)));
  if (scene.has_instances<Kernel>())
    normal = placement_at<Kernel>(scene.tree, hit.instance, time).normal_to_world(normal);
  return max(fabsf(dot(normalize<Math>(normal), direction)), 1e-6F);
}

// Lets each channel of `path.unshadowed` through a pane with the probability of its transmittance, and zeroes the
// others. Returns whether any light is left. The three channels share one number, which is stratified over the samples.
template <typename Kernel>
WARPATH_FUNCTION bool passes_pane(const SceneView& scene, const bvh::Candidate& candidate, const Ray& ray, Path& path) {
  const Vec3 direction = normalize<typename Kernel::Math>(ray.direction);
  const Surface surface =
      surface_at<Kernel>(scene, candidate.hit, ray.origin, direction, time_of<Kernel>(scene, path.sampler));
  const Vec3 passed = pane_transmittance<Kernel>(scene, surface, direction);
  const std::uint32_t stream = hash(hash(path.dimension(Dimension::shadow_alpha)) + candidate.hit.instance);
  const float u = path.sampler.one(hash(stream ^ candidate.id));
  Vec3& light = path.unshadowed;
  light = {u < passed.x ? light.x : 0, u < passed.y ? light.y : 0, u < passed.z ? light.z : 0};
  return max_component(light) > 0;
}

// Orders surfaces that coincide. A decal comes before its wall, and the front of a solid before the back of one that it
// touches. A ray that leaves a nested solid's boundary starts just short of it, so as to find such a back, and here
// ignores the boundary that it has already crossed. Returns whether the hit counts.
template <typename Kernel>
WARPATH_FUNCTION bool order_coincident(const SceneView& scene, const MaterialRecord& material, std::uint32_t index,
                                       const Ray& ray, const Path& path, bvh::Candidate& candidate) {
  const bool solid = nests<Kernel>(scene, material);
  const float cosine = cosine_at<Kernel>(scene, candidate.hit, ray.direction, time_of<Kernel>(scene, path.sampler));
  const float gap = coincidence_gap(solid ? scene.overlaps.solid_size : scene.overlaps.wall_size,
                                    madd(ray.direction, candidate.hit.distance, ray.origin));
  if (solid && path.media.solids.contains(index) == candidate.front) {
    // Farther off, the hit shows that the path was wrong about where it is, and step() corrects that.
    if (candidate.hit.distance * cosine < 2.5F * gap || (candidate.front && path.bounces > 0)) return false;
  }
  const int gaps = solid ? int{!candidate.front} : 2 - decal_rank(material);
  // A hit's distance is rounded in proportion to itself.
  const float rounding = solid ? 0 : candidate.hit.distance * 0x1p-21F;
  candidate.delay = Kernel::Math::divide(static_cast<float>(gaps) * (gap + rounding), cosine);
  return true;
}

// `get_path` and `get_ray` are called only where they are needed, so they may be slow loads. `store_light` stores the
// `unshadowed` of the path that it is given.
template <typename Kernel, typename GetPath, typename GetRay, typename StoreLight>
WARPATH_FUNCTION auto hit_filter(const SceneView& scene, bool shadow, const GetPath& get_path, const GetRay& get_ray,
                                 const StoreLight& store_light) {
  return [&scene, shadow, &get_path, &get_ray, &store_light](bvh::Candidate& candidate) {
    constexpr Features rare =
        feature::doubled_faces | feature::panes | feature::overlays | feature::nested_solids | feature::shadow_segments;
    if (!Kernel::has(feature::alpha | rare)) return true;
    const TriangleAttributes triangle = bvh::load(scene.triangles + candidate.id);
    const MaterialRecord& material = scene.materials[triangle.material];
    if (Kernel::has(feature::doubled_faces) && triangle.front_only && !candidate.front && !scene.version_1)
      return false;
    // A null surface yields to any surface in its plane, such as the floor under a box of smoke. Where two touch, the
    // ray crosses only one, which is the front of the medium that it enters.
    if (Kernel::has(feature::shadow_segments) && material.is(MaterialRecord::null_surface)) {
      candidate.delay = (candidate.front ? 1.0F : 2.0F) * coincidence_gap(candidate.hit.distance, get_ray().origin);
      return true;
    }
    // A culled back yields to any surface in its plane. Only step() can note that the camera has passed a hull.
    if (Kernel::has(feature::culling) && !shadow && !candidate.front && material.is(MaterialRecord::culled)) {
      if (material.hull_bit == 0 && get_path().bounces == 0) return false;
      if (!scene.version_1) candidate.delay = candidate.hit.distance * 0x1p-17F;
    }
    if (Kernel::has(feature::alpha) && (!Kernel::has(rare) || material.alpha_rank() > 0)) {
      const auto white = [&] {
        const Path path = get_path();
        return path.sampler.white(path.dimension(shadow ? Dimension::shadow_alpha : Dimension::ray_alpha));
      };
      if (!passes_alpha_test<Kernel>(scene, triangle, candidate.hit.instance, candidate.id, candidate.at, white)) {
        return false;
      }
    }
    if (!Kernel::has(rare & ~feature::doubled_faces) || scene.version_1) return true;

    if (Kernel::has(feature::overlays) && material.hull_bit != 0) {
      const Path path = get_path();
      if (path.bounces > 0 && (path.passed_hulls & material.hull_bit) != 0) return false;
    }
    if (shadow) {
      if (!is_pane<Kernel>(scene, material)) return true;
      Path path = get_path();
      if (!passes_pane<Kernel>(scene, candidate, get_ray(), path)) return true;
      store_light(path);
      return false;
    }
    const bool coincides = (Kernel::has(feature::overlays) && triangle.coplanar) || nests<Kernel>(scene, material);
    return !coincides || order_coincident<Kernel>(scene, material, triangle.material, get_ray(), get_path(), candidate);
  };
}

}  // namespace warpath
