// What only the camera's ray does: it passes clipped geometry and culled back faces, and it fills the film's layers.
//
// Passing starts a new ray from beyond the obstacle, and is not a bounce. So traversal knows nothing of it, except
// on filtered triangles, and all other rays still meet both sides of every surface.
#pragma once

#include "megakernel/path/path.h"
#include "megakernel/shade/material.h"

namespace warpath {

// Needs the path's film slot.
WARPATH_FUNCTION std::uint32_t view_index_of(const RenderView& render, const Path& path) {
  return view_of_slot(render, path.slot);
}

WARPATH_FUNCTION const ViewRecord& view_of(const RenderView& render, const Path& path) {
  return render.views[view_index_of(render, path)];
}

WARPATH_FUNCTION void restart_camera_ray(Path& path, Vec3 origin) {
  path.origin = origin;
  path.marks |= mark::restarted;
  path.skipped = bvh::no_reference;
}

enum class Clipped { no, near, surface, far };

// Restarts the ray from the near plane if its hit is nearer. Among media it must note every boundary on the way, so
// there only the surface is clipped, and is to be crossed like a null one.
template <typename Kernel>
WARPATH_FUNCTION Clipped clip(const RenderView& render, Path& path, float distance) {
  using Math = typename Kernel::Math;
  const ViewRecord& view = view_of(render, path);
  const CameraRecord& camera = camera_of<Kernel>(render, view_index_of(render, path), path.sampler);
  const float slope = dot(path.direction, camera.forward);
  const float start = dot(path.origin - camera.eye, camera.forward);
  const float depth = fmaf(distance, slope, start);
  if (depth > view.zfar) return Clipped::far;
  if (!(view.znear > 0 && depth < view.znear)) return Clipped::no;
  if (render.scene.has_volumes<Kernel>()) return Clipped::surface;
  if ((path.marks & mark::restarted) != 0) return Clipped::no;
  restart_camera_ray(path, madd(path.direction, Math::divide(view.znear - start, slope), path.origin));
  return Clipped::near;
}

// A path that passes the back of an outline hull ignores that hull from then on, so that light reaches the body in it.
template <typename Kernel>
WARPATH_FUNCTION void pass_back_face(Path& path, const Surface& surface, const MaterialRecord& material) {
  restart_camera_ray(path, surface.origin_for(path.direction, true));
  if (Kernel::has(feature::overlays)) path.passed_hulls |= material.hull_bit;
}

template <typename Kernel>
WARPATH_FUNCTION void record_layers(const RenderView& render, const Path& path, float distance, Vec3 position,
                                    Vec3 albedo, Vec3 normal) {
  const FilmView& film = render.film;
  if (film.albedo != no_layer) film.add(path.slot, film.albedo, albedo);
  if (film.normal != no_layer) film.add(path.slot, film.normal, normal);
  if (film.depth != no_layer) {
    if ((path.marks & mark::restarted) != 0) {
      const CameraRecord& camera = camera_of<Kernel>(render, view_index_of(render, path), path.sampler);
      distance +=
          Kernel::Math::divide(dot(path.origin - camera.eye, camera.forward), dot(path.direction, camera.forward));
    }
    film.add(path.slot, film.depth, distance);
  }
  if (film.position != no_layer) film.add(path.slot, film.position, position + film.scene_origin);
  if (film.alpha != no_layer) film.add(path.slot, film.alpha, 1.0F);
}

}  // namespace warpath
