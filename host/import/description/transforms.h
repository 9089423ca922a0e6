// The transforms that pbrt's and Mitsuba's scenes are placed with.
#pragma once

#include <optional>

#include "host/scene/transform.h"

namespace warpath::import {

Transform scaling_by(const Double3& factors);

// Anticlockwise, seen from the tip of the axis. One that is not of unit length also shears, as it does in Mitsuba 3.
Transform rotation_by(double degrees, const Double3& axis);

// Takes +Z towards the target and +Y towards `up`, without mirroring. Nothing if the two are parallel.
std::optional<Transform> looking_at(const Double3& eye, const Double3& target, const Double3& up);

// A rotation that takes +Z to the unit axis (Duff et al., "Building an Orthonormal Basis, Revisited", 2017).
Transform frame_around(const Double3& axis);

// Not finite if there is none.
Transform inverse(const Transform& map);

}  // namespace warpath::import
