// A compiled scene and its tree in a device's memory.
#pragma once

#include <map>

#include "host/backend/device.h"

namespace warpath {

struct ResidentTree {
  bvh::View view;
  std::uint64_t bytes = 0;
  TreeLayout layout = TreeLayout::bvh4;
  TreeBuilder builder = TreeBuilder::automatic;
  std::shared_ptr<const bvh::Tree> source;  // kept only for the CPU
  std::vector<Allocation> allocations;
};

// The device and the scene must outlive it.
class ResidentScene {
 public:
  ResidentScene(Device& device, const CompiledScene& scene);

  // These take the place of the earlier tree, which is freed unless someone has kept it.
  std::shared_ptr<const ResidentTree> plant(bvh::Tree tree);
  void plant(std::shared_ptr<const bvh::Tree> tree, TreeLayout layout, TreeBuilder builder);
  void plant(std::shared_ptr<const ResidentTree> tree);
  void uproot() { plant(std::make_shared<ResidentTree>()); }

  // Returns false unless such a tree is planted or kept.
  bool replant(TreeLayout layout, TreeBuilder builder);

  Device& device() const { return device_; }
  const std::shared_ptr<const ResidentTree>& tree() const { return tree_; }
  const SceneView& view() const { return view_; }
  std::uint64_t geometry_bytes() const { return attribute_bytes_ + tree_->bytes; }

 private:
  template <typename Value>
  const Value* upload(std::span<const Value> values, std::vector<Allocation>& allocations);

  Device& device_;
  std::vector<TextureRecord> textures_;
  std::vector<Allocation> scene_holdings_;
  std::shared_ptr<const ResidentTree> tree_;
  std::map<std::pair<TreeLayout, TreeBuilder>, std::weak_ptr<const ResidentTree>> known_trees_;
  SceneView view_{};
  std::uint64_t attribute_bytes_ = 0;
};

}  // namespace warpath
