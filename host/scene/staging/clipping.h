// Whether a camera's clipping planes hide anything. Nearly every glTF camera has planes, and few of them do.
#pragma once

#include <span>

#include <warpath/stage.h>

namespace warpath {

// Removes from each view a plane that cuts no triangle within its frustum, so that the kernel need not test it. Adds a
// warning to the scene for each kind of plane that stays. If the scene `has_ground`, its last instance is the floor
// that staging added, and does not count: the file's planes were not chosen for it.
void keep_effective_planes(Scene& scene, std::span<TourView> views, bool has_ground);

void remove_planes(Camera& camera);

}  // namespace warpath
