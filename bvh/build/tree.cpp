#include "bvh/build/tree.h"

#include <optional>

#include "bvh/build/bounds.h"
#include "bvh/build/large_array.h"
#include "bvh/build/reinsertion.h"
#include "bvh/build/rules.h"
#include "bvh/build/serializer.h"
#include "bvh/build/stoppable.h"
#include "bvh/build/top_down.h"
#include "bvh/build/top_level.h"

namespace warpath::bvh {
namespace {

// Spatial splits may add this many fragments for each triangle.
constexpr double duplication_budget = 0.4;

void pad_boxes(BinaryTree& tree, std::uint32_t index, const SourceMesh& mesh, int parallel_levels) {
  BinaryNode& node = tree.nodes[index];
  if (node.is_leaf()) {
    node.box = padded(node.box, mesh[node.primitive()].corners);
    return;
  }
  run_both(
      parallel_levels > 0, [&] { pad_boxes(tree, node.left, mesh, parallel_levels - 1); },
      [&] { pad_boxes(tree, node.right, mesh, parallel_levels - 1); });
  node.box = merged(tree.nodes[node.left].box, tree.nodes[node.right].box);
}

BinaryTree build_binary(const SourceMesh& mesh, Builder builder, const std::stop_token& stop) {
  std::vector<Fragment> fragments;
  resize_large(fragments, mesh.size());
  tbb::parallel_for(std::uint32_t{0}, static_cast<std::uint32_t>(mesh.size()),
                    [&](std::uint32_t i) { fragments[i] = {bounds(mesh[i].corners), i}; });
  SpatialSplits spatial;
  if (builder == Builder::sbvh) {
    spatial.budget = static_cast<std::size_t>(duplication_budget * static_cast<double>(mesh.size()));
    spatial.clip = [&](const Fragment& fragment, int axis, std::span<const float> planes, std::span<Box> pieces) {
      clip_triangle(mesh[fragment.primitive].corners, fragment.box, axis, planes, pieces);
    };
  }
  BinaryTree tree = build_top_down(std::move(fragments), max_mesh_depth, spatial, stop);
  if (stop.stop_requested()) return {};
  pad_boxes(tree, tree.root, mesh, tree.parallel_levels());
  reinsert_subtrees(tree, max_mesh_depth, effort_of(builder), stop);
  return tree;
}

// One mesh's tree before it is serialised. It must not be moved, since `serializer` points to `binary`.
template <typename Node>
struct MeshBuild {
  BinaryTree binary;
  std::optional<Serializer<Node>> serializer;  // none if there are no primitives
  std::uint32_t first_row = 0;

  std::uint32_t rows() const { return serializer ? serializer->rows() : 0; }
};

// Raises the storage cost of a node until the tree is within its memory limit, which removes the least useful nodes
// first. Returns whether it got there.
template <typename Node>
bool collapse_to_fit(MeshBuild<Node>& build, std::size_t triangles, const std::stop_token& stop) {
  CollapseRules rules{Node::width, Node::max_leaf_size, visit_cost<Node>, 0};
  for (int attempt = 0; attempt < 10 && !stop.stop_requested(); ++attempt) {
    build.serializer.reset();
    build.serializer.emplace(Collapse(build.binary, rules), rows_of<TriangleRecord>);
    if (build.rows() * sizeof(Row) <= max_bytes_per_triangle<Node> * triangles) return true;
    rules.storage_cost = attempt == 0 ? build.serializer->collapse().cost() / static_cast<float>(64 * triangles)
                                      : 4 * rules.storage_cost;
  }
  return false;
}

template <typename Node>
void prepare_mesh(const SourceMesh& mesh, Builder builder, const std::stop_token& stop, MeshBuild<Node>& build) {
  if (mesh.empty() || stop.stop_requested()) return;
  checked_rows(mesh.size() * rows_of<TriangleRecord>);
  build.binary = build_binary(mesh, builder, stop);
  if (stop.stop_requested()) return;
  if (!collapse_to_fit(build, mesh.size(), stop) && builder != Builder::sah)
    prepare_mesh(mesh, Builder::sah, stop, build);
}

void write_triangles(const SourceMesh& mesh, const Collapse::Primitives& leaf, Row* destination) {
  for (const std::uint32_t primitive : leaf) {
    const TriangleRecord record = record_of(mesh[primitive], primitive == leaf.back());
    std::memcpy(destination, &record, sizeof record);
    destination += rows_of<TriangleRecord>;
  }
}

template <typename Node>
void build_levels(std::span<const SourceMesh> meshes, std::span<const SourceInstance> instances, Builder builder,
                  const std::stop_token& stop, Tree& tree) {
  std::vector<MeshBuild<Node>> builds(meshes.size());
  std::vector<std::vector<Box>> mesh_boxes(meshes.size());
  tbb::parallel_for(std::size_t{0}, meshes.size(), [&](std::size_t i) {
    prepare_mesh(meshes[i], builder, stop, builds[i]);
    if (builds[i].serializer && !instances.empty()) mesh_boxes[i] = covering_boxes(builds[i].binary);
  });
  if (stop.stop_requested()) return;
  const TopLevel<Node> top(instances, mesh_boxes, builder);

  std::uint32_t rows = top.rows();
  for (MeshBuild<Node>& build : builds) {
    build.first_row = rows;
    rows = checked_rows(std::uint64_t{rows} + build.rows());
  }
  resize_large(tree.rows, rows);

  std::vector<Reference> roots(meshes.size(), no_reference);
  tbb::parallel_for(std::size_t{0}, meshes.size(), [&](std::size_t i) {
    if (!builds[i].serializer) return;
    roots[i] = builds[i].serializer->write(tree.rows.data(), builds[i].first_row,
                                           [&](const auto& leaf, Row* row) { write_triangles(meshes[i], leaf, row); });
  });
  tree.root = top.write(tree.rows.data(), roots);
  tree.mesh_roots = keep_mesh_roots(instances, {tree.layout, std::move(roots), std::move(mesh_boxes)});
}

}  // namespace

std::optional<Tree> build_tree(std::span<const SourceMesh> meshes, std::span<const SourceInstance> instances,
                               Layout layout, Builder builder, const std::stop_token& stop) {
  if (instances.empty() && !meshes.empty()) meshes = meshes.first(1);
  Tree tree{.layout = layout, .placements = placements_of(instances)};
  with_node_of(layout, [&]<typename Node>(Node) { build_levels<Node>(meshes, instances, builder, stop, tree); });
  if (stop.stop_requested()) return std::nullopt;
  return tree;
}

Tree build_tree(std::span<const SourceMesh> meshes, std::span<const SourceInstance> instances, Layout layout,
                Builder builder) {
  return *build_tree(meshes, instances, layout, builder, {});
}

}  // namespace warpath::bvh
