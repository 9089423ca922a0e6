// What shading reads about a triangle, beyond the corners that the tree holds.
#pragma once

#include "bvh/math/policy.h"

namespace warpath {

// Indexed by triangle id. A triangle with no attributes has no vertices.
struct alignas(16) TriangleAttributes {
  std::uint32_t a, b, c;  // in SceneView::vertices and ::extras
  std::uint32_t material : 26;
  std::uint32_t front_only : 1;  // no ray meets its back
  std::uint32_t coplanar : 1;    // it is a decal, or lies under one
  std::uint32_t has_normals : 1;
  std::uint32_t has_uvs : 1;
  std::uint32_t has_tangents : 1;
  std::uint32_t has_extras : 1;
};
static_assert(sizeof(TriangleAttributes) == 16);

// Directions are in their mesh's space, as two signed 16-bit octahedral coordinates.
struct alignas(16) Vertex {
  std::uint32_t normal;
  std::uint32_t tangent;  // the lowest bit is set if the bitangent is mirrored
  Vec2 uv;
};
static_assert(sizeof(Vertex) == 16);

struct alignas(16) VertexExtra {
  Vec2 second_uv;
  std::uint16_t red, green, blue, alpha;
};
static_assert(sizeof(VertexExtra) == 16);

inline constexpr float octahedral_one = 32766;  // even, so that a tangent's spare bit leaves the axes exact

// Cigolle et al., "A Survey of Efficient Representations for Independent Unit Vectors" (2014).
WARPATH_FUNCTION std::uint32_t pack_direction(Vec3 direction) {
  const float scale = octahedral_one / max(fabsf(direction.x) + fabsf(direction.y) + fabsf(direction.z), 1e-30F);
  Vec2 point{direction.x * scale, direction.y * scale};
  if (direction.z < 0) {
    point = {copysignf(octahedral_one - fabsf(point.y), point.x), copysignf(octahedral_one - fabsf(point.x), point.y)};
  }
  const auto half = [](float value) { return static_cast<std::uint32_t>(static_cast<int>(rintf(value))) & 0xFFFFU; };
  return half(point.x) | half(point.y) << 16;
}

template <typename Math>
WARPATH_FUNCTION Vec3 unpack_direction(std::uint32_t packed) {
  const auto x = static_cast<float>(static_cast<std::int16_t>(packed));
  const auto y = static_cast<float>(static_cast<std::int16_t>(packed >> 16));
  const float z = octahedral_one - fabsf(x) - fabsf(y);
  const float fold = min(z, 0.0F);
  return normalize<Math>({x - copysignf(fold, x), y - copysignf(fold, y), z});
}

}  // namespace warpath
