// The wavefront's layout of Launch::storage: a structure of arrays, with an array for each part of a path.
//
// There are two sides. Shading reads one and packs the surviving paths into the other, so the live paths are always
// contiguous, and no stage visits an empty slot.
#pragma once

#include "bvh/trace/traversal.h"
#include "megakernel/path/path_storage.h"

namespace warpath {

// What tracing has found for one path.
struct TraceResult {
  bvh::Hit hit;  // of the bounce ray; a miss if there was none
  std::uint32_t blocked;
};

struct Wave {
  static constexpr auto parts = static_cast<std::uint32_t>(PathPart::count);
  static constexpr std::uint32_t max_capacity = 1U << 27;
  static constexpr std::uint64_t bytes_per_path = (2 * parts + 1) * sizeof(PathRow) + 2 * sizeof(std::uint32_t);

  const PathBuffer& buffer;

  // One path's rows. Each is read once, so the GPU is told to stream them, and not to evict the tree from its caches.
  struct Rows {
    const PathBuffer& buffer;
    std::uint32_t side, index;

    WARPATH_FUNCTION PathRow* address(PathPart part) const {
      return buffer.rows + (std::uint64_t{side * parts + static_cast<std::uint32_t>(part)} * buffer.capacity + index);
    }

    WARPATH_FUNCTION PathRow read(PathPart part) const {
#ifdef __CUDA_ARCH__
      return bits_as<PathRow>(__ldcs(reinterpret_cast<const uint4*>(address(part))));
#else
      return *address(part);
#endif
    }

    WARPATH_FUNCTION void write(PathPart part, const PathRow& row) const {
#ifdef __CUDA_ARCH__
      __stcs(reinterpret_cast<uint4*>(address(part)), bits_as<uint4>(row));
#else
      *address(part) = row;
#endif
    }
  };

  template <typename Kernel>
  WARPATH_FUNCTION StoredPath<Kernel, Rows> path(std::uint32_t side, std::uint32_t index) const {
    return StoredPath<Kernel, Rows>({buffer, side, index});
  }

  WARPATH_FUNCTION TraceResult result(std::uint32_t index) const { return bits_as<TraceResult>(results()[index]); }

  WARPATH_FUNCTION void store_result(std::uint32_t index, const TraceResult& result) const {
    results()[index] = bits_as<PathRow>(result);
  }

  // For sorting by material: each path's bucket, and the paths in sorted order.
  WARPATH_FUNCTION std::uint32_t* buckets() const {
    return reinterpret_cast<std::uint32_t*>(results() + buffer.capacity);
  }
  WARPATH_FUNCTION std::uint32_t* order() const { return buckets() + buffer.capacity; }

  WARPATH_FUNCTION PathRow* results() const { return buffer.rows + std::uint64_t{2 * parts} * buffer.capacity; }
};

}  // namespace warpath
