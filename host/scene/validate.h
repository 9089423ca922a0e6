// Refusing, by the name of its option, a setting that cannot be honoured. The public headers declare the rest.
#pragma once

#include <warpath/device.h>
#include <warpath/settings.h>

namespace warpath {

inline constexpr int max_threads = 4096;

void validate(const Lighting& lighting);
void validate(const DeviceChoice& device);

}  // namespace warpath
