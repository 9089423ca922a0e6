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
  std::shared_ptr<const bvh::MeshRoots> mesh_roots;  // null unless an instance is dynamic
};

// `geometry` is what the tree was built from.
inline std::uint64_t count_rows(const ResidentTree& tree, const CompiledGeometry& geometry) {
  return (tree.bytes - geometry.instances.size() * sizeof(bvh::PlacementRecord)) / sizeof(bvh::Row);
}

// The device and the scene must outlive it.
class ResidentScene {
 public:
  ResidentScene(Device& device, const CompiledScene& scene);

  // Uploads the parts of the scene that have been replaced, and no others. Call it after any change to the scene.
  void update();

  // These replace the current tree, which is freed unless someone else holds it.
  void set_tree(std::shared_ptr<const bvh::Tree> tree, TreeLayout layout, TreeBuilder builder);
  void set_tree(std::shared_ptr<const ResidentTree> tree);
  void clear_tree() { set_tree(std::make_shared<ResidentTree>()); }

  // Makes such a tree the current one, if it is still on the device. Returns false if it is not.
  bool reuse_tree(TreeLayout layout, TreeBuilder builder);

  // After instances have moved: builds the top level of the current tree again, and reuses no other tree.
  void rebuild_top_level();

  // After the geometry has changed: clears the tree, and reuses no earlier one.
  void forget_trees();

  // It stays through update().
  void set_motion(const SceneMotion& motion) { view_.motion = motion; }

  Device& device() const { return device_; }
  const CompiledScene& compiled() const { return scene_; }
  const std::shared_ptr<const ResidentTree>& tree() const { return tree_; }
  const SceneView& view() const { return view_; }
  std::uint64_t geometry_bytes() const;

 private:
  struct UploadedPart {
    std::optional<std::uint64_t> version;  // absent until all of it has been uploaded
    std::vector<const void*> addresses;    // in the order of CompiledScene::view()
    std::vector<Allocation> allocations;
  };

  void update_texture_transforms();
  const void* upload(std::span<const std::byte> bytes, std::vector<Allocation>& allocations);

  Device& device_;
  const CompiledScene& scene_;
  std::vector<TextureRecord> textures_;  // as bound to the device
  std::array<UploadedPart, scene_parts> parts_;
  std::shared_ptr<const ResidentTree> tree_;
  std::map<std::pair<TreeLayout, TreeBuilder>, std::weak_ptr<const ResidentTree>> known_trees_;
  SceneView view_{};
};

}  // namespace warpath
