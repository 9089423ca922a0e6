#include "bvh/build/top_level.h"

#include "bvh/build/bounds.h"
#include "bvh/build/reinsertion.h"
#include "bvh/build/rules.h"
#include "bvh/build/top_down.h"

namespace warpath::bvh {
namespace {

bool any_dynamic(std::span<const SourceInstance> instances) {
  return std::ranges::any_of(instances, &SourceInstance::dynamic);
}

std::vector<Box> boxes_of(std::span<const SourceInstance> instances, std::span<const std::vector<Box>> mesh_boxes) {
  std::vector<Box> boxes(checked_rows(instances.size()));
  tbb::parallel_for(std::size_t{0}, instances.size(), [&](std::size_t i) {
    const std::vector<Box>& own = mesh_boxes[instances[i].mesh];
    if (!own.empty()) boxes[i] = instance_bounds(own, instances[i].placement);
  });
  return boxes;
}

}  // namespace

std::shared_ptr<const MeshRoots> keep_mesh_roots(std::span<const SourceInstance> instances, MeshRoots meshes) {
  return any_dynamic(instances) ? std::make_shared<MeshRoots>(std::move(meshes)) : nullptr;
}

std::vector<PlacementRecord> placements_of(std::span<const SourceInstance> instances) {
  std::vector<PlacementRecord> placements(instances.size());
  for (std::size_t i = 0; i < instances.size(); ++i) static_cast<Placement&>(placements[i]) = instances[i].placement;
  return placements;
}

template <typename Node>
TopLevel<Node>::TopLevel(std::span<const SourceInstance> instances, std::span<const std::vector<Box>> mesh_boxes,
                         Builder builder)
    : TopLevel(instances, boxes_of(instances, mesh_boxes), builder) {}

template <typename Node>
TopLevel<Node>::TopLevel(std::span<const SourceInstance> instances, std::span<const Box> boxes, Builder builder)
    : instances_(instances) {
  std::vector<Fragment> fragments;
  fragments.reserve(boxes.size());
  for (std::uint32_t i = 0; i < boxes.size(); ++i) {
    if (!boxes[i].empty()) fragments.push_back({boxes[i], i});
  }
  if (fragments.empty()) return;

  binary_ = build_top_down(std::move(fragments), max_top_depth);
  reinsert_subtrees(binary_, max_top_depth, effort_of(builder));
  serializer_.emplace(Collapse(binary_, {Node::width, 1, visit_cost<Node>, 0}), rows_of<InstanceRecord>);
}

// A tree has fewer inner nodes than leaves, and each inner node's block of children is padded at most once.
template <typename Node>
std::uint32_t TopLevel<Node>::rows() const {
  if (!serializer_ || !any_dynamic(instances_)) return used_rows();
  static_assert(rows_of<InstanceRecord> == 1 && rows_of<Node> % node_alignment<Node> == 0);
  return checked_rows(std::uint64_t{rows_of<Node> + node_alignment<Node>} * instances_.size());
}

template <typename Node>
Reference TopLevel<Node>::write(Row* rows, std::span<const Reference> roots) const {
  if (!serializer_) return instances_.empty() && !roots.empty() ? roots.front() : no_reference;
  return serializer_->write(rows, 0, [&](const auto& leaf, Row* row) {
    const InstanceRecord record{leaf.front(), roots[instances_[leaf.front()].mesh]};
    std::memcpy(row, &record, offsetof(InstanceRecord, root) + sizeof record.root);  // the padding stays zero
  });
}

template class TopLevel<Node2>;
template class TopLevel<Node4>;
template class TopLevel<Node8>;

Tree rebuild_top_level(const MeshRoots& meshes, std::span<const SourceInstance> instances) {
  Tree tree = rebuild_top_level(meshes, instances, boxes_of(instances, meshes.boxes));
  tree.placements = placements_of(instances);
  return tree;
}

Tree rebuild_top_level(const MeshRoots& meshes, std::span<const SourceInstance> instances, std::span<const Box> boxes) {
  Tree tree{.layout = meshes.layout};
  with_node_of(meshes.layout, [&]<typename Node>(Node) {
    const TopLevel<Node> top(instances, boxes, Builder::sah);
    tree.rows.resize(top.used_rows());
    tree.root = top.write(tree.rows.data(), meshes.roots);
  });
  return tree;
}

}  // namespace warpath::bvh
