#include "host/backend/motion/resident_worlds.h"

#include "host/system/require.h"

namespace warpath {

void ResidentWorlds::list_instances() {
  const CompiledGeometry& geometry = scene_.compiled().geometry;
  const bvh::MeshRoots& meshes = *scene_.tree()->mesh_roots;
  std::vector<Box> boxes;
  std::vector<std::uint32_t> first_boxes;
  for (const std::vector<Box>& own : meshes.boxes) {
    first_boxes.push_back(static_cast<std::uint32_t>(boxes.size()));
    boxes.insert(boxes.end(), own.begin(), own.end());
  }
  std::vector<WorldInstance> instances;
  std::uint32_t posed = 0;
  for (std::uint32_t i = 0; i < geometry.instances.size(); ++i) {
    const auto& [mesh, placement, dynamic] = geometry.instances[i];
    const std::uint32_t pose = dynamic ? posed++ : WorldInstance::not_posed;
    const auto count = static_cast<std::uint32_t>(meshes.boxes[mesh].size());
    if (count > 0) instances.push_back({placement, i, pose, meshes.roots[mesh], first_boxes[mesh], count});
  }
  mesh_boxes_.assign(device_, boxes);
  arrays_ = {.instances = instances_.assign(device_, instances),
             .count = static_cast<std::uint32_t>(instances.size()),
             .posed_instances = posed,
             .placements_per_world = static_cast<std::uint32_t>(geometry.instances.size()),
             .first_row = static_cast<std::uint32_t>(count_rows(*scene_.tree(), geometry))};
}

void ResidentWorlds::make_room(std::uint32_t worlds) {
  worlds_ = 0;
  WorldLevel top{0, arrays_.count, true};
  while (top.count > 1) top = top.above();
  arrays_.rows_per_world = top.above().first_row;
  const std::uint64_t rows = arrays_.first_row + std::uint64_t{worlds} * arrays_.rows_per_world;
  require(rows <= bvh::max_rows, "the worlds' trees are too large; give fewer worlds, or simplify the meshes");
  const std::uint64_t placement_bytes = sizeof(bvh::PlacementRecord) * worlds * arrays_.placements_per_world;

  const auto grown = std::make_shared<ResidentTree>(*scene_.tree());
  grown->allocations = {device_.allocate(std::max<std::uint64_t>(rows, 1) * sizeof(bvh::Row)),
                        device_.allocate(placement_bytes)};
  arrays_.rows = static_cast<bvh::Row*>(grown->allocations[0].get());
  if (arrays_.first_row > 0) device_.copy(arrays_.rows, grown->view.rows, arrays_.first_row * sizeof(bvh::Row));
  grown->view = {arrays_.rows, static_cast<const bvh::PlacementRecord*>(grown->allocations[1].get()),
                 arrays_.count > 0 ? top.reference(arrays_.first_row, 0) : bvh::no_reference};
  grown->bytes = rows * sizeof(bvh::Row) + placement_bytes;
  grown->source.reset();
  scene_.set_tree(tree_ = grown);

  const std::uint32_t count = worlds * arrays_.count;
  runner_.emplace(device_, count);
  bounds_.reserve(device_, worlds);
  for (std::size_t i = 0; i < 2; ++i) {
    boxes_.at(i).reserve(device_, count);
    keys_.at(i).reserve(device_, count);
    values_.at(i).reserve(device_, count);
  }
  worlds_ = worlds;
}

void ResidentWorlds::build(const PoseMatrix* poses, std::uint32_t worlds) {
  if (!has_its_tree()) list_instances();
  if (!has_its_tree() || worlds != worlds_) make_room(worlds);
  const std::uint32_t count = worlds * arrays_.count;
  if (count == 0) return;
  runner_->run([&](const bvh::gpu::Executor& executor) {
    Box* boxes = boxes_[0].data();
    Box* other_boxes = boxes_[1].data();
    bvh::gpu::SortArrays order{{keys_[0].data(), keys_[1].data()}, {values_[0].data(), values_[1].data()}};
    executor.run(count, PlaceInstances{arrays_, poses, mesh_boxes_.data(), scene_.compiled().geometry.origin,
                                       const_cast<bvh::PlacementRecord*>(tree_->view.placements), boxes});
    executor.run(worlds, BoundWorlds{arrays_, boxes, bounds_.data()});
    executor.run(count, ComputeSortKeys{arrays_, boxes, bounds_.data(), order.keys[0], order.values[0]});
    executor.sort(order, count);
    executor.run(count, WriteInstanceLeaves{arrays_, order.values[0], boxes, other_boxes});
    for (WorldLevel level{0, arrays_.count, true}; level.count > 1; level = level.above()) {
      std::swap(boxes, other_boxes);
      executor.run(worlds * level.above().count, WriteWorldLevel{arrays_, level, boxes, other_boxes});
    }
  });
}

bvh::View ResidentWorlds::tree_of(std::uint32_t world) const {
  bvh::View view = tree_->view;
  view.placements += std::size_t{world} * arrays_.placements_per_world;
  if (view.root != bvh::no_reference) view.root += bvh::node_at(world * arrays_.rows_per_world);
  return view;
}

}  // namespace warpath
