// Operations on a primitive's vertices that apply to all its attributes together.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <warpath/scene.h>

namespace warpath::import {

using Triangle = std::array<std::uint32_t, 3>;

// The lowest and the highest vertex that some triangles use.
struct VertexSpan {
  std::uint32_t first = UINT32_MAX;
  std::uint32_t last = 0;
};

VertexSpan span_of(std::span<const Triangle> triangles);

// Renumbers the vertices that the triangles use from 0, in their old order, and returns the old index of each.
std::vector<std::uint32_t> renumber_vertices(std::vector<Triangle>& triangles);

// Replaces vertex i with the old vertex sources[i]. The triangles are left as they are.
void select_vertices(Primitive& primitive, std::span<const std::uint32_t> sources);

// Joins vertices whose attributes, apart from tangents, have the same bits. A tolerance would collapse a tiny model.
void join_equal_vertices(Primitive& primitive);

// Linear blend skinning: the weighted mean of the matrices of the joints that influence one vertex.
class JointBlend {
 public:
  void add(const Transform& joint, double weight);
  bool is_empty() const { return weight_ == 0; }
  Transform mean() const;  // the identity if no joint influences the vertex

 private:
  Transform sum_{{}};
  double weight_ = 0;
};

// By Primitive::joint_weights.
std::vector<JointBlend> blend_joints(const Primitive& primitive, std::span<const Transform> joints);

// Whether every vertex is.
bool is_mirrored(std::span<const JointBlend> blends);

void flip_winding(Primitive& primitive);

void apply_skin(Primitive& primitive, std::span<const JointBlend> blends);

// Applies a transform to the vertices. A mirroring one also flips the winding, so that the front stays the front.
void transform_primitive(Primitive& primitive, const Transform& map);

}  // namespace warpath::import
