// The tree over a scene's instances. It takes the first rows, whoever builds the meshes' trees.
#pragma once

#include <optional>

#include "bvh/build/serializer.h"
#include "bvh/build/tree.h"

namespace warpath::bvh {

std::vector<PlacementRecord> placements_of(std::span<const SourceInstance> instances);

// Null unless one of the instances is dynamic.
std::shared_ptr<const MeshRoots> keep_mesh_roots(std::span<const SourceInstance> instances, MeshRoots meshes);

// The instances must outlive it.
template <typename Node>
class TopLevel {
 public:
  // `mesh_boxes` is as MeshRoots::boxes.
  TopLevel(std::span<const SourceInstance> instances, std::span<const std::vector<Box>> mesh_boxes, Builder builder);
  // `boxes` has each instance's, in world space. One whose box is empty is left out.
  TopLevel(std::span<const SourceInstance> instances, std::span<const Box> boxes, Builder builder);
  TopLevel(const TopLevel&) = delete;
  TopLevel& operator=(const TopLevel&) = delete;

  std::uint32_t used_rows() const { return serializer_ ? serializer_->rows() : 0; }

  // With a dynamic instance, enough for any placements; else used_rows().
  std::uint32_t rows() const;

  // Fills used_rows() zeroed rows, given each mesh's root. Returns the scene's: with no instances, the first mesh's.
  Reference write(Row* rows, std::span<const Reference> roots) const;

 private:
  std::span<const SourceInstance> instances_;
  BinaryTree binary_;
  std::optional<Serializer<Node>> serializer_;  // points to binary_
};

// As the one in tree.h, but over the given boxes of the instances, and with no placements.
Tree rebuild_top_level(const MeshRoots& meshes, std::span<const SourceInstance> instances, std::span<const Box> boxes);

}  // namespace warpath::bvh
