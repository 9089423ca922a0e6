#include "bvh/build/tree.h"

#include <optional>

#include "bvh/build/bounds.h"
#include "bvh/build/emission.h"
#include "bvh/build/reinsertion.h"
#include "bvh/build/top_down.h"

namespace warpath::bvh {
namespace {

// Spatial splits may add this many fragments for each triangle.
constexpr double duplication_budget = 0.4;

// A visit to a node, in triangle tests. It is set below the ratio of their instructions, since rays start on surfaces
// and so meet leaves more often than areas predict.
template <typename Node>
constexpr float visit_cost = Node::width == 2 ? 0.8F : 1.1F;

template <typename Node>
constexpr std::uint64_t max_bytes_per_triangle = Node::width == 2 ? 108 : 95;

// Even the quick builder mends the top of its tree: a sixth more time saves an eighth of a ray's steps.
ReinsertionEffort effort_of(Builder builder) {
  return builder == Builder::sah ? ReinsertionEffort{.passes = 4, .moving_share = 0.01} : ReinsertionEffort{};
}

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

BinaryTree build_binary(const SourceMesh& mesh, Builder builder) {
  std::vector<Fragment> fragments(mesh.size());
  tbb::parallel_for(std::uint32_t{0}, static_cast<std::uint32_t>(mesh.size()),
                    [&](std::uint32_t i) { fragments[i] = {bounds(mesh[i].corners), i}; });
  SpatialSplits spatial;
  if (builder == Builder::sbvh) {
    spatial.budget = static_cast<std::size_t>(duplication_budget * static_cast<double>(mesh.size()));
    spatial.clip = [&](const Fragment& fragment, int axis, std::span<const float> planes, std::span<Box> pieces) {
      clip_triangle(mesh[fragment.primitive].corners, fragment.box, axis, planes, pieces);
    };
  }
  BinaryTree tree = build_top_down(std::move(fragments), max_mesh_depth, spatial);
  pad_boxes(tree, tree.root, mesh, tree.parallel_levels());
  reinsert_subtrees(tree, max_mesh_depth, effort_of(builder));
  return tree;
}

// A tree on its way to the rows. It stays where it is, since `emission` points to `binary`.
template <typename Node>
struct Part {
  BinaryTree binary;
  std::optional<Emission<Node>> emission;  // none if there are no primitives
  std::uint32_t first_row = 0;
  Reference root = no_reference;

  std::uint32_t rows() const { return emission ? emission->rows() : 0; }
};

// Charges more and more for storing a node, which gives up the least useful ones first. Returns whether that sufficed.
template <typename Node>
bool collapse_to_fit(Part<Node>& part, std::size_t triangles) {
  CollapseRules rules{Node::width, Node::max_leaf_size, visit_cost<Node>, 0};
  for (int attempt = 0; attempt < 10; ++attempt) {
    part.emission.reset();
    part.emission.emplace(Collapse(part.binary, rules), rows_of<TriangleRecord>);
    if (part.rows() * sizeof(Row) <= max_bytes_per_triangle<Node> * triangles) return true;
    rules.storage_cost =
        attempt == 0 ? part.emission->collapse().cost() / static_cast<float>(64 * triangles) : 4 * rules.storage_cost;
  }
  return false;
}

template <typename Node>
void prepare_mesh(const SourceMesh& mesh, Builder builder, Part<Node>& part) {
  if (mesh.empty()) return;
  checked_rows(mesh.size() * rows_of<TriangleRecord>);
  part.binary = build_binary(mesh, builder);
  if (!collapse_to_fit(part, mesh.size()) && builder != Builder::sah) prepare_mesh(mesh, Builder::sah, part);
}

template <typename Node>
void prepare_top(std::span<const SourceInstance> instances, std::span<const Part<Node>> meshes, Builder builder,
                 Part<Node>& top) {
  std::vector<std::vector<Box>> outlines(meshes.size());
  tbb::parallel_for(std::size_t{0}, meshes.size(), [&](std::size_t i) {
    if (meshes[i].emission) outlines[i] = outline(meshes[i].binary);
  });
  std::vector<Fragment> fragments(checked_rows(instances.size()));
  tbb::parallel_for(std::uint32_t{0}, static_cast<std::uint32_t>(instances.size()), [&](std::uint32_t i) {
    const std::vector<Box>& boxes = outlines[instances[i].mesh];
    fragments[i] = boxes.empty() ? Fragment{{}, no_index} : Fragment{instance_bounds(boxes, instances[i].placement), i};
  });
  std::erase_if(fragments, [](const Fragment& fragment) { return fragment.primitive == no_index; });
  if (fragments.empty()) return;

  top.binary = build_top_down(std::move(fragments), max_top_depth);
  reinsert_subtrees(top.binary, max_top_depth, effort_of(builder));
  top.emission.emplace(Collapse(top.binary, {Node::width, 1, visit_cost<Node>, 0}), rows_of<InstanceRecord>);
}

void write_triangles(const SourceMesh& mesh, const Collapse::Primitives& leaf, Row* destination) {
  for (const std::uint32_t primitive : leaf) {
    const SourceTriangle& source = mesh[primitive];
    const auto& [a, b, c] = source.corners;
    const std::uint32_t tag = std::uint32_t{source.id} << tag_id_shift | (source.filtered != 0 ? tag_filtered : 0) |
                              (primitive == leaf.back() ? tag_last_in_leaf : 0);
    const TriangleRecord record{{a.x, b.x, c.x, tag}, {a.y, b.y, c.y, tag}, {a.z, b.z, c.z, tag}};
    std::memcpy(destination, &record, sizeof record);
    destination += rows_of<TriangleRecord>;
  }
}

template <typename Node>
void build(std::span<const SourceMesh> meshes, std::span<const SourceInstance> instances, Builder builder, Tree& tree) {
  std::vector<Part<Node>> parts(meshes.size());
  tbb::parallel_for(std::size_t{0}, meshes.size(), [&](std::size_t i) { prepare_mesh(meshes[i], builder, parts[i]); });
  Part<Node> top;
  if (!instances.empty()) prepare_top<Node>(instances, parts, builder, top);

  std::uint32_t rows = top.rows();
  for (Part<Node>& part : parts) {
    part.first_row = rows;
    rows = checked_rows(std::uint64_t{rows} + part.rows());
  }
  tree.rows.resize(rows);

  tbb::parallel_for(std::size_t{0}, meshes.size(), [&](std::size_t i) {
    if (!parts[i].emission) return;
    parts[i].root = parts[i].emission->write(tree.rows.data(), parts[i].first_row, [&](const auto& leaf, Row* row) {
      write_triangles(meshes[i], leaf, row);
    });
  });
  if (top.emission) {
    tree.root = top.emission->write(tree.rows.data(), top.first_row, [&](const auto& leaf, Row* row) {
      const InstanceRecord record{leaf.front(), parts[instances[leaf.front()].mesh].root};
      std::memcpy(row, &record, offsetof(InstanceRecord, root) + sizeof record.root);  // the padding stays zero
    });
  } else if (instances.empty() && !parts.empty()) {
    tree.root = parts.front().root;
  }
}

}  // namespace

Tree build_tree(std::span<const SourceMesh> meshes, std::span<const SourceInstance> instances, Layout layout,
                Builder builder) {
  if (instances.empty() && !meshes.empty()) meshes = meshes.first(1);
  Tree tree;
  tree.layout = layout;
  tree.placements.resize(instances.size());
  for (std::size_t i = 0; i < instances.size(); ++i) {
    static_cast<Placement&>(tree.placements[i]) = instances[i].placement;
  }
  with_node_of(layout, [&]<typename Node>(Node) { build<Node>(meshes, instances, builder, tree); });
  return tree;
}

}  // namespace warpath::bvh
