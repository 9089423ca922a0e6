// The pool of paths that the warps of one block share under the exchange scheduler.
//
// A path has an id within its block. Its rays and its status word are in shared memory, and the rest of its state is in
// Launch::storage. Only the lane that owns a path touches them. A path without an owner is in exactly one set.
#pragma once

#include "megakernel/schedule/common/tracer.h"
#include "megakernel/schedule/exchange/path_set.h"

namespace warpath {

enum class PoolSet : std::uint32_t {
  trace,          // has rays to trace
  ended,          // is to be added to the film, after which its id serves a new job
  shade,          // has a hit, or is in a medium
  shade_complex,  // has a hit that the lean step cannot shade
  free,           // ids that hold no path, left over because there were too few for a whole batch
  count
};

// The exchange scheduler's bits of a path's status word. An id that has never held a path has the status 0.
namespace status {

inline constexpr std::uint32_t begun = 1U << scheduler_shift;
inline constexpr std::uint32_t bounce = begun << 1;   // it has a bounce ray
inline constexpr std::uint32_t shadow = begun << 2;   // it has a shadow ray that is yet to be traced
inline constexpr std::uint32_t distant = begun << 3;  // that shadow ray has no limit
inline constexpr std::uint32_t lit = begun << 4;      // it had a shadow ray, which was not blocked

}  // namespace status

template <typename Kernel, int width>
class PathPool {
 public:
  template <WarpLike Warp>
  WARPATH_FUNCTION PathPool(const Warp& warp, const Launch& launch)
      : head_(reinterpret_cast<Head*>(static_cast<char*>(warp.shared_memory()) + stack_bytes(warp))),
        launch_(launch),
        block_(warp.position().block) {}

  // One warp does this before any other uses the pool.
  template <WarpLike Warp>
  WARPATH_FUNCTION void reset(const Warp& warp) const {
    const std::uint32_t depth = launch_.tuning.paths_per_lane;
    for (std::uint32_t set = 0; set < set_count; ++set) {
      head_->sets[set].reset(warp, PoolSet{set} == PoolSet::ended ? depth : 0);
    }
#pragma unroll 1
    for (std::uint32_t row = 0; row < depth; ++row) status(row * width + warp.lane()) = 0;
    if (warp.lane() == 0) head_->closed = head_->arrivals = 0;
  }

  WARPATH_FUNCTION PathSet<width>& operator[](PoolSet set) const {
    return head_->sets[static_cast<std::uint32_t>(set)];
  }

  struct Fullest {
    PoolSet set;
    int columns;  // that hold a path
  };

  // The fullest of the sets that a shading warp works on; `ended` if all are empty. All lanes call this together.
  template <WarpLike Warp>
  WARPATH_FUNCTION Fullest fullest(Warp& warp) const {
    Fullest most{PoolSet::ended, 0};
    const auto consider = [&](PoolSet set) {
      const int columns = count_bits((*this)[set].occupied_columns(warp));
      if (columns > most.columns) most = {set, columns};
    };
    if (has_lean_step<Kernel>) consider(PoolSet::shade_complex);
    consider(PoolSet::shade);
    consider(PoolSet::ended);
    return most;
  }

  // The pool is closed once the jobs or the time have run out. Its warps then fetch no more jobs.
  template <WarpLike Warp>
  WARPATH_FUNCTION void close(Warp& warp) const {
    if (warp.lane() == 0) release_bits(warp, &head_->closed, 1);
  }

  // All lanes call this together.
  template <WarpLike Warp>
  WARPATH_FUNCTION bool closed(Warp& warp) const {
    return warp.ballot(load_relaxed(warp, &head_->closed) != 0) != 0;
  }

  // A barrier with a timeout, for `size` warps, which is a power of two. The shading code is longer than an SM's
  // instruction cache, and warps that run through it together share each fetch. Only speed depends on this.
  template <WarpLike Warp>
  WARPATH_FUNCTION void soft_barrier(Warp& warp, std::uint32_t size) const {
    constexpr int max_pauses = 100;
    if (size == 1) return;
    const std::uint32_t arrival = warp.shuffle(warp.lane() == 0 ? atomic_add(warp, &head_->arrivals, 1U) : 0, 0);
    for (int pauses = 0; pauses < max_pauses; ++pauses) {
      const bool all_arrived = (load_relaxed(warp, &head_->arrivals) ^ arrival) >= size;
      if (warp.ballot(all_arrived || load_relaxed(warp, &head_->closed) != 0) != 0) return;
      warp.pause();
    }
  }

  WARPATH_FUNCTION CachedPath<Kernel> stored(std::uint32_t path) const {
    return CachedPath<Kernel>({launch_.storage, block_, launch_.tuning.paths_per_lane * width, path});
  }

  WARPATH_FUNCTION std::uint32_t& status(std::uint32_t path) const { return entry(path).status; }

  // Under motion blur a path skips no subtree, and keeps its time in that word. The sampler, from which the time could
  // be found again, is in slower memory.
  WARPATH_FUNCTION void store_skipped(std::uint32_t path, bvh::Reference subtree) const {
    if (!keeps_time()) entry(path).skipped_or_time = subtree;
  }

  WARPATH_FUNCTION bvh::Reference skipped(std::uint32_t path) const {
    return keeps_time() ? bvh::no_reference : entry(path).skipped_or_time;
  }

  WARPATH_FUNCTION void store_time(std::uint32_t path, float time) const {
    if (keeps_time()) entry(path).skipped_or_time = bits_as<std::uint32_t>(time);
  }

  WARPATH_FUNCTION float time(std::uint32_t path) const { return bits_as<float>(entry(path).skipped_or_time); }

  WARPATH_FUNCTION void store_ray(std::uint32_t path, bool shadow, const Ray& ray) const {
    entry(path).rays[shadow ? 1 : 0] = {ray.origin, ray.direction};
  }

  // Without its limit.
  WARPATH_FUNCTION Ray ray(std::uint32_t path, bool shadow) const {
    const PooledRay ray = entry(path).rays[shadow ? 1 : 0];
    return {ray.origin, ray.direction, infinity};
  }

  // The bounce ray's hit overwrites the shadow ray's origin.
  WARPATH_FUNCTION void store_hit(std::uint32_t path, const bvh::Hit& hit) const {
    entry(path).rays[1].origin = bits_as<Vec3>(hit);
  }

  WARPATH_FUNCTION bvh::Hit hit(std::uint32_t path) const { return bits_as<bvh::Hit>(entry(path).rays[1].origin); }

 private:
  static constexpr auto set_count = static_cast<std::uint32_t>(PoolSet::count);

  struct alignas(8) PooledRay {
    Vec3 origin, direction;
  };

  // With 14 words for each path, lanes that read their own columns have no bank conflicts.
  struct Entry {
    PooledRay rays[2];
    std::uint32_t status;
    std::uint32_t skipped_or_time;
  };

  struct alignas(16) Head {
    PathSet<width> sets[set_count];
    std::uint32_t closed, arrivals;
  };
  static_assert(sizeof(Head) <= pool_bytes(0, width) && sizeof(Entry) == pool_bytes_per_path);

  // Shared stacks are in shared memory only on the GPU.
  template <WarpLike Warp>
  static WARPATH_FUNCTION std::uint32_t stack_bytes([[maybe_unused]] const Warp& warp) {
#ifdef __CUDA_ARCH__
    if (Kernel::shared_stack) return warp.position().block_size * width * bvh::shared_stack_bytes;
#endif
    return 0;
  }

  WARPATH_FUNCTION bool keeps_time() const { return is_blurred<Kernel>(launch_.render.scene); }
  WARPATH_FUNCTION Entry& entry(std::uint32_t path) const { return reinterpret_cast<Entry*>(head_ + 1)[path]; }

  Head* head_;
  const Launch& launch_;
  std::uint32_t block_;
};

}  // namespace warpath
