// The wavefront's paths in memory, as a structure of arrays of 16-byte rows.
//
// There are two sides. Shading reads one and packs the paths that go on into the other, so the live paths are always
// the first so many, and no stage visits an empty slot.
#pragma once

#include "bvh/math/vector.h"

namespace warpath {

struct alignas(16) PathRow {
  Vec3 vector;
  std::uint32_t word;
};
static_assert(sizeof(PathRow) == 16);

// Named for their vectors.
enum class Part : std::uint32_t {
  origin,
  direction,
  shadow_origin,
  shadow_direction,
  throughput,
  radiance,
  unshadowed,
  receiver_normal,
  count
};

// Set by one lane between rounds, except for the three that warps add to.
struct WaveCounts {
  std::uint32_t side;
  std::uint32_t live;
  std::uint32_t fresh;  // the last so many of the live paths are yet to begin
  std::uint32_t first_job;
  std::uint32_t next_to_trace, next_to_shade, survivors;
};

struct Wave {
  static constexpr std::uint32_t parts = static_cast<std::uint32_t>(Part::count);
  static constexpr std::uint32_t max_capacity = 1U << 24;
  static constexpr std::uint64_t bytes_per_path = (2 * parts + 1) * sizeof(PathRow) + 2 * sizeof(std::uint32_t);

  PathRow* rows;
  std::uint32_t capacity;

  WARPATH_FUNCTION PathRow* at(std::uint32_t side, Part part, std::uint32_t path) const {
    return rows + ((side * parts + static_cast<std::uint32_t>(part)) * capacity + path);
  }

  WARPATH_FUNCTION PathRow* results() const { return rows + 2 * parts * capacity; }
  WARPATH_FUNCTION std::uint32_t* buckets() const { return reinterpret_cast<std::uint32_t*>(results() + capacity); }
  WARPATH_FUNCTION std::uint32_t* order() const { return buckets() + capacity; }
};

// A row is read once, so the GPU is told not to let it push the tree out of the caches.
WARPATH_FUNCTION PathRow read_row(const PathRow* row) {
#ifdef __CUDA_ARCH__
  return bits_as<PathRow>(__ldcs(reinterpret_cast<const uint4*>(row)));
#else
  return *row;
#endif
}

WARPATH_FUNCTION void write_row(PathRow* row, const PathRow& value) {
#ifdef __CUDA_ARCH__
  __stcs(reinterpret_cast<uint4*>(row), bits_as<uint4>(value));
#else
  *row = value;
#endif
}

}  // namespace warpath
