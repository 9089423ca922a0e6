// Tracing the ray through each pixel's centre, and writing what it meets. It is a kernel of its own, so the path
// tracer's kernels pay nothing for it.
#pragma once

#include <array>

#include <warpath/device.h>
#include <warpath/settings.h>

#include "host/backend/motion/flow.h"
#include "host/compile/source_ids.h"
#include "megakernel/path/hit_filter.h"

namespace warpath {

inline constexpr std::size_t gbuffer_layers = static_cast<std::size_t>(GBufferLayer::flow_backward) + 1;

// All pointers are to the device's memory.
struct GBufferTask {
  RenderView render;  // its film is not used
  TreeLayout layout;
  SourceIdView ids;
  JobSlice jobs;  // of one sample
  OtherFrame next, previous;

  // By GBufferLayer; null for one that is not wanted. Each is indexed [view][y][x][channel].
  std::array<void*, gbuffer_layers> layers;

  template <typename Math, typename Node>
  WARPATH_FUNCTION void run(std::uint32_t index) const {
    using Kernel = KernelTraits<feature::general, Math, Node>;
    const Job job = jobs[index];
    const ViewRecord& view = render.views[job.view];
    const Ray ray = central_ray<Math>(view.camera, render.left + job.x, render.top + job.y);
    const SceneMotion& motion = render.scene.motion;
    const SceneView& scene = motion.has_worlds() ? motion.variants[render.world_of(job.view)] : render.scene;
    const Seen seen = trace<Kernel>(scene, view, ray);
    const std::size_t pixel = (std::size_t{job.view} * render.height + job.y) * render.width + job.x;
    const Values values = seen.hit.found() ? values_at<Kernel>(scene, view.camera, ray, seen) : Values{};
    write(GBufferLayer::depth, pixel, values.depth);
    write(GBufferLayer::distance, pixel, values.distance);
    write(GBufferLayer::position, pixel, values.position);
    write(GBufferLayer::normal, pixel, values.normal);
    write(GBufferLayer::geometric_normal, pixel, values.geometric_normal);
    write(GBufferLayer::camera_normal, pixel, values.camera_normal);
    write(GBufferLayer::albedo, pixel, values.albedo);
    write(GBufferLayer::roughness, pixel, values.roughness);
    write(GBufferLayer::metallic, pixel, values.metallic);
    write(GBufferLayer::uv, pixel, values.uv);
    write(GBufferLayer::instance, pixel, values.source.instance);
    write(GBufferLayer::material, pixel, values.material);
    write(GBufferLayer::triangle, pixel, values.source.triangle);
    const auto write_flow = [&](GBufferLayer layer, const OtherFrame& other) {
      if (!wants(layer)) return;
      write(layer, pixel, seen.hit.found() ? other.flow<Math>(scene, view.camera, job.view, ray, seen.hit) : Vec2{});
    };
    write_flow(GBufferLayer::flow, next);
    write_flow(GBufferLayer::flow_backward, previous);
  }

 private:
  static constexpr int max_back_faces = 1 << 16;

  struct Seen {
    bvh::Hit hit;
    float distance;  // from the start of the central ray
    Surface surface;
  };

  struct Values {
    float depth, distance;
    Vec3 position, normal, geometric_normal, camera_normal, albedo;
    float roughness, metallic;
    Vec2 uv;
    SourceTriangleId source;
    std::uint32_t material;
  };

  template <typename... Layers>
  WARPATH_FUNCTION bool wants(Layers... wanted) const {
    return ((layers[static_cast<std::size_t>(wanted)] != nullptr) || ...);
  }

  // By words, since an array is aligned only to them.
  template <typename Value>
  WARPATH_FUNCTION void write(GBufferLayer layer, std::size_t pixel, const Value& value) const {
    using Words = std::array<std::uint32_t, sizeof(Value) / 4>;
    if (wants(layer)) static_cast<Words*>(layers[static_cast<std::size_t>(layer)])[pixel] = bits_as<Words>(value);
  }

  // As hit_filter() for a camera ray, but alpha has a threshold.
  template <typename Kernel>
  static WARPATH_FUNCTION bool accepts(const SceneView& scene, const Ray& ray, bvh::Candidate& candidate) {
    const TriangleAttributes triangle = bvh::load(scene.triangles + candidate.id);
    const MaterialRecord& material = scene.materials[triangle.material];
    if (triangle.front_only && !candidate.front) return false;
    if (material.alpha_rank() > 0 &&
        opacity<Kernel>(scene, material, attributes_at<Kernel>(scene, triangle, candidate.at)) < 0.5F) {
      return false;
    }
    if (material.is(MaterialRecord::null_surface)) return false;
    if (!triangle.coplanar) return true;
    const float gap =
        coincidence_gap(scene.overlaps.wall_size, madd(ray.direction, candidate.hit.distance, ray.origin));
    candidate.delay = Kernel::Math::divide(static_cast<float>(2 - material.alpha_rank()) * gap,
                                           cosine_at<Kernel>(scene, candidate.hit, ray.direction));
    return true;
  }

  // Without the delay that orders decals.
  template <typename Math>
  static WARPATH_FUNCTION float distance_of(const bvh::View& tree, const bvh::Hit& hit, Ray ray) {
    if (tree.placements != nullptr) {
      const Placement placement = bvh::load(tree.placements + hit.instance);
      ray = {placement.point_to_object(ray.origin), placement.to_object * ray.direction, ray.limit};
    }
    const auto sheared = bvh::ShearedRay::of<Math>(ray.origin, ray.direction);
    return bvh::distance_to<Math>(bvh::project(tree, hit.triangle, sheared), sheared);
  }

  // Passes what the camera does not see: clipped geometry and culled back faces.
  template <typename Kernel>
  static WARPATH_FUNCTION Seen trace(const SceneView& scene, const ViewRecord& view, const Ray& central) {
    using Math = typename Kernel::Math;
    const float per_depth = Math::reciprocal(dot(central.direction, view.camera.forward));
    Ray ray{madd(central.direction, view.znear * per_depth, central.origin), central.direction, infinity};
    const auto filter = [&](bvh::Candidate& candidate) { return accepts<Kernel>(scene, ray, candidate); };
    for (int passed = 0; passed < max_back_faces; ++passed) {
      const bvh::Hit hit = bvh::trace<Math, typename Kernel::Node>(scene.tree, ray, false, filter);
      if (!hit.found()) break;
      const Surface surface = surface_at<Kernel>(scene, hit, ray.origin, ray.direction);
      const float ahead = scene.overlaps.wall_size > 0 ? distance_of<Math>(scene.tree, hit, ray) : hit.distance;
      const float distance = dot(ray.origin - central.origin, ray.direction) + ahead;
      if (distance > view.zfar * per_depth) break;
      if (surface.front || !scene.materials[surface.material].is(MaterialRecord::culled))
        return {hit, distance, surface};
      // From the point on the ray, since the surface's own may lie to its side on a sliver.
      const Vec3 point = madd(ray.direction, ahead, ray.origin);
      ray.origin = madd(surface.normal, dot(surface.position - point, surface.normal) - 2 * surface.clearance, point);
    }
    return {{0, bvh::no_reference, 0}};
  }

  template <typename Kernel>
  WARPATH_FUNCTION Values values_at(const SceneView& scene, const CameraRecord& camera, const Ray& ray,
                                    const Seen& seen) const {
    const Surface& surface = seen.surface;
    Values values{.depth = camera.orthographic ? seen.distance : seen.distance * dot(ray.direction, camera.forward),
                  .distance = seen.distance,
                  .position = madd(ray.direction, seen.distance, ray.origin) + render.film.scene_origin,
                  .geometric_normal = surface.normal,
                  .uv = surface.attributes.uv.first};
    const MaterialRecord& material = scene.materials[surface.material];
    if (wants(GBufferLayer::normal, GBufferLayer::camera_normal, GBufferLayer::albedo)) {
      const MaterialParameters parameters =
          parameters_at<typename Kernel::template Without<feature::glossy>>(scene, material, surface);
      values.albedo = parameters.base_color;
      values.normal = parameters.normal;
      values.camera_normal = Matrix3{camera.right, camera.down, camera.forward} * parameters.normal;
    }
    if (wants(GBufferLayer::roughness, GBufferLayer::metallic)) {
      const Vec4 texel =
          read_texture<Kernel>(scene.textures, material.metallic_roughness_texture, surface.attributes.uv);
      values.roughness = saturate(material.roughness * texel.y);
      values.metallic = saturate(material.metallic * texel.z);
    }
    if (wants(GBufferLayer::instance, GBufferLayer::triangle))
      values.source = ids.source_of(seen.hit.instance, surface.id);
    if (wants(GBufferLayer::material)) values.material = ids.materials[surface.material];
    return values;
  }
};

// For cudaLaunchKernel(), with one GBufferTask as its argument and a thread for each job.
inline constexpr int gbuffer_block = 128;
const void* gbuffer_kernel_address(TreeLayout layout, bool exact);

}  // namespace warpath
