#include "host/backend/resident_scene.h"

namespace warpath {

ResidentScene::ResidentScene(Device& device, const CompiledScene& scene) : device_(device), scene_(scene) {
  clear_tree();
  update();
}

const void* ResidentScene::upload(std::span<const std::byte> bytes, std::vector<Allocation>& allocations) {
  return bytes.empty() ? nullptr : allocations.emplace_back(device_.upload(bytes)).get();
}

void ResidentScene::update() {
  for (std::size_t part = 0; part < scene_parts; ++part) {
    if (parts_[part].version != scene_.versions[part]) parts_[part] = {};
  }
  const CompiledMaterials& materials = scene_.materials;
  const bool has_new_materials = !parts_[static_cast<std::size_t>(ScenePart::materials)].version;
  const SceneMotion motion = view_.motion;
  UploadedPart& textures = parts_[static_cast<std::size_t>(ScenePart::textures)];
  if (!textures.version) {
    textures_ = materials.textures;
    textures.allocations = device_.bind_textures(textures_, materials.texels);
  }
  const bool texels_are_bound = !textures.allocations.empty();

  std::array<std::size_t, scene_parts> next{};
  view_ = scene_.view([&]<typename Value>(ScenePart which, std::span<const Value> values) {
    const auto index = static_cast<std::size_t>(which);
    UploadedPart& part = parts_[index];
    if (!part.version) {
      if constexpr (std::is_same_v<Value, TextureRecord>) values = textures_;
      if (texels_are_bound && static_cast<const void*>(values.data()) == materials.texels.data()) values = {};
      part.addresses.push_back(upload(std::as_bytes(values), part.allocations));
    }
    return static_cast<const Value*>(part.addresses[next[index]++]);
  });
  view_.tree = tree_->view;
  view_.motion = motion;
  if (has_new_materials) update_texture_transforms();
  for (std::size_t part = 0; part < scene_parts; ++part) parts_[part].version = scene_.versions[part];
}

// They change with the materials, while the texels stay on the device.
void ResidentScene::update_texture_transforms() {
  bool has_changed = false;
  for (std::size_t i = 0; i < textures_.size(); ++i) {
    const TextureRecord& wanted = scene_.materials.textures[i];
    const Vec3 change = abs(textures_[i].to_u - wanted.to_u) + abs(textures_[i].to_v - wanted.to_v);
    has_changed = has_changed || max_component(change) != 0;
    textures_[i].to_u = wanted.to_u;
    textures_[i].to_v = wanted.to_v;
  }
  auto* records = const_cast<TextureRecord*>(view_.textures.records);
  if (has_changed && records != textures_.data())
    device_.copy(records, textures_.data(), std::span(textures_).size_bytes());
}

void ResidentScene::set_tree(std::shared_ptr<const bvh::Tree> tree, TreeLayout layout, TreeBuilder builder) {
  clear_tree();
  const auto resident = std::make_shared<ResidentTree>(ResidentTree{.layout = layout, .builder = builder});
  const auto rows = std::as_bytes(std::span(tree->rows));
  const auto placements = std::as_bytes(std::span(tree->placements));
  resident->view = {static_cast<const bvh::Row*>(upload(rows, resident->allocations)),
                    static_cast<const bvh::PlacementRecord*>(upload(placements, resident->allocations)), tree->root};
  resident->bytes = rows.size() + placements.size();
  resident->mesh_roots = tree->mesh_roots;
  if (!device_.is_gpu()) resident->source = std::move(tree);
  set_tree(resident);
}

void ResidentScene::set_tree(std::shared_ptr<const ResidentTree> tree) {
  tree_ = std::move(tree);
  view_.tree = tree_->view;
  known_trees_[{tree_->layout, tree_->builder}] = tree_;
}

bool ResidentScene::reuse_tree(TreeLayout layout, TreeBuilder builder) {
  const auto known = known_trees_[{layout, builder}].lock();
  if (known) set_tree(known);
  return known != nullptr;
}

void ResidentScene::rebuild_top_level() {
  const auto moved = std::make_shared<ResidentTree>(*tree_);
  forget_trees();
  if (!moved->mesh_roots) return;
  const bvh::Tree top = bvh::rebuild_top_level(*moved->mesh_roots, scene_.geometry.instances);
  const auto overwrite = [&](const void* target, const auto& values) {
    if (!values.empty()) device_.copy(const_cast<void*>(target), values.data(), std::span(values).size_bytes());
  };
  overwrite(moved->view.rows, top.rows);
  overwrite(moved->view.placements, top.placements);
  moved->view.root = top.root;
  set_tree(moved);
}

void ResidentScene::forget_trees() {
  known_trees_.clear();
  clear_tree();
}

std::uint64_t ResidentScene::geometry_bytes() const {
  const CompiledGeometry& geometry = scene_.geometry;
  return std::span(geometry.triangles).size_bytes() + std::span(geometry.vertices).size_bytes() +
         std::span(geometry.extras).size_bytes() + tree_->bytes;
}

}  // namespace warpath
