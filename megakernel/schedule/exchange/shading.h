// The shading half of the exchange scheduler. A warp takes up to 32 paths from one set, shades them, and passes each on
// with its next rays. If they are ended paths, it adds them to the film, and begins a batch of jobs with their ids.
#pragma once

#include "megakernel/schedule/common/job_batch.h"
#include "megakernel/schedule/exchange/path_pool.h"

namespace warpath {

template <typename Kernel, WarpLike Warp>
class ExchangeShading {
 public:
  using Pool = PathPool<Kernel, Warp::width>;

  // Camera rays use a local stack, because the warp's other rays may be waiting on the shared one.
  using CameraTracer = Tracer<typename Kernel::WithLocalStack>;
  using CameraStack = typename CameraTracer::Memory;

  WARPATH_FUNCTION ExchangeShading(Warp& warp, const Launch& launch, const Pool& pool)
      : warp_(warp), launch_(launch), pool_(pool), jobs_(warp) {}

  WARPATH_FUNCTION std::uint32_t started() const { return jobs_.started(); }

  // The paths that this warp has begun, less those that it has ended. It wraps.
  WARPATH_FUNCTION std::uint32_t unfinished() const { return unfinished_; }

  // Whether this warp has fetched jobs that it has not yet begun.
  WARPATH_FUNCTION bool holds_jobs() const { return jobs_.left() > 0; }

  // Whether there are both free ids and jobs to begin with them.
  WARPATH_FUNCTION bool can_use_free_ids() const {
    return pool_[PoolSet::free].occupied_columns(warp_) != 0 && (holds_jobs() || !pool_.closed(warp_));
  }

  // Works on the fullest set, and returns true, if it can take `least` paths from it. A warp that has nothing else to
  // do passes 1, and then also begins jobs with whatever ids are free. Adds its camera rays to `rays`.
  WARPATH_FUNCTION bool shade(int least, CameraStack& stack, std::uint32_t& rays) {
    const auto [set, columns] = pool_.fullest(warp_);
    const bool only_free_ids = least == 1 && columns == 0 && can_use_free_ids();
    std::uint32_t id = no_path;
    if (!only_free_ids && (columns < least || !take(set, least, id))) return false;

    Path path{};
    bvh::Hit hit{};
    bool complex = set == PoolSet::shade_complex;
    if (set == PoolSet::ended) {
      end_paths(id);
      // A batch that sees only the sky ends at once, without passing through memory, and its ids take the next.
      for (bool any_count = only_free_ids;; any_count = false) {
        const std::uint32_t job = take_jobs(id, any_count);
        if (warp_.ballot(job != no_job) == 0) return true;
        path = begin_path<Kernel>(launch_.render, launch_.jobs[job == no_job ? 0 : job]);
        if (id != no_path) pool_.store_time(id, time_of<Kernel>(launch_.render.scene, path.sampler));
        hit = trace_camera_rays(path, id != no_path, stack, rays, complex);
        if (warp_.ballot(hit.found()) != 0 || launch_.render.scene.has_volumes<Kernel>()) break;
        tally(warp_, Work::shade, id != no_path);
        if (id != no_path) add_to_film(path, true);
        count_ended(id != no_path);
      }
      if (id != no_path) {
        pool_.stored(id).store_radiance(path);
        pool_.stored(id).store_unshadowed(path);
        pool_.stored(id).store_rare(path);
      }
    } else if (id != no_path) {
      path = load_path(id);
      hit = pool_.hit(id);
      if ((pool_.status(id) & status::lit) != 0) {
        pool_.stored(id).load_radiance(path);
        add_direct_light(path, false);
        pool_.stored(id).store_radiance(path);
      }
    }

    pool_.soft_barrier(warp_, launch_.tuning.barrier_size);
    tally(warp_, Work::shade, id != no_path);
    if (id != no_path) {
      if (has_lean_step<Kernel> && complex) {
        step_path<Kernel>(id, path, hit);
      } else {
        step_path<LeanLobes<Kernel>>(id, path, hit);
      }
    }
    warp_.sync_lanes();  // lets the compiler prove that the warp has reconverged
    return true;
  }

 private:
  static constexpr int tries = 4;

  // step()'s storage: as CachedPath, but the shadow ray goes to shared memory.
  struct Storage : CachedPath<Kernel> {
    const Pool& pool;
    std::uint32_t id;

    WARPATH_FUNCTION void store_shadow_ray(const Ray& ray) const { pool.store_ray(id, true, ray); }
  };

  // Returns false, having taken nothing, if other warps have left fewer than `least` paths in the set.
  WARPATH_FUNCTION bool take(PoolSet set, int least, std::uint32_t& id) const {
    pool_[set].take(warp_, id, tries);
    if (count_bits(warp_.ballot(id != no_path)) >= least) return true;
    if (id != no_path) pool_[set].give(warp_, id);
    warp_.sync_lanes();
    return false;
  }

  // Without the radiance and the MIS state, which are loaded only where they are needed.
  WARPATH_FUNCTION Path load_path(std::uint32_t id) const {
    Path path = pool_.stored(id).load_for_scattering(pool_.status(id));
    const Ray ray = pool_.ray(id, false);
    path.origin = ray.origin;
    path.direction = ray.direction;
    return path;
  }

  template <typename Lobes>
  WARPATH_FUNCTION void step_path(std::uint32_t id, Path& path, const bvh::Hit& hit) const {
    const Storage storage{pool_.stored(id), pool_, id};
    const Requests requests = step<Kernel, Lobes>(launch_.render, path, hit, storage);
    if (requests.bounce || requests.shadow) {
      storage.store_scattering(path);
      if (Lobes::has(feature::transmission | feature::overlays | feature::volumes | feature::guiding))
        storage.store_rare(path);
      pool_.store_ray(id, false, path.ray());
      pool_.store_skipped(id, path.skipped);
    }
    pool_.status(id) = status_of<Kernel>(path) | status::begun | (requests.bounce ? status::bounce : 0) |
                       (requests.shadow ? status::shadow : 0) |
                       (requests.shadow_ray.limit == infinity ? status::distant : 0);
    pool_[requests.shadow || requests.bounce ? PoolSet::trace : PoolSet::ended].give(warp_, id);
  }

  // A path that ends with a bounce ray has missed the scene.
  WARPATH_FUNCTION void end_paths(std::uint32_t id) {
    const std::uint32_t path_status = id == no_path ? 0 : pool_.status(id);
    tally(warp_, Work::shade, (path_status & status::bounce) != 0);
    if (path_status != 0) {
      constexpr bool reads_rare_state = Kernel::has(feature::sized_lights);
      constexpr std::uint32_t read_by_sky =
          status::bounces | mark::guided | (Kernel::has(feature::compositing) ? status::has_media : 0);
      Path path = pool_.stored(id).load(reads_rare_state ? path_status : path_status & read_by_sky);
      add_direct_light(path, (path_status & status::lit) == 0);
      path.direction = pool_.ray(id, false).direction;
      if constexpr (Kernel::has(feature::sized_lights)) path.origin = pool_.ray(id, false).origin;
      add_to_film(path, (path_status & status::bounce) != 0);
    }
    count_ended(path_status != 0);
  }

  // A path whose last ray has `missed` the scene sees the sized lights and the sky.
  WARPATH_FUNCTION void add_to_film(Path& path, bool missed) const {
    if constexpr (Kernel::has(feature::sized_lights)) {
      if (missed && may_meet_sized_lights<Kernel>(scene_of<Kernel>(launch_.render, path), path))
        add_sized_lights<Kernel>(launch_.render, path, infinity);
    }
    if (missed) add_sky<Kernel>(launch_.render, path);
    end_path<Kernel>(launch_.render, path, launch_.counters->faults);
  }

  WARPATH_FUNCTION void count_ended(bool has_ended) {
    warp_.sync_lanes();
    unfinished_ -= count_bits(warp_.ballot(has_ended));
  }

  // Returns a job for each lane that keeps an id, and frees the other lanes' ids.
  //
  // The jobs of one batch are coherent, so a warp begins them together. Lanes without an id take one from the free set,
  // and unless every lane then has one, or `any_count` is set, the ids wait there for more. What is left of an earlier
  // batch is begun on its own, so that the next batch starts whole.
  WARPATH_FUNCTION std::uint32_t take_jobs(std::uint32_t& id, bool any_count) {
    if (warp_.ballot(id == no_path) != 0) pool_[PoolSet::free].take(warp_, id, tries);
    const std::uint32_t with_id = warp_.ballot(id != no_path);
    const std::uint32_t left = jobs_.left();
    const bool closed = pool_.closed(warp_);
    const std::uint32_t allowed = left > 0 ? left : closed ? 0 : Warp::width;
    const bool begins = any_count || count_bits(with_id) == Warp::width;
    const bool wants = begins && id != no_path && rank_among(warp_, with_id) < allowed;

    const std::uint32_t job = jobs_.next_job(warp_, job_queue(launch_), wants);
    if (jobs_.drained()) pool_.close(warp_);
    unfinished_ += count_bits(warp_.ballot(job != no_job));
    if (job == no_job && id != no_path) {
      pool_[PoolSet::free].give(warp_, id);
      id = no_path;
    }
    warp_.sync_lanes();
    return job;
  }

  // Camera rays are coherent, so they are traced at once, with no other rays among them. Sets `complex` if any of them
  // hits a material that the lean step cannot shade.
  WARPATH_FUNCTION bvh::Hit trace_camera_rays(const Path& path, bool has_ray, CameraStack& stack, std::uint32_t& rays,
                                              bool& complex) const {
    CameraTracer tracer;
    tracer.ray = path.ray();
    tracer.follow(launch_.render, path);
    tracer.begin(launch_, infinity, false, stack);
    if (!has_ray) tracer.traversal.stop();
    const auto own_path = [&] { return path; };
    const auto own_ray = [&] { return path.ray(); };
    tracer.run_round(warp_, launch_, 1, has_ray, bvh::NoSubtree{},
                     hit_filter<Kernel>(tracer.scene(launch_), false, own_path, own_ray, [](const Path&) {}));
    rays += tracer.rays;
    const bvh::Hit hit = tracer.traversal.hit();
    const bool marked = hit.found() && (tracer.traversal.hit_tag() & bvh::tag_marked) != 0;
    if (has_lean_step<Kernel>) complex = warp_.ballot(marked) != 0;
    return hit;
  }

  Warp& warp_;
  const Launch& launch_;
  Pool pool_;
  JobBatch jobs_;
  std::uint32_t unfinished_ = 0;
};

}  // namespace warpath
