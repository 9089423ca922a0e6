// Checking a calibration, and the axes of a camera.
#pragma once

#include <warpath/cameras.h>
#include <warpath/settings.h>

namespace warpath {

// Unit vectors in world space.
struct CameraFrame {
  Double3 right, up, forward;
};

CameraFrame frame_of(const Camera& camera);

// Of a camera without intrinsics: the height that it sees at a depth of 1, or at any depth if it is orthographic.
double view_height(const Camera& camera);

bool is_distorted(const Camera& camera);

// Throws unless the size is within the limits, and the numbers are finite and of a sensible size.
void validate(const Intrinsics& intrinsics);

// Throws unless the lens gives a ray for the corners and edges of `window`, in a frame of the intrinsics' size.
void require_rays(const Intrinsics& intrinsics, const Crop& window);

}  // namespace warpath
