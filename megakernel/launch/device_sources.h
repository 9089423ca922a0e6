// The text of the device code, which the build embeds for NVRTC.
#pragma once

#include <span>

namespace warpath {

struct DeviceSource {
  const char* name;  // as an #include spells it
  const char* text;
};

std::span<const DeviceSource> device_sources();

// A hash of all their names and texts.
const char* device_sources_hash();

}  // namespace warpath
