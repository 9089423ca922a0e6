#include "bvh/build/gpu/builder.h"

#include <chrono>
#include <numeric>

#include <tbb/task_arena.h>

#include "bvh/build/gpu/binary_forest.h"
#include "bvh/build/gpu/collapse.h"
#include "bvh/build/top_level.h"

namespace warpath::bvh::gpu {
namespace {

using Clock = std::chrono::steady_clock;

// A fragment takes at most five rows, its share of the nodes included, and their sum must not wrap around.
constexpr std::uint32_t max_fragments = none / 5;

// Meshes smaller than this are uploaded together.
constexpr std::size_t triangles_per_copy = 1U << 14;

// The host launches this many levels before it reads back their sizes.
constexpr std::uint32_t levels_per_readback = 8;

struct BuildInput {
  std::span<const SourceMesh> meshes;
  std::span<const SourceInstance> instances;
  const BuildDevice& device;
  std::vector<std::uint32_t> filled;  // the meshes that have triangles
  std::uint32_t triangles = 0;
};

void upload(const Executor& executor, const BuildInput& input, SourceTriangle* target, Mesh* records) {
  std::vector<Mesh> table;
  SourceMesh gathered;
  std::uint32_t placed = 0;
  const auto send = [&](std::span<const SourceTriangle> triangles) {
    executor.write(target + placed, triangles);
    placed += triangles.size();
  };
  for (const std::uint32_t index : input.filled) {
    const SourceMesh& mesh = input.meshes[index];
    table.push_back({static_cast<std::uint32_t>(placed + gathered.size()), static_cast<std::uint32_t>(mesh.size())});
    if (gathered.size() + mesh.size() < triangles_per_copy) {
      gathered.insert(gathered.end(), mesh.begin(), mesh.end());
    } else {
      send(std::exchange(gathered, {}));
      send(mesh);
    }
  }
  send(gathered);
  executor.write<Mesh>(records, table);
  executor.wait();
}

std::size_t bytes_to_collapse(const Forest& forest) {
  return (sizeof(SubtreeCost) + sizeof(std::uint32_t)) * forest.fragments +
         sizeof(WideNode) * max_wide_nodes(forest.fragments) + 2 * sizeof(std::uint32_t) * forest.mesh_count;
}

// Returns how many nodes there are, or nothing if one lies too deep.
std::optional<std::uint32_t> list_nodes(const Executor& executor, const Collapsing& collapsing) {
  const Forest& forest = collapsing.forest;
  executor.fill(collapsing.blocks, forest.mesh_count + forest.fragments, 0);
  executor.fill(collapsing.level_sizes, Collapsing::levels + 1, 0);
  executor.run(forest.mesh_count, ListRoots{collapsing});
  std::uint64_t most = forest.mesh_count;
  for (std::uint32_t level = 0; level < Collapsing::levels;) {
    executor.run(most, ListLevel{collapsing, level});
    most = std::min<std::uint64_t>(width * most, forest.fragments / 2);
    if (++level % levels_per_readback != 0) continue;
    const std::vector<std::uint32_t> sizes = executor.read(collapsing.level_sizes, level + 1);
    if (sizes.back() == 0) return std::reduce(sizes.begin(), sizes.end());
    most = sizes.back();
  }
  return std::nullopt;
}

std::vector<std::vector<Box>> covering_boxes_of(const Executor& executor, const BuildInput& input,
                                                const Forest& forest) {
  std::vector<std::vector<Box>> mesh_boxes(input.meshes.size());
  if (input.instances.empty()) return mesh_boxes;
  const std::size_t count = std::size_t{forest.mesh_count} * max_covering_boxes;
  Arena arena(input.device, count * sizeof(Box));
  Box* const found = arena.take<Box>(count);
  executor.run(forest.mesh_count, FindCoveringBoxes{forest, found});
  const std::vector<Box> boxes = executor.read(found, count);
  for (std::size_t i = 0; i < count; ++i) {
    if (!boxes[i].empty()) mesh_boxes[input.filled[i / max_covering_boxes]].push_back(boxes[i]);
  }
  return mesh_boxes;
}

// The rows of the top level, those of the meshes, and then the placements.
void allocate_tree(const Executor& executor, const BuildInput& input, std::uint64_t rows, DeviceTree& tree) {
  const std::vector<PlacementRecord> placements = placements_of(input.instances);
  tree.rows = checked_rows(rows);
  tree.bytes = rows * sizeof(Row) + std::span(placements).size_bytes();
  if (tree.bytes == 0) return;
  tree.memory = input.device.allocate(tree.bytes);
  Row* const first = static_cast<Row*>(tree.memory.get());
  auto* const after_rows = reinterpret_cast<PlacementRecord*>(first + rows);
  executor.write<PlacementRecord>(after_rows, placements);
  tree.view = {first, placements.empty() ? nullptr : after_rows};
}

// Returns false if the trees would be too deep or too large.
bool write_tree(const Executor& executor, Arena arena, const BuildInput& input, const Forest& forest,
                DeviceTree& tree) {
  auto* const subtree_costs = arena.take<SubtreeCost>(forest.fragments);
  const std::uint32_t blocks = forest.mesh_count + forest.fragments;
  const Collapsing collapsing{forest, subtree_costs, arena.take<std::uint32_t>(blocks + 1),
                              arena.take<WideNode>(max_wide_nodes(forest.fragments)),
                              arena.take<std::uint32_t>(Collapsing::levels + 1)};
  std::uint32_t* const pending = collapsing.blocks;  // which are not yet in use
  executor.fill(pending, forest.fragments, 0);
  executor.run(forest.fragments, ComputeCosts{forest, subtree_costs, pending});

  const std::optional<std::uint32_t> nodes = list_nodes(executor, collapsing);
  if (!nodes) return false;
  executor.exclusive_scan(collapsing.blocks, blocks);
  const std::uint64_t rows = executor.read(collapsing.blocks + blocks, 1).front();
  if (rows * sizeof(Row) > max_bytes_per_triangle<Node4> * forest.triangles) return false;

  std::vector<std::vector<Box>> mesh_boxes = covering_boxes_of(executor, input, forest);
  const TopLevel<Node4> top(input.instances, mesh_boxes, Builder::sah);
  allocate_tree(executor, input, top.rows() + rows, tree);
  const Writing writing{collapsing, static_cast<Row*>(tree.memory.get()), top.rows()};
  auto* const written_roots = arena.take<Reference>(forest.mesh_count);
  executor.run(forest.mesh_count, WriteRoots{writing, written_roots});
  executor.run(*nodes * width, WriteLeaves{writing});
  executor.run(*nodes, WriteNodes{writing});

  const std::vector<Reference> filled_roots = executor.read(written_roots, forest.mesh_count);
  std::vector<Reference> roots(input.meshes.size(), no_reference);
  for (std::uint32_t i = 0; i < forest.mesh_count; ++i) roots[input.filled[i]] = filled_roots[i];
  std::vector<Row> top_rows(top.rows());
  tree.view.root = top.write(top_rows.data(), roots);
  executor.write<Row>(writing.rows, top_rows);
  executor.wait();
  tree.mesh_roots = keep_mesh_roots(input.instances, {Layout::bvh4, std::move(roots), std::move(mesh_boxes)});
  return true;
}

bool try_build(const Executor& executor, Arena arena, const BuildInput& input, Forest forest, const Effort& effort,
               DeviceTree& tree) {
  auto* const first_pieces = arena.take<std::uint32_t>(forest.triangles + 1);
  forest.fragments = plan_splits(executor, arena, forest, effort, first_pieces);

  const std::size_t nodes = std::size_t{2} * forest.fragments;
  Arena scratch(input.device, nodes * (sizeof(TreeNode) + sizeof(std::uint32_t)) +
                                  std::max(bytes_to_cluster(forest.fragments), bytes_to_collapse(forest)));
  forest.nodes = scratch.take<TreeNode>(nodes);
  forest.parents = scratch.take<std::uint32_t>(nodes);
  cluster_trees(executor, scratch, forest, first_pieces);
  reinsert_subtrees(executor, scratch, forest, effort);
  return write_tree(executor, scratch, input, forest, tree);
}

// Returns when the upload ended.
Clock::time_point build(const BuildInput& input, Effort effort, DeviceTree& tree) {
  const auto mesh_count = static_cast<std::uint32_t>(input.filled.size());
  if (input.triangles * (1.0 + effort.split_budget) > max_fragments) effort.split_budget = 0;
  const auto most = static_cast<std::uint32_t>(input.triangles * (1.0 + effort.split_budget)) + 1;
  const std::size_t per_triangle = sizeof(SourceTriangle) + sizeof(float) + sizeof(std::uint32_t);
  Arena arena(input.device, per_triangle * input.triangles + sizeof(Mesh) * mesh_count +
                                sizeof(std::uint32_t) * Histogram::bins + Executor::temp_bytes(most));
  const Executor executor(input.device, arena, most);
  auto* const source = arena.take<SourceTriangle>(input.triangles);
  const Forest forest{
      .source = source, .meshes = arena.take<Mesh>(mesh_count), .triangles = input.triangles, .mesh_count = mesh_count};
  upload(executor, input, source, forest.meshes);
  const Clock::time_point uploaded = Clock::now();

  if (input.triangles == 0) {
    allocate_tree(executor, input, 0, tree);
    executor.wait();
    const std::size_t meshes = input.meshes.size();
    tree.mesh_roots = keep_mesh_roots(
        input.instances, {Layout::bvh4, std::vector(meshes, no_reference), std::vector<std::vector<Box>>(meshes)});
  } else if (!try_build(executor, arena, input, forest, effort, tree)) {
    // Only splits can make a tree too large, and only reinsertion can make it too deep.
    effort.split_budget = 0;
    effort.passes = 0;
    if (!try_build(executor, arena, input, forest, effort, tree)) throw DeviceFault("the tree exceeds its limits");
  }
  return uploaded;
}

}  // namespace

DeviceTree build_on_device(std::span<const SourceMesh> meshes, std::span<const SourceInstance> instances,
                           const BuildDevice& device, const Effort& effort) {
  const Clock::time_point start = Clock::now();
  BuildInput input{instances.empty() && !meshes.empty() ? meshes.first(1) : meshes, instances, device};
  std::uint64_t triangles = 0;
  for (std::uint32_t i = 0; i < input.meshes.size(); ++i) {
    if (!meshes[i].empty()) input.filled.push_back(i);
    triangles += meshes[i].size();
  }
  input.triangles = checked_rows(triangles * rows_of<TriangleRecord>) / rows_of<TriangleRecord>;

  DeviceTree tree;
  // Isolation keeps this thread from stealing a task that would make another GPU current.
  const Clock::time_point uploaded = tbb::this_task_arena::isolate([&] { return build(input, effort, tree); });
  tree.upload_seconds = std::chrono::duration<double>(uploaded - start).count();
  tree.build_seconds = std::chrono::duration<double>(Clock::now() - uploaded).count();
  return tree;
}

}  // namespace warpath::bvh::gpu
