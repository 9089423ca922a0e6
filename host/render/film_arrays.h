// Arrays with a value for each pixel of a film, on its first device.
#pragma once

#include "host/render/film_state.h"

namespace warpath {

// With no memory yet. One channel gives three dimensions.
DeviceArray array_of(const Film::State& film, ElementType type, std::size_t channels);

// Gives it memory, which is not cleared, and which keeps the device open.
DeviceArray allocate_array(const Film::State& film, DeviceArray array);

// Film::frames() of a film that holds a render. In a team, every rank calls it.
Frames develop_frames(const Film::State& film, const FrameRequest& request);

}  // namespace warpath
