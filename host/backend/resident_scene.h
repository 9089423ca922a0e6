// A compiled scene and its tree in a device's memory.
#pragma once

#include "host/backend/device.h"

namespace warpath {

// The device and the scene must outlive it.
class ResidentScene {
 public:
  ResidentScene(Device& device, const CompiledScene& scene);

  // Takes the place of any earlier tree.
  void plant(bvh::Tree tree);

  const SceneView& view() const { return view_; }
  std::uint64_t geometry_bytes() const { return attribute_bytes_ + tree_bytes_; }

 private:
  template <typename Value>
  const Value* upload(std::span<const Value> values, std::vector<Holding>& holdings);

  Device& device_;
  std::vector<TextureRecord> textures_;
  bvh::Tree tree_;  // kept only for the CPU
  std::vector<Holding> scene_holdings_, tree_holdings_;
  SceneView view_{};
  std::uint64_t attribute_bytes_ = 0;
  std::uint64_t tree_bytes_ = 0;
};

}  // namespace warpath
