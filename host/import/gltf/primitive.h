// One glTF primitive, as triangles in its default pose, or with what deforms it.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <warpath/scene.h>

#include "host/import/gltf/document.h"

namespace warpath::import::gltf {

struct Pose {
  std::vector<double> morph_weights;
  std::vector<Transform> joints;  // from the bind pose to the world, less `origin`; none without a skin
  Double3 origin{};               // a local origin for a skinned mesh far from the world's

  // The primitive gets these in place of being posed by them. Morph targets are kept only along with the skin.
  bool keeps_skin = false;
  bool keeps_morphs = false;
};

// For each of a Primitive's two UV sets, the n of the TEXCOORD_n that fills it.
using UvSources = std::array<std::uint32_t, 2>;

// False for points, lines and primitives with no positions.
bool is_surface(const Value& primitive);

// By the JSON alone.
std::uint64_t count_triangles(const Document& document, const Value& primitive);

// The joint weights and morph offsets that read_primitive() would keep, at most. By the JSON alone.
std::uint64_t count_deformers(const Document& document, const Value& primitive, const Pose& pose);

// Keeps only the vertices that the triangles use. The material is the caller's to set.
Primitive read_primitive(const Document& document, const Value& primitive, const Pose& pose,
                         const UvSources& uv_sources, Warnings& warnings);

}  // namespace warpath::import::gltf
