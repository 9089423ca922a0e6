// Deforming meshes, and refitting their bvh4 trees from the leaves up. Each stage runs once for each index.
#pragma once

#include "bvh/build/quantising.h"
#include "bvh/build/triangle_boxes.h"
#include "host/compile/motion/deformer_records.h"
#include "megakernel/scene/motion_records.h"

namespace warpath {

// For each key of each vertex.
struct DeformVertices {
  DeformerView deformers;
  DeformerKeys poses;
  std::uint32_t keys;
  VertexKey* vertex_keys;
  Vertex* vertices;  // null, or the scene's: they get the directions of the first key

  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    const DeformedVertex vertex = deformers.deform(index / keys, poses, index % keys);
    vertex_keys[index] = {vertex.position, vertex.normal};
    if (vertices == nullptr || index % keys != 0) return;
    vertices[index / keys].normal = vertex.normal;
    vertices[index / keys].tangent = vertex.tangent;
  }
};

// Writes a node over `count` children, which lie together in this order. Any of their boxes may be empty.
WARPATH_FUNCTION Box write_node(bvh::Row* rows, bvh::Reference node, const bvh::Child* children, std::uint32_t count) {
  bvh::Child slots[bvh::Node4::width];
  Box all;
  for (std::uint32_t i = 0; i < bvh::Node4::width; ++i) {
    slots[i] = {i < count ? children[i].box : Box{}, children[min(i, count - 1)].reference};
    all.grow(slots[i].box);
  }
  if (all.empty()) slots[0].box = bvh::widened({{0, 0, 0}, {0, 0, 0}}, {});  // the grid needs a box
  bvh::Node4 encoded{};
  bvh::encode(slots, encoded);
  *reinterpret_cast<bvh::Node4*>(rows + node / 2) = encoded;
  return all;
}

// A node or a leaf. They are listed level by level, so a node's children follow each other.
struct RefitEntry {
  bvh::Reference reference;
  bvh::Reference in_slice;  // counted from the slice's start
  std::uint32_t first_child, children;
};

// For each key of each entry of one level, after the levels below it. With one key the tree is refitted in place, and
// otherwise each key's slice is written.
struct RefitLevel {
  const RefitEntry* entries;
  std::uint32_t first;
  Box* boxes;  // by entry, and then by key
  bvh::Row* rows;
  const TriangleAttributes* triangles;
  SceneMotion motion;

  WARPATH_FUNCTION void operator()(std::uint32_t index) const {
    const std::uint32_t key = index % keys();
    const RefitEntry entry = entries[first + index / keys()];
    bvh::Child children[bvh::Node4::width]{};
    for (std::uint32_t i = 0; i < entry.children; ++i) {
      const std::uint32_t child = entry.first_child + i;
      children[i] = {boxes[child * keys() + key], place_of(entries[child], key)};
    }
    boxes[first * keys() + index] = entry.children > 0
                                        ? write_node(rows, place_of(entry, key), children, entry.children)
                                        : move_triangles(entry, key);
  }

 private:
  WARPATH_FUNCTION std::uint32_t keys() const { return motion.vertex_segments + 1; }

  WARPATH_FUNCTION bvh::Reference place_of(const RefitEntry& entry, std::uint32_t key) const {
    return keys() == 1 ? entry.reference : motion.first_slice + key * motion.slice_stride + entry.in_slice;
  }

  WARPATH_FUNCTION Triangle corners_of(const TriangleAttributes& triangle, std::uint32_t key) const {
    const auto at = [&](std::uint32_t vertex) { return motion.vertex_keys[vertex * keys() + key].position; };
    return {at(triangle.a), at(triangle.b), at(triangle.c)};
  }

  WARPATH_FUNCTION Box move_triangles(const RefitEntry& leaf, std::uint32_t key) const {
    Box box;
    const auto* source = reinterpret_cast<const bvh::TriangleRecord*>(rows + leaf.reference / 2);
    for (auto* target = reinterpret_cast<bvh::TriangleRecord*>(rows + place_of(leaf, key) / 2);; ++source, ++target) {
      const std::uint32_t tag = source->tag();
      const TriangleAttributes triangle = triangles[tag >> bvh::tag_id_shift];
      const Triangle corners = corners_of(triangle, key);
      const Triangle next = corners_of(triangle, min(key + 1, motion.vertex_segments));
      box.grow(bvh::padded(bvh::bounds(corners), corners));
      box.grow(bvh::padded(bvh::bounds(next), next));
      *target = bvh::TriangleRecord::of(corners, tag);
      if ((tag & bvh::tag_last_in_leaf) != 0) return box;
    }
  }
};

}  // namespace warpath
