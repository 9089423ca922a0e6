// Sorting a wave's paths by the material that they have hit, so that a shading warp sees mostly one material.
//
// Each warp sorts runs of adjacent paths by a counting sort, with one bucket for each lane. Sorting the whole wave
// would scatter shading's reads over all its memory, and make warps hardly more uniform.
#pragma once

#include "megakernel/schedule/common/tracer.h"
#include "megakernel/schedule/wavefront/wave.h"

namespace warpath {

// With only Lambertian surfaces there is nothing to gain.
template <typename Kernel>
inline constexpr bool sorts_wave = Kernel::has(feature::glossy);

struct BucketMasks {
  std::uint32_t peers;  // the lanes whose path has this lane's path's bucket
  std::uint32_t owned;  // the lanes whose path has the bucket that this lane counts

  template <WarpLike Warp>
  static WARPATH_FUNCTION BucketMasks of(Warp& warp, bool has_path, std::uint32_t bucket) {
    const std::uint32_t all = warp.ballot(has_path);
    BucketMasks masks{all, all};
    for (std::uint32_t bit = 1; bit < Warp::width; bit *= 2) {
      const std::uint32_t set = warp.ballot((bucket & bit) != 0);
      masks.peers &= (bucket & bit) != 0 ? set : ~set;
      masks.owned &= (warp.lane() & bit) != 0 ? set : ~set;
    }
    return masks;
  }
};

// The sum of `count` over the lanes before this one.
template <WarpLike Warp>
WARPATH_FUNCTION std::uint32_t exclusive_sum(Warp& warp, std::uint32_t count) {
  std::uint32_t sum = count;
  for (int distance = 1; distance < Warp::width; distance *= 2) {
    const std::uint32_t further = warp.shuffle(sum, max(warp.lane() - distance, 0));
    if (warp.lane() >= distance) sum += further;
  }
  return sum - count;
}

template <typename Kernel>
struct SortWave {
  static constexpr std::uint32_t run_length = 1024;

  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    const std::uint32_t started = warp.clock();
    const std::uint32_t live = launch.counters->wave.live;
    for (std::uint32_t first = warp.position().index * run_length; first < live;
         first += warp.position().count * run_length) {
      sort_run(warp, launch, first, min(first + run_length, live));
    }
    report_work(warp, launch, started, 0);
  }

 private:
  // Bucket 0 is for paths that have hit nothing.
  static WARPATH_FUNCTION std::uint32_t bucket_of(const Launch& launch, std::uint32_t path, std::uint32_t buckets) {
    const bvh::Hit hit = Wave{launch.storage}.result(path).hit;
    if (!hit.found() || buckets == 1) return 0;
    return 1 + material_at(launch.render.scene, hit) % max(buckets - 1, 1U);
  }

  template <WarpLike Warp>
  static WARPATH_FUNCTION void sort_run(Warp& warp, const Launch& launch, std::uint32_t first, std::uint32_t end) {
    std::uint32_t* const buckets = Wave{launch.storage}.buckets();
    std::uint32_t count = 0;
    for (std::uint32_t base = first; base < end; base += Warp::width) {
      const std::uint32_t path = base + warp.lane();
      const std::uint32_t bucket = path < end ? buckets[path] = bucket_of(launch, path, Warp::width) : 0;
      count += count_bits(BucketMasks::of(warp, path < end, bucket).owned);
    }
    std::uint32_t start = first + exclusive_sum(warp, count);
    for (std::uint32_t base = first; base < end; base += Warp::width) {
      const std::uint32_t path = base + warp.lane();
      const std::uint32_t bucket = path < end ? buckets[path] : 0;
      const BucketMasks masks = BucketMasks::of(warp, path < end, bucket);
      const std::uint32_t sorted = warp.shuffle(start, static_cast<int>(bucket)) + rank_among(warp, masks.peers);
      if (path < end) Wave{launch.storage}.order()[sorted] = path;
      start += count_bits(masks.owned);
    }
  }
};

}  // namespace warpath
