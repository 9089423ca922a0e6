// Building the tree of a scene, on all of the CPU's cores. The result does not depend on the number of threads.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <tbb/cache_aligned_allocator.h>

#include "bvh/layout/nodes.h"
#include "bvh/layout/view.h"

namespace warpath::bvh {

enum class Layout { bvh2, bvh4, bvh8 };

// Returns `use(Node{})` for the layout's type of node.
template <typename Use>
auto with_node_of(Layout layout, const Use& use) {
  if (layout == Layout::bvh2) return use(Node2{});
  if (layout == Layout::bvh4) return use(Node4{});
  return use(Node8{});
}

enum class Builder {
  sah,   // binned surface-area heuristic (Wald 2007), then a little reinsertion (Meister and Bittner 2018)
  sbvh,  // with spatial splits (Stich, Friedrich and Dietrich 2009), then more reinsertion
};

// Corners are finite, and no coordinate exceeds `max_coordinate` in size.
struct SourceTriangle {
  Triangle corners;
  std::uint32_t id : 30;  // unique in the scene, and below `max_triangles`
  std::uint32_t filtered : 1;
  std::uint32_t marked : 1;
};

inline constexpr float max_coordinate = 1e12F;

using SourceMesh = std::vector<SourceTriangle>;

// Both matrices are finite, and the placed mesh too stays within `max_coordinate`.
struct SourceInstance {
  std::uint32_t mesh;
  Placement placement;
  bool dynamic = false;  // if any is, the tree is prepared for rebuild_top_level()
};

// What the top level needs to know about each mesh's tree.
struct MeshRoots {
  Layout layout = Layout::bvh4;
  std::vector<Reference> roots;
  std::vector<std::vector<Box>> boxes;  // a few that cover the mesh; none if it is empty
};

struct Tree {
  Layout layout = Layout::bvh4;
  std::vector<Row, tbb::cache_aligned_allocator<Row>> rows;
  std::vector<PlacementRecord> placements;  // one for each source instance, in order
  Reference root = no_reference;
  std::shared_ptr<const MeshRoots> mesh_roots;  // null unless an instance is dynamic

  View view() const { return {rows.data(), placements.empty() ? nullptr : placements.data(), root}; }
};

// With no instances, the scene is `meshes[0]` as it stands, on one level. Meshes may be empty.
// Throws std::length_error if the tree would need more than `max_rows`.
Tree build_tree(std::span<const SourceMesh> meshes, std::span<const SourceInstance> instances, Layout layout,
                Builder builder);

// Builds only the top level, for new placements of the instances that a tree was built with. The result's rows replace
// that tree's first rows, which were reserved for the largest possible top level, and its placements and root replace
// that tree's. The meshes' rows stay as they are.
Tree rebuild_top_level(const MeshRoots& meshes, std::span<const SourceInstance> instances);

}  // namespace warpath::bvh
