#include "host/backend/motion/resident_animation.h"

#include "bvh/build/encoding.h"
#include "bvh/build/top_level.h"
#include "host/system/require.h"

namespace warpath {
namespace {

std::uint32_t rows_at(const bvh::View& tree, bvh::Reference reference) {
  if (bvh::is_node(reference)) return bvh::rows_of<bvh::Node4>;
  std::uint32_t rows = 0;
  while ((tree.leaf<bvh::TriangleRecord>(reference + bvh::node_at(rows)).tag() & bvh::tag_last_in_leaf) == 0)
    rows += bvh::rows_of<bvh::TriangleRecord>;
  return rows + bvh::rows_of<bvh::TriangleRecord>;
}

}  // namespace

using bvh::gpu::Executor;

ResidentAnimation::ResidentAnimation(ResidentScene& scene, const CompiledDeformers& deformers)
    : scene_(scene),
      device_(scene.device()),
      deformers_(deformers),
      runner_(device_),
      view_(deformers.view([&]<typename Value>(const std::vector<Value>& values) -> const Value* {
        if (values.empty()) return nullptr;
        return static_cast<const Value*>(uploads_.emplace_back(device_.upload(std::as_bytes(std::span(values)))).get());
      })) {}

void ResidentAnimation::move_to(const FrameKeys& frame) {
  if (!scene_.tree()->mesh_roots) {  // no instance is dynamic
    tree_ = scene_.tree();
    return;
  }
  if (!has_its_tree()) {
    first_tree_ = scene_.tree();
    list_entries();
  }
  build_top_level(frame, refit(frame.deformers));
  place_other_frames(frame);
}

// The first level has the root of each mesh that deforms and has triangles. A slice holds the entries in their order.
void ResidentAnimation::list_entries() {
  std::vector<RefitEntry> entries;
  for (const CompiledDeformers::Rig& rig : deformers_.rigs) {
    if (const bvh::Reference root = first_tree_->mesh_roots->roots[rig.mesh]; root != bvh::no_reference)
      entries.push_back({root, 0, 0, 0});
  }
  level_starts_ = {0};
  roots_in_slice_.clear();
  slice_rows_ = reserved_slices_ = 0;
  if (entries.empty()) return;
  own_rows_ = count_rows(*first_tree_, scene_.compiled().geometry);
  std::vector<bvh::Row> rows(own_rows_);
  device_.copy(rows.data(), first_tree_->view.rows, std::span(rows).size_bytes());
  const bvh::View tree{rows.data()};
  while (level_starts_.back() < entries.size()) {
    const std::uint32_t first = level_starts_.back();
    level_starts_.push_back(static_cast<std::uint32_t>(entries.size()));
    for (std::uint32_t at = first; at < level_starts_.back(); ++at) {
      const bvh::Reference reference = entries[at].reference;
      const auto row = static_cast<std::uint32_t>(slice_rows_);
      entries[at].in_slice = bvh::is_node(reference) ? bvh::node_at(row) : bvh::leaf_at(row);
      if (first == 0) roots_in_slice_.push_back(entries[at].in_slice);
      slice_rows_ += rows_at(tree, reference);
      if (!bvh::is_node(reference)) continue;
      const auto node = tree.node<bvh::Node4>(reference);
      entries[at].first_child = static_cast<std::uint32_t>(entries.size());
      for (int slot = 0; slot < bvh::Node4::width; ++slot) {
        const bvh::Reference child = bvh::decode(node, slot).reference;
        if (slot > 0 && child == entries.back().reference) break;  // an unused slot
        entries.push_back({child, 0, 0, 0});
        ++entries[at].children;
      }
    }
  }
  entries_.assign(device_, entries);
}

// Moves the tree to rows that have room for the slices after them.
void ResidentAnimation::reserve_slices(std::uint32_t keys) {
  if (keys <= reserved_slices_) return;
  const std::uint64_t rows = own_rows_ + keys * slice_rows_;
  require(rows <= bvh::max_rows,
          "`Settings::shutter`: the scene's tree is too large to blur the meshes that deform; simplify them");
  const auto longer = std::make_shared<ResidentTree>(*first_tree_);
  const Allocation memory = device_.allocate(rows * sizeof(bvh::Row));
  device_.copy(memory.get(), longer->view.rows, own_rows_ * sizeof(bvh::Row));
  std::erase_if(longer->allocations, [&](const Allocation& each) { return each.get() == longer->view.rows; });
  longer->allocations.push_back(memory);
  longer->view.rows = static_cast<const bvh::Row*>(memory.get());
  longer->bytes += (keys - std::exchange(reserved_slices_, keys)) * slice_rows_ * sizeof(bvh::Row);
  first_tree_ = longer;
}

DeformVertices ResidentAnimation::deforming(const DeformerPoses& poses, DeviceVector<VertexKey>& keys) {
  const std::size_t count = deformers_.vertices.size() * poses.keys;
  require(count <= UINT32_MAX, "the meshes that deform have too many vertices; simplify them");
  const auto place = [&]<typename Value>(const std::vector<Value>& values) {
    return std::get<DeviceVector<Value>&>(std::tie(joints_, morph_weights_)).assign(device_, values);
  };
  return {view_, poses.view(place), poses.keys, keys.reserve(device_, count), nullptr};
}

// Sets `motion_`. Returns the boxes of the first level, one for each key.
std::vector<Box> ResidentAnimation::refit(const DeformerPoses& poses) {
  std::vector<Box> roots;
  motion_ = {};
  if (level_starts_.size() == 1) return roots;
  DeformVertices deform = deforming(poses, vertex_keys_);
  deform.vertices = const_cast<Vertex*>(scene_.view().vertices);
  motion_ = {.vertex_keys = deform.vertex_keys, .vertex_segments = poses.keys - 1};
  if (poses.keys > 1) {
    reserve_slices(poses.keys);
    motion_.first_slice = bvh::node_at(static_cast<std::uint32_t>(own_rows_));
    motion_.slice_stride = bvh::node_at(static_cast<std::uint32_t>(slice_rows_));
  }
  boxes_.reserve(device_, std::size_t{level_starts_.back()} * poses.keys);
  runner_.run([&](const Executor& executor) {
    executor.run(static_cast<std::uint32_t>(deformers_.vertices.size() * poses.keys), deform);
    for (std::size_t level = level_starts_.size() - 1; level-- > 0;) {
      executor.run((level_starts_[level + 1] - level_starts_[level]) * poses.keys,
                   RefitLevel{entries_.data(), level_starts_[level], boxes_.data(),
                              const_cast<bvh::Row*>(first_tree_->view.rows), scene_.view().triangles, motion_});
    }
    roots = executor.read(boxes_.data(), level_starts_[1] * poses.keys);
  });
  return roots;
}

void ResidentAnimation::build_top_level(const FrameKeys& frame, std::span<const Box> deformed) {
  const bvh::MeshRoots& still = *first_tree_->mesh_roots;
  bvh::MeshRoots meshes{still.layout, still.roots, {}};
  std::vector<std::span<const Box>> mesh_boxes(still.boxes.begin(), still.boxes.end());
  std::size_t root = 0;
  for (const CompiledDeformers::Rig& rig : deformers_.rigs) {
    if (meshes.roots[rig.mesh] == bvh::no_reference) continue;
    mesh_boxes[rig.mesh] = deformed.subspan(root * frame.deformers.keys, frame.deformers.keys);
    if (motion_.slice_stride > 0) meshes.roots[rig.mesh] = motion_.first_slice + roots_in_slice_[root];
    ++root;
  }
  const std::vector<bvh::SourceInstance>& instances = scene_.compiled().geometry.instances;
  std::vector<Box> boxes(instances.size());
  tbb::parallel_for(std::size_t{0}, boxes.size(), [&](std::size_t i) {
    for (const Placement& key : frame.keys_of(i)) {
      if (is_hidden(key) || mesh_boxes[instances[i].mesh].empty()) continue;
      const Box box = bvh::instance_bounds(mesh_boxes[instances[i].mesh], key);
      if (max_component(bvh::reach(box)) <= bvh::max_coordinate) boxes[i].grow(box);
    }
  });
  const bvh::Tree top = bvh::rebuild_top_level(meshes, instances, boxes);
  const auto posed = std::make_shared<ResidentTree>(*first_tree_);
  if (!top.rows.empty())
    device_.copy(const_cast<bvh::Row*>(posed->view.rows), top.rows.data(), std::span(top.rows).size_bytes());
  posed->view.placements = placements_.assign(device_, frame.placements);
  posed->view.root = top.root;
  posed->allocations.push_back(placements_.memory());
  scene_.set_tree(tree_ = posed);
}

void ResidentAnimation::place_other_frames(const FrameKeys& frame) {
  other_frames_ = {};
  if (frame.flow_placements.empty()) return;
  const bvh::PlacementRecord* placements = flow_placements_.assign(device_, frame.flow_placements);
  other_frames_[0].placements = placements;
  other_frames_[1].placements = placements + frame.flow_placements.size() / 2;
  if (deformers_.vertices.empty()) return;
  const DeformVertices deform = deforming(frame.flow_deformers, flow_vertex_keys_);
  runner_.run([&](const Executor& executor) {
    executor.run(static_cast<std::uint32_t>(deformers_.vertices.size() * OtherFrame::keys), deform);
  });
  other_frames_[0].vertex_keys = deform.vertex_keys;
  other_frames_[1].vertex_keys = deform.vertex_keys + 1;
}

}  // namespace warpath
