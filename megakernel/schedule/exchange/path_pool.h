// What the warps of one block of the exchange scheduler share. A path has a number within its block. Its rays and its
// ticket lie in the block's memory and the rest in the stash, and only its owner touches them.
#pragma once

#include "megakernel/path/path_storage.h"
#include "megakernel/schedule/common/tracer.h"
#include "megakernel/schedule/exchange/path_set.h"

namespace warpath {

// What a path waits for. At its `ending` it goes to the film, and its number to a new job.
enum class Need : std::uint32_t { tracing, ending, shading, glass };

// The flags of a path's ticket. With none, its number is yet to be given a job.
namespace ticket {

inline constexpr std::uint32_t begun = 1U << 0;
inline constexpr std::uint32_t bounce = 1U << 1;   // it has a bounce ray
inline constexpr std::uint32_t shadow = 1U << 2;   // it has a shadow ray that is yet to be traced
inline constexpr std::uint32_t distant = 1U << 3;  // which has no limit
inline constexpr std::uint32_t lit = 1U << 4;      // it had one, which was clear

}  // namespace ticket

WARPATH_FUNCTION bool is_glass(const SceneView& scene, const bvh::Hit& hit) {
  return scene.materials[material_at(scene, hit)].transmission > 0;
}

template <typename Kernel, int width>
class Board {
 public:
  template <WarpLike Warp>
  WARPATH_FUNCTION Board(const Warp& warp, const Launch& launch)
      : head_(static_cast<Head*>(warp.shared_memory())), launch_(launch), block_(warp.position().block) {}

  // One warp does this before any other uses the board.
  template <WarpLike Warp>
  WARPATH_FUNCTION void reset(const Warp& warp) const {
    for (std::uint32_t need = 0; need < needs; ++need) {
      head_->sets[need].reset(warp, Need{need} == Need::ending ? launch_.tuning.paths_per_lane : 0);
    }
    for (std::uint32_t path = warp.lane(); path < paths(); path += width) ticket(path) = 0;
    if (warp.lane() == 0) head_->closed = head_->arrivals = 0;
  }

  WARPATH_FUNCTION PathSet<width>& waiting_for(Need need) const {
    return head_->sets[static_cast<std::uint32_t>(need)];
  }

  struct Fullest {
    Need need;
    int columns;  // that hold a path
  };

  // Of the sets that wait for a shading warp. All lanes call this and the next together.
  template <WarpLike Warp>
  WARPATH_FUNCTION Fullest fullest(Warp& warp) const {
    Fullest most{Need::ending, 0};
    const auto look_at = [&](Need need) {
      const int columns = count_bits(waiting_for(need).stocked(warp));
      if (columns >= most.columns) most = {need, columns};
    };
    look_at(Need::ending);
    look_at(Need::shading);
    if (has_opaque_bsdf<Kernel>) look_at(Need::glass);
    return most;
  }

  template <WarpLike Warp>
  WARPATH_FUNCTION bool any_waits(Warp& warp) const {
    return waiting_for(Need::tracing).stocked(warp) != 0 || fullest(warp).columns > 0;
  }

  // Once the jobs or the time have run out, ended paths are not replaced.
  WARPATH_FUNCTION void close() const { release_bits(&head_->closed, 1); }
  WARPATH_FUNCTION bool closed() const { return peek(&head_->closed) != 0; }

  // Waits, but not for long, until `size` warps have come; that is a power of two. Rich shading is longer than an SM's
  // instruction cache, and warps that run through it together share each fetch. Nothing but speed depends on this.
  template <WarpLike Warp>
  WARPATH_FUNCTION void join_convoy(Warp& warp, std::uint32_t size) const {
    constexpr int most_pauses = 100;
    if (size == 1) return;
    const std::uint32_t arrival = warp.shuffle(warp.lane() == 0 ? atomic_add(&head_->arrivals, 1U) : 0, 0);
    for (int pauses = 0; pauses < most_pauses; ++pauses) {
      if (warp.ballot((peek(&head_->arrivals) ^ arrival) >= size || closed()) != 0) return;
      warp.pause();
    }
  }

  WARPATH_FUNCTION StashedPath<Kernel> stashed(std::uint32_t path) const {
    return {launch_.storage, block_ * paths() + path};
  }

  WARPATH_FUNCTION std::uint8_t& ticket(std::uint32_t path) const {
    return reinterpret_cast<std::uint8_t*>(lines(paths()))[path];
  }

  WARPATH_FUNCTION void store(std::uint32_t path, bool shadow, const Ray& ray) const {
    lines(path)[shadow ? 1 : 0] = {ray.origin, ray.direction};
  }

  // Without its limit.
  WARPATH_FUNCTION Ray ray(std::uint32_t path, bool shadow) const {
    const Line line = lines(path)[shadow ? 1 : 0];
    return {line.origin, line.direction, infinity};
  }

  // The bounce ray's hit takes the place of the shadow ray's origin.
  WARPATH_FUNCTION void store(std::uint32_t path, const bvh::Hit& hit) const {
    std::memcpy(static_cast<void*>(&lines(path)[1].origin), &hit, sizeof hit);
  }

  WARPATH_FUNCTION bvh::Hit hit(std::uint32_t path) const { return bits_as<bvh::Hit>(lines(path)[1].origin); }

 private:
  static constexpr std::uint32_t needs = static_cast<std::uint32_t>(Need::glass) + 1;

  struct alignas(8) Line {
    Vec3 origin, direction;
  };
  struct alignas(16) Head {
    PathSet<width> sets[needs];
    std::uint32_t closed, arrivals;
  };
  static_assert(sizeof(Head) <= pool_bytes(0, width) && 2 * sizeof(Line) + 1 == pool_bytes_per_path);

  WARPATH_FUNCTION std::uint32_t paths() const { return launch_.tuning.paths_per_lane * width; }
  WARPATH_FUNCTION Line* lines(std::uint32_t path) const { return reinterpret_cast<Line*>(head_ + 1) + 2 * path; }

  Head* head_;
  const Launch& launch_;
  std::uint32_t block_;
};

}  // namespace warpath
