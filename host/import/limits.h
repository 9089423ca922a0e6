// The limits on a scene's size. Each is checked before the memory is allocated.
#pragma once

#include <cstdint>

#include <fmt/format.h>

#include <warpath/error.h>

namespace warpath::import {

struct Limit {
  std::uint64_t maximum;
  const char* what;
  const char* advice;

  void check(std::uint64_t count) const {
    if (count > maximum) throw Error(fmt::format("{} {} are past the limit of {}; {}", count, what, maximum, advice));
  }
};

constexpr Limit triangle_limit{1ULL << 28, "triangles", "simplify the meshes, or instance those that repeat"};
constexpr Limit vertex_limit{3 * triangle_limit.maximum, "vertices", "simplify the meshes"};
constexpr Limit instance_limit{1ULL << 24, "instances", "merge or remove some"};
constexpr Limit node_limit{1ULL << 21, "nodes", "merge some, or export the model as glTF"};  // 1 KiB each
constexpr Limit depth_limit{1024, "levels of nested nodes", "flatten the hierarchy"};
constexpr Limit decompressed_limit{1ULL << 34, "bytes of decompressed geometry", "simplify the meshes"};
constexpr Limit texel_limit{1ULL << 33, "texels", "scale the textures down"};
constexpr Limit key_limit{1ULL << 28, "numbers in the keys of one animation", "simplify or split it"};
constexpr Limit deformer_limit{1ULL << 28, "joint weights and morph offsets", "simplify the meshes"};

// Of pbrt's and Mitsuba's scenes.
constexpr Limit statement_limit{1ULL << 22, "shapes, materials, textures and lights", "merge or instance some"};
constexpr Limit parameter_limit{256, "parameters in one place", "remove those that are not needed"};
constexpr Limit include_limit{1ULL << 16, "includes", "join some of the files"};
constexpr Limit include_depth_limit{32, "levels of included files", "join some of them"};
constexpr Limit text_limit{1ULL << 34, "bytes of scene text", "move the meshes to PLY files"};
constexpr Limit reference_depth_limit{64, "levels of nested elements, materials or textures",
                                      "simplify them, and see that none refers to itself"};
constexpr Limit pattern_limit{1024, "steps in a combination of textures", "bake it into an image"};

// The largest coordinate of a vertex, in object or world space. A product of three such numbers still fits a float.
constexpr double max_coordinate = 1e12;

}  // namespace warpath::import
