// The tracing half of the exchange scheduler. A lane traces a path's shadow ray and its bounce ray, passes the path on
// to be shaded, and takes another. It holds only the path's id, its status and the current ray.
#pragma once

#include "megakernel/schedule/exchange/path_pool.h"

namespace warpath {

// A lane's state while its warp shades.
template <typename Kernel>
struct alignas(16) TracingLane {
  typename Tracer<Kernel>::Traversal::Saved traversal = Tracer<Kernel>().traversal.save(false);
  std::uint32_t path = no_path;
  std::uint32_t path_status = 0;
};

// Records the result of a path's ray, and gives the path away unless it has another ray to trace.
template <typename Kernel, WarpLike Warp>
WARPATH_FUNCTION void finish_ray(Warp& warp, const PathPool<Kernel, Warp::width>& pool, const Tracer<Kernel>& tracer,
                                 std::uint32_t& path, std::uint32_t& path_status) {
  const bvh::Hit hit = tracer.traversal.hit();
  const bool was_shadow = (path_status & status::shadow) != 0;
  if (was_shadow) {
    path_status ^= hit.found() ? status::shadow : status::shadow | status::lit;
    if ((path_status & status::bounce) != 0) return;
  }
  pool.status(path) = path_status;
  pool.store_hit(path, hit);
  PoolSet set = PoolSet::ended;
  // A ray that has met no surface may still scatter in its medium.
  const bool in_volume = Kernel::has(feature::volumes) && (path_status & status::has_volume) != 0;
  if (!was_shadow && (hit.found() || in_volume)) {
    const bool complex = has_lean_step<Kernel> && hit.found() && (tracer.traversal.hit_tag() & bvh::tag_marked) != 0;
    set = complex ? PoolSet::shade_complex : PoolSet::shade;
  }
  pool[set].give(warp, path);
  path = no_path;
}

// Traces until the warp has no ray left, or until it has too few while enough paths are waiting to be shaded. Returns
// whether it still holds rays. They are then in `saved`, which lives in local memory and must be a separate variable.
template <typename Kernel, WarpLike Warp>
WARPATH_FUNCTION bool trace_pooled_paths(Warp& warp, const Launch& launch, const PathPool<Kernel, Warp::width>& pool,
                                         TracingLane<Kernel>& saved, typename Tracer<Kernel>::Memory& stack,
                                         std::uint32_t& rays) {
  constexpr int tries = 2;
  const WarpTuning& tuning = launch.tuning;
  Tracer<Kernel> tracer;
  auto& traversal = tracer.traversal;
  keep_in_memory(saved);
  traversal.restore(saved.traversal);
  std::uint32_t path = saved.path;
  std::uint32_t path_status = saved.path_status;
  constexpr bool filters_by_rare_state = Kernel::has(feature::overlays | feature::nested_solids);
  const auto load_path = [&] {
    return pool.stored(path).load_for_scattering(filters_by_rare_state ? path_status : path_status & status::bounces);
  };
  const auto load_slot = [&] {
    Path own{};
    pool.stored(path).load_radiance(own);
    return own.slot;
  };
  const auto load_time = [&] { return pool.time(path); };
  const auto load_ray = [&] { return pool.ray(path, (path_status & status::shadow) != 0); };
  const auto store_light = [&](const Path& changed) { pool.stored(path).store_unshadowed(changed); };

  bool holds_rays = true;
  for (bool has_traced = false; holds_rays; has_traced = true) {
    if (traversal.done() && path != no_path) finish_ray(warp, pool, tracer, path, path_status);
    const bool was_empty = path == no_path;
    pool[PoolSet::trace].take(warp, path, tries);
    if (was_empty && path != no_path) path_status = pool.status(path);

    if (path != no_path) tracer.follow(launch.render, load_slot, load_time);
    const bool starts = traversal.done() && path != no_path;
    const bool shadow = (path_status & status::shadow) != 0;
    const bool near = shadow && (path_status & status::distant) == 0;
    if (starts) tracer.begin(launch, near ? LightSample::near_limit : infinity, shadow, stack);
    const bool too_few = count_bits(warp.ballot(path != no_path)) < tuning.min_rays;
    if (has_traced && too_few && pool.fullest(warp).columns >= tuning.shade) {
      tracer.rays += count_bits(warp.ballot(starts));
      break;
    }
    bvh::Reference skipped = bvh::no_reference;
    if (path != no_path) {
      tracer.ray = pool.ray(path, shadow);
      skipped = pool.skipped(path);
    }
    holds_rays = tracer.run_round(warp, launch, tuning.refill, starts, skipped,
                                  hit_filter<Kernel>(tracer.scene(launch), shadow, load_path, load_ray, store_light));
    tracer.ray = {};  // frees its registers
  }
  rays += tracer.rays;
  saved = {traversal.save(has_lean_step<Kernel>), path, path_status};
  keep_in_memory(saved);
  return holds_rays;
}

}  // namespace warpath
