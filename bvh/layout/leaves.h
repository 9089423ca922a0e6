// The records that leaves are made of.
#pragma once

#include "bvh/layout/reference.h"
#include "bvh/math/geometry.h"

namespace warpath::bvh {

// A triangle's tag holds its id, which is unique in the scene, above three flags. Tags therefore sort as ids do.
inline constexpr std::uint32_t tag_last_in_leaf = 1;
inline constexpr std::uint32_t tag_filtered = 2;  // a hit counts only if the caller's filter accepts it
inline constexpr std::uint32_t tag_marked = 4;    // for the caller, who can read it from a hit
inline constexpr int tag_id_shift = 3;
inline constexpr std::uint32_t max_triangles = 1U << (32 - tag_id_shift);

// One coordinate of the three corners.
struct alignas(16) TriangleRow {
  float a, b, c;
  std::uint32_t word;
};

// There is a row for each axis, so that permuting the axes only changes addresses.
//
// The words of y and z are subtrees that a ray may skip when it leaves the triangle's front or back, or no_reference.
// The tag is the XOR of all three words, so traversal gets it with one instruction in any order of the rows.
struct TriangleRecord {
  TriangleRow x, y, z;

  static WARPATH_FUNCTION TriangleRecord of(const Triangle& corners, std::uint32_t tag,
                                            Reference behind_front = no_reference,
                                            Reference behind_back = no_reference) {
    const auto& [a, b, c] = corners;
    return {
        {a.x, b.x, c.x, tag ^ behind_front ^ behind_back}, {a.y, b.y, c.y, behind_front}, {a.z, b.z, c.z, behind_back}};
  }

  WARPATH_FUNCTION Triangle corners() const { return {{x.a, y.a, z.a}, {x.b, y.b, z.b}, {x.c, y.c, z.c}}; }
  WARPATH_FUNCTION std::uint32_t tag() const { return x.word ^ y.word ^ z.word; }
  WARPATH_FUNCTION std::uint32_t id() const { return tag() >> tag_id_shift; }
  WARPATH_FUNCTION Reference subtree_behind(bool front) const { return front ? y.word : z.word; }
};
static_assert(sizeof(TriangleRecord) == 48);

struct alignas(16) InstanceRecord {
  std::uint32_t instance;  // in View::placements
  Reference root;          // of the instance's mesh
};
static_assert(sizeof(InstanceRecord) == 16);

// The three words are the caller's, for an instance that moves while rays are traced. Builders leave them zero.
struct alignas(16) PlacementRecord : Placement {
  std::uint32_t first_key, segments;  // its keys follow the instances' records, and are one more than the segments
  std::uint32_t deforms;
};
static_assert(sizeof(PlacementRecord) == 96);

}  // namespace warpath::bvh
