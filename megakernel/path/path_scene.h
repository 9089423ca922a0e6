// The scene and the camera that a path sees: those of its view's world, at its time.
#pragma once

#include "megakernel/path/render_view.h"
#include "megakernel/shade/motion.h"

namespace warpath {

WARPATH_FUNCTION std::uint32_t view_of_slot(const RenderView& render, std::uint32_t slot) {
  return slot % (2 * render.film.pixels) / (render.width * render.height);
}

template <typename Kernel>
WARPATH_FUNCTION bool has_variants(const RenderView& render) {
  return Kernel::has(feature::variants) && render.scene.motion.variants != nullptr;
}

// Variants differ only in their tree's top level, their lights and their sky. All else may be read from `render.scene`.
template <typename Kernel>
WARPATH_FUNCTION const SceneView& scene_of(const RenderView& render, std::uint32_t slot, const Sampler& sampler) {
  if (!has_variants<Kernel>(render)) return render.scene;
  const SceneMotion& motion = render.scene.motion;
  const bool by_time = Kernel::has(feature::motion_blur) && motion.instants > 0;
  return motion.variants[by_time ? KeyPlace::of(sampler.one(time_dimension), motion.instants).first
                                 : render.world_of(view_of_slot(render, slot))];
}

// Its axes move along chords, which the host keeps short.
WARPATH_FUNCTION CameraRecord mix(const CameraRecord& from, const CameraRecord& to, float share) {
  const auto mixed = [&](Vec2 a, Vec2 b) { return Vec2{mix(a.x, b.x, share), mix(a.y, b.y, share)}; };
  CameraRecord camera = from;
  camera.eye = mix(from.eye, to.eye, share);
  camera.right = mix(from.right, to.right, share);
  camera.down = mix(from.down, to.down, share);
  camera.forward = mix(from.forward, to.forward, share);
  camera.center = mixed(from.center, to.center);
  camera.pixel_size = mixed(from.pixel_size, to.pixel_size);
  return camera;
}

// A reference in a kernel without motion blur, and else a copy.
template <typename Kernel>
WARPATH_FUNCTION decltype(auto) camera_of(const RenderView& render, std::uint32_t view, const Sampler& sampler) {
  if constexpr (Kernel::has(feature::motion_blur)) {
    if (render.motions == nullptr || render.motions[view].segments == 0) return CameraRecord{render.views[view].camera};
    const ViewMotion& motion = render.motions[view];
    const KeyPlace place = KeyPlace::of(sampler.one(time_dimension), motion.segments);
    return mix(motion.cameras[place.first], motion.cameras[place.first + 1], place.share);
  } else {
    return (render.views[view].camera);
  }
}

}  // namespace warpath
