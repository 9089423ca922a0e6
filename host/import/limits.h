// The most that a scene may hold. Each is checked before the memory that it stands for is taken.
#pragma once

#include <cstdint>

#include <fmt/format.h>

#include <warpath/error.h>

namespace warpath::import {

struct Limit {
  std::uint64_t most;
  const char* what;
  const char* advice;

  void check(std::uint64_t count) const {
    if (count > most) throw Error(fmt::format("{} {} are past the limit of {}; {}", count, what, most, advice));
  }
};

constexpr Limit triangle_limit{1ULL << 28, "triangles", "simplify the meshes, or instance those that repeat"};
constexpr Limit vertex_limit{3 * triangle_limit.most, "vertices", "simplify the meshes"};
constexpr Limit instance_limit{1ULL << 24, "instances", "merge or remove some"};
constexpr Limit node_limit{1ULL << 21, "nodes", "merge some, or export the model as glTF"};  // Assimp's take 1 KiB
constexpr Limit depth_limit{1024, "levels of nested nodes", "flatten the hierarchy"};
constexpr Limit decompressed_limit{1ULL << 34, "bytes of decompressed geometry", "simplify the meshes"};
constexpr Limit texel_limit{1ULL << 33, "texels", "scale the textures down"};

// Of a vertex, in its mesh and in the world. A product of three such numbers still fits a float.
constexpr double max_coordinate = 1e12;

}  // namespace warpath::import
