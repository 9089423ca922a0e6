// The argument of the kernels of `warpath bench`: a tree, a list of rays, and an array for their hits.
#pragma once

#include "bvh/trace/traversal.h"
#include "megakernel/schedule/common/tuning.h"
#include "megakernel/warp/atomic.h"
#include "megakernel/warp/warp.h"

namespace warpath {

struct alignas(16) RayRecord {
  Ray ray;
};
static_assert(sizeof(RayRecord) == 32);

// A result that does not depend on the tree. An any-hit query only sets `found`.
struct alignas(16) HitRecord {
  std::uint32_t found = 0;
  float distance = infinity;
  std::uint32_t instance = 0;
  std::uint32_t triangle = 0;  // its id

  bool operator==(const HitRecord&) const = default;
};
static_assert(sizeof(HitRecord) == 16);

// Zero at the start of a launch.
struct TraceCounters {
  std::uint64_t nodes;
  std::uint64_t triangles;  // entering or leaving an instance counts as one
  std::uint32_t next_ray;
};

struct TraceLaunch {
  bvh::View tree;
  const RayRecord* rays;
  HitRecord* hits;
  TraceCounters* counters;
  std::uint32_t count;  // from 1 to 2^30
  bool any_hit;
  WarpTuning tuning;  // of which `batch`, `refill`, `leaf` and `triangle` apply

  WARPATH_FUNCTION Ray ray(std::uint32_t index) const { return bvh::load(rays + index).ray; }

  WARPATH_FUNCTION HitRecord record_of(const bvh::Hit& hit) const {
    if (!hit.found()) return {};
    if (any_hit) return {.found = 1};
    return {1, hit.distance, hit.instance, tree.leaf<bvh::TriangleRecord>(hit.triangle).id()};
  }
};

// This lane's ray, in a launch with one lane for each ray. It may be past the last ray.
template <WarpLike Warp>
WARPATH_FUNCTION std::uint32_t own_ray(const Warp& warp) {
  return warp.position().index * Warp::width + warp.lane();
}

// The steps of one lane. A kernel that is timed does not count, and then this compiles to nothing.
template <bool counts>
struct StepCount {
  std::uint64_t nodes = 0;
  std::uint64_t triangles = 0;

  WARPATH_FUNCTION void report(const TraceLaunch& launch) const {
    if constexpr (counts) {
      atomic_add(&launch.counters->nodes, nodes);
      atomic_add(&launch.counters->triangles, triangles);
    }
  }
};

// A benchmark kernel's compile-time parameters, besides its form.
template <typename MathPolicy, typename NodeType, bool has_two_levels, bool counts = false>
struct TraceTraits {
  using Math = MathPolicy;
  using Node = NodeType;
  using Traversal = bvh::Traversal<Math, Node, has_two_levels>;
  using Steps = StepCount<counts>;
  static constexpr bool two_level = has_two_levels;
};

}  // namespace warpath
