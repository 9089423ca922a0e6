#include "host/backend/resident_scene.h"

namespace warpath {

template <typename Value>
const Value* ResidentScene::upload(std::span<const Value> values, std::vector<Allocation>& allocations) {
  if (values.empty()) return nullptr;
  return static_cast<const Value*>(allocations.emplace_back(device_.upload(std::as_bytes(values))).get());
}

ResidentScene::ResidentScene(Device& device, const CompiledScene& scene)
    : device_(device), textures_(scene.materials.textures) {
  scene_holdings_ = device.bind_textures(textures_, scene.materials.texels);
  const bool in_hardware = !scene_holdings_.empty();
  view_ = scene.view([&]<typename Value>(std::span<const Value> values) -> const Value* {
    if constexpr (std::is_same_v<Value, TextureRecord>) values = textures_;
    if (std::is_same_v<Value, std::uint8_t> && in_hardware) return nullptr;
    return upload(values, scene_holdings_);
  });
  const CompiledGeometry& geometry = scene.geometry;
  attribute_bytes_ = std::span(geometry.triangles).size_bytes() + std::span(geometry.vertices).size_bytes() +
                     std::span(geometry.extras).size_bytes();
  uproot();
}

std::shared_ptr<const ResidentTree> ResidentScene::plant(bvh::Tree tree) {
  plant(std::make_shared<bvh::Tree>(std::move(tree)), {}, TreeBuilder::automatic);
  return tree_;
}

void ResidentScene::plant(std::shared_ptr<const bvh::Tree> tree, TreeLayout layout, TreeBuilder builder) {
  uproot();
  const auto resident = std::make_shared<ResidentTree>(ResidentTree{.layout = layout, .builder = builder});
  const std::span<const bvh::Row> rows = tree->rows;
  const std::span<const bvh::PlacementRecord> placements = tree->placements;
  resident->view = {upload(rows, resident->allocations), upload(placements, resident->allocations), tree->root};
  resident->bytes = rows.size_bytes() + placements.size_bytes();
  if (!device_.is_gpu()) resident->source = std::move(tree);
  plant(resident);
}

void ResidentScene::plant(std::shared_ptr<const ResidentTree> tree) {
  tree_ = std::move(tree);
  view_.tree = tree_->view;
  known_trees_[{tree_->layout, tree_->builder}] = tree_;
}

bool ResidentScene::replant(TreeLayout layout, TreeBuilder builder) {
  const auto known = known_trees_[{layout, builder}].lock();
  if (known) plant(known);
  return known != nullptr;
}

}  // namespace warpath
