// A scene's bvh4, built by a device in its own memory.
#pragma once

#include "bvh/build/gpu/builder.h"
#include "host/backend/device.h"

namespace warpath {

// Throws unless `builder` can make that layout.
void require_layout(TreeBuilder builder, TreeLayout layout);

// All its memory counts in the device's tracker. The CPU works in the current arena.
bvh::gpu::DeviceTree build_tree_on(Device& device, const CompiledGeometry& geometry);

// A copy in the host's memory.
bvh::Tree download(Device& device, const bvh::gpu::DeviceTree& tree);

}  // namespace warpath
