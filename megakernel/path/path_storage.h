// Paths that a persistent kernel has set aside in global memory, for another lane of the same block to take up.
#pragma once

#include "megakernel/path/path.h"
#include "megakernel/schedule/common/memory_needs.h"
#include "megakernel/schedule/wavefront/wave.h"

namespace warpath {

// The rows stay in the second-level cache, and keep out of the first, which the tree needs.
template <typename Kernel>
class StashedPath {
  static_assert(stash_rows_per_path * sizeof(PathRow) == stored_path_bytes);

 public:
  WARPATH_FUNCTION StashedPath(const Wave& memory, std::uint32_t index)
      : rows_(memory.rows + index * stash_rows_per_path) {}

  // These two store all but the path's ray and what hangs on its shadow ray.
  WARPATH_FUNCTION void store_radiance(const Path& path) const { write(1, PathRow{path.radiance, path.slot}); }

  WARPATH_FUNCTION void store_rest(const Path& path) const {
    write(0, PathRow{path.throughput, path.bounces});
    write(2, Draws{path.sampler, path.pdf, path.eta_squared});
    if (needs_side_or_medium<Kernel>) write(3, PathRow{path.receiver_normal, path.medium});
  }

  WARPATH_FUNCTION Path load() const {
    const auto throughput = read<PathRow>(0);
    const auto radiance = read<PathRow>(1);
    const auto draws = read<Draws>(2);
    const PathRow receiver_normal = needs_side_or_medium<Kernel> ? read<PathRow>(3) : PathRow{{}, no_medium};
    return {.sampler = draws.sampler,
            .slot = radiance.word,
            .bounces = throughput.word,
            .throughput = throughput.vector,
            .radiance = radiance.vector,
            .pdf = draws.pdf,
            .receiver_normal = receiver_normal.vector,
            .eta_squared = draws.eta_squared,
            .medium = receiver_normal.word};
  }

  // There is room for two more vectors, numbered 0 and 1.
  WARPATH_FUNCTION void store_vector(int number, Vec3 vector) const { write(4 + number, PathRow{vector, 0}); }
  WARPATH_FUNCTION Vec3 load_vector(int number) const { return read<PathRow>(4 + number).vector; }

 private:
  struct Draws {
    Sampler sampler;
    float pdf, eta_squared;
  };

  template <typename Row>
  WARPATH_FUNCTION Row read(int row) const {
#ifdef __CUDA_ARCH__
    return bits_as<Row>(__ldcg(reinterpret_cast<const uint4*>(rows_ + row)));
#else
    return bits_as<Row>(rows_[row]);
#endif
  }

  template <typename Row>
  WARPATH_FUNCTION void write(int row, const Row& value) const {
#ifdef __CUDA_ARCH__
    __stcg(reinterpret_cast<uint4*>(rows_ + row), bits_as<uint4>(value));
#else
    rows_[row] = bits_as<PathRow>(value);
#endif
  }

  PathRow* rows_;
};

}  // namespace warpath
