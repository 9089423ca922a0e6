// Refusing a render that cannot fit in memory, as early as that is known.
#pragma once

#include <warpath/settings.h>

#include "host/render/choose_launch.h"

namespace warpath {

// The bytes of a scene and its tree that are yet to be uploaded.
struct PendingUpload {
  std::uint64_t bytes = 0;
  bool is_exact = true;
};

// A lower bound: before it is built, a tree counts only as its triangles.
PendingUpload min_upload(const CompiledScene& scene);

// Throws unless the device has memory for what it holds, the upload, a film of these views and the launch.
void require_device_memory(Device& device, PendingUpload upload, std::span<const Settings> views,
                           const ChosenLaunch& launch);

// How many films of that view take only a small share of the memory that the scene leaves. May be 0.
std::uint64_t views_with_ample_memory(const Device& device, const CompiledScene& scene, const Settings& view);

// Throws unless the host has memory for one developed view, and for `films` films.
void require_host_memory(std::span<const Settings> views, std::uint64_t films);

}  // namespace warpath
