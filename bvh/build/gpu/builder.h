// Building a scene's bvh4 in a device's memory, by that device. The GPU and the CPU run the same stages and give the
// same bytes. Only the level above instances is always built by the CPU.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include "bvh/build/tree.h"

namespace warpath::bvh::gpu {

struct DeviceFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct BuildDevice {
  bool on_gpu = false;  // else the threads of the current TBB arena do the work

  // Allocates on that device, aligned for rows. A build calls it three or four times, and keeps only the tree's memory.
  std::function<std::shared_ptr<void>(std::uint64_t bytes)> allocate;

  // A cudaStream_t of the GPU that is current once `allocate` has returned. It gets all the work, and the builder waits
  // for nothing else.
  void* stream = nullptr;
};

struct Effort {
  float split_budget = 0.15F;  // the most splits for each triangle, on average
  int passes = 4;              // of reinsertion
};

struct DeviceTree {
  View view;
  std::uint32_t rows = 0;
  std::uint64_t bytes = 0;
  std::shared_ptr<void> memory;
  double upload_seconds = 0;                    // until the triangles were on the device
  double build_seconds = 0;                     // from then until the tree was ready and all else freed
  std::shared_ptr<const MeshRoots> mesh_roots;  // as in Tree
};

// Takes what build_tree does, and throws as it does. It also throws what `allocate` throws, and DeviceFault.
DeviceTree build_on_device(std::span<const SourceMesh> meshes, std::span<const SourceInstance> instances,
                           const BuildDevice& device, const Effort& effort = {});

}  // namespace warpath::bvh::gpu
