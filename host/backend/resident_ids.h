// The tables of the G-buffer's ids in a device's memory. Only a render that asks for ids uploads them.
#pragma once

#include "host/backend/device.h"

namespace warpath {

// The device and the scene must outlive it.
class ResidentIds {
 public:
  ResidentIds(Device& device, const CompiledScene& scene);
  ResidentIds(const ResidentIds&) = delete;
  ResidentIds& operator=(const ResidentIds&) = delete;

  // False once the scene's triangles have been numbered again.
  bool is_current(const CompiledScene& scene) const { return version_ == geometry_version(scene); }

  const SourceIdView& view() const { return view_; }

 private:
  static std::uint64_t geometry_version(const CompiledScene& scene) {
    return scene.versions[static_cast<std::size_t>(ScenePart::geometry)];
  }

  std::uint64_t version_;
  SourceRuns runs_;  // the CPU reads them in place
  std::vector<Allocation> allocations_;
  SourceIdView view_{};
};

}  // namespace warpath
