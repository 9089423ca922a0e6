// A compiled scene and its tree in a device's memory.
#pragma once

#include "host/backend/device.h"

namespace warpath {

struct ResidentTree {
  bvh::View view;
  std::uint64_t bytes = 0;
  bvh::Tree source;  // kept only for the CPU
  std::vector<Holding> holdings;
};

// The device and the scene must outlive it.
class ResidentScene {
 public:
  ResidentScene(Device& device, const CompiledScene& scene);

  // Takes the place of the earlier tree. Whoever keeps the result can plant it again at no cost.
  std::shared_ptr<const ResidentTree> plant(bvh::Tree tree);
  void plant(std::shared_ptr<const ResidentTree> tree);

  const SceneView& view() const { return view_; }
  std::uint64_t geometry_bytes() const { return attribute_bytes_ + tree_->bytes; }

 private:
  template <typename Value>
  const Value* upload(std::span<const Value> values, std::vector<Holding>& holdings);

  Device& device_;
  std::vector<TextureRecord> textures_;
  std::vector<Holding> scene_holdings_;
  std::shared_ptr<const ResidentTree> tree_;
  SceneView view_{};
  std::uint64_t attribute_bytes_ = 0;
};

}  // namespace warpath
