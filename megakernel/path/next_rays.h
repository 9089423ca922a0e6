// What step() asks of its scheduler.
#pragma once

#include "megakernel/path/path.h"

namespace warpath {

// The shadow ray is traced first, and its result goes to add_direct_light(). With neither ray, the path has ended.
struct Requests {
  bool shadow = false;
  bool bounce = false;  // Path::ray()
  Ray shadow_ray{};
};

// Where the parts of a path that step() seldom needs are kept. step() loads each just before it is read, and stores
// each as soon as it is final, so a scheduler that keeps them in memory frees their registers for the BSDF. This one
// is for a path that is wholly in registers.
struct InRegisters {
  WARPATH_FUNCTION void load_radiance(Path& /*path*/) const {}
  WARPATH_FUNCTION void load_mis(Path& /*path*/) const {}
  WARPATH_FUNCTION void store_radiance(const Path& /*path*/) const {}
  WARPATH_FUNCTION void store_unshadowed(const Path& /*path*/) const {}
  WARPATH_FUNCTION void store_shadow_ray(const Ray& /*ray*/) const {}
};

// A pilot's storage also observes each vertex, light sample and bounce, to learn from them.
template <typename Storage>
inline constexpr bool is_pilot = requires { Storage::observes; };

WARPATH_FUNCTION void add_direct_light(Path& path, bool blocked) {
  if (!blocked) path.radiance += path.unshadowed;
}

}  // namespace warpath
