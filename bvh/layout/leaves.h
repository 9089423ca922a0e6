// The records that leaves are made of.
#pragma once

#include "bvh/layout/reference.h"
#include "bvh/math/geometry.h"

namespace warpath::bvh {

// A triangle's tag holds its id, which is unique in the scene, above two flags. Tags therefore sort as ids do.
inline constexpr std::uint32_t tag_last_in_leaf = 1;
inline constexpr std::uint32_t tag_filtered = 2;  // a hit counts only if the caller's filter accepts it
inline constexpr int tag_id_shift = 2;
inline constexpr std::uint32_t max_triangles = 1U << (32 - tag_id_shift);

// One coordinate of the three corners.
struct alignas(16) TriangleRow {
  float a, b, c;
  std::uint32_t tag;

  WARPATH_FUNCTION std::uint32_t id() const { return tag >> tag_id_shift; }
};

// There is a row for each axis, so that permuting the axes only changes addresses. Each row repeats the tag.
struct TriangleRecord {
  TriangleRow x, y, z;

  WARPATH_FUNCTION Triangle corners() const { return {{x.a, y.a, z.a}, {x.b, y.b, z.b}, {x.c, y.c, z.c}}; }
  WARPATH_FUNCTION std::uint32_t id() const { return x.id(); }
};
static_assert(sizeof(TriangleRecord) == 48);

struct alignas(16) InstanceRecord {
  std::uint32_t instance;  // in View::placements
  Reference root;          // of the instance's mesh
};
static_assert(sizeof(InstanceRecord) == 16);

struct alignas(16) PlacementRecord : Placement {};
static_assert(sizeof(PlacementRecord) == 96);

}  // namespace warpath::bvh
