// Opening the device that the user chose.
#pragma once

#include "host/backend/device.h"

namespace warpath {

// Sets `fallback_reason` if the CPU, with that many `threads`, is taken though a GPU was preferred.
std::unique_ptr<Device> open_device(const DeviceChoice& choice, int threads, std::string& fallback_reason);

}  // namespace warpath
