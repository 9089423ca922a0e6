// The shading half of the exchange scheduler. A warp takes a batch of paths that all need the same, and hands each on
// with its next rays. A batch of ended paths goes to the film, and the warp begins as many jobs in their place.
#pragma once

#include "megakernel/schedule/common/job_batch.h"
#include "megakernel/schedule/exchange/path_pool.h"

namespace warpath {

template <typename Kernel, WarpLike Warp>
class ExchangeShading {
 public:
  WARPATH_FUNCTION ExchangeShading(Warp& warp, const Launch& launch, const Board<Kernel, Warp::width>& board)
      : warp_(warp), launch_(launch), board_(board), started_(warp.clock()) {}

  WARPATH_FUNCTION std::uint32_t started() const { return started_; }

  // The paths that this warp has begun, less those that it has ended; it wraps.
  WARPATH_FUNCTION std::uint32_t unfinished() const { return unfinished_; }

  // Shades a batch of the fullest set, unless it cannot get `least` paths. Adds its camera rays to `rays`.
  WARPATH_FUNCTION bool shade(int least, typename Tracer<Kernel>::Memory& stack, std::uint32_t& rays) {
    constexpr int tries = 4;
    const auto [need, columns] = board_.fullest(warp_);
    if (columns < least) return false;
    std::uint32_t number = no_path;
    board_.waiting_for(need).take(warp_, number, tries);
    if (count_bits(warp_.ballot(number != no_path)) < least) {
      // Another warp came between.
      if (number != no_path) board_.waiting_for(need).give(number);
      return false;
    }

    const std::uint32_t flags = number == no_path ? 0 : board_.ticket(number);
    Path path = flags == 0 ? Path{} : take_up(number, flags);
    bvh::Hit hit = flags == 0 ? bvh::Hit{} : board_.hit(number);
    bool opaque = need != Need::glass;
    if (need == Need::ending) {
      end(path, flags);
      const std::uint32_t job = take_jobs(number != no_path, rays > 0);
      if (job == no_job) number = no_path;
      path = begin_path<Kernel>(launch_.render, launch_.jobs[job == no_job ? 0 : job]);
      hit = trace_camera_rays(path, job != no_job, stack, rays);
      if (has_opaque_bsdf<Kernel>) opaque = warp_.ballot(hit.found() && is_glass(launch_.render.scene, hit)) == 0;
    }
    board_.join_convoy(warp_, launch_.tuning.barrier_size);
    tally(warp_, Work::shade, number != no_path);
    if (number != no_path) {
      const OnBoard keeper{board_, number};
      hand_on(number, path, step<Kernel, has_opaque_bsdf<Kernel>>(launch_.render, path, hit, opaque, keeper));
    }
    return true;
  }

 private:
  struct OnBoard {
    const Board<Kernel, Warp::width>& board;
    std::uint32_t number;

    WARPATH_FUNCTION void keep_radiance(const Path& path) const { board.stashed(number).store_radiance(path); }

    WARPATH_FUNCTION void keep_shadow(const Path& path, const Requests& requests) const {
      if (requests.shadow) board.stashed(number).store_vector(0, path.unshadowed);
      board.store(number, true, requests.shadow_ray);
    }
  };

  WARPATH_FUNCTION Path take_up(std::uint32_t number, std::uint32_t flags) const {
    Path path = board_.stashed(number).load();
    if ((flags & ticket::lit) != 0) path.radiance += board_.stashed(number).load_vector(0);
    const Ray ray = board_.ray(number, false);
    path.origin = ray.origin;
    path.direction = ray.direction;
    return path;
  }

  WARPATH_FUNCTION void hand_on(std::uint32_t number, const Path& path, const Requests& requests) const {
    board_.stashed(number).store_rest(path);
    board_.store(number, false, path.ray());
    board_.ticket(number) = ticket::begun | (requests.bounce ? ticket::bounce : 0) |
                            (requests.shadow ? ticket::shadow : 0) |
                            (requests.shadow_ray.limit == infinity ? ticket::distant : 0);
    board_.waiting_for(requests.shadow || requests.bounce ? Need::tracing : Need::ending).give(number);
  }

  // A path that ends with a bounce ray has missed.
  WARPATH_FUNCTION void end(Path& path, std::uint32_t flags) {
    tally(warp_, Work::shade, (flags & ticket::bounce) != 0);
    if ((flags & ticket::bounce) != 0) add_sky<Kernel>(launch_.render, path);
    if (flags != 0) end_path<Kernel>(launch_.render, path, launch_.counters->faults);
    unfinished_ -= count_bits(warp_.ballot(flags != 0));
  }

  // With one atomic add, so that the jobs are neighbours.
  WARPATH_FUNCTION std::uint32_t take_jobs(bool wants, bool may_expire) {
    const std::uint32_t wanting = warp_.ballot(wants);
    std::uint32_t first = no_job;
    if (warp_.lane() == 0) {
      if (!board_.closed() && !(may_expire && is_past(warp_, started_, launch_.deadline))) {
        first = atomic_add(&launch_.counters->next_job, static_cast<std::uint32_t>(count_bits(wanting)));
      }
      if (first >= launch_.jobs.count) board_.close();
    }
    first = warp_.shuffle(first, 0);
    const std::uint32_t job = first + rank_among(warp_, wanting);
    const bool has_job = wants && first != no_job && job < launch_.jobs.count;
    unfinished_ += count_bits(warp_.ballot(has_job));
    return has_job ? job : no_job;
  }

  // Neighbours' camera rays take much the same way, so they fill a warp best with no other ray among them.
  WARPATH_FUNCTION bvh::Hit trace_camera_rays(const Path& path, bool has_ray, typename Tracer<Kernel>::Memory& stack,
                                              std::uint32_t& rays) const {
    Tracer<Kernel> tracer;
    tracer.ray = path.ray();
    tracer.traversal.begin(launch_.render.scene.tree, infinity, false, stack);
    if (!has_ray) tracer.traversal.stop();
    const auto own_path = [&] { return path; };
    tracer.go_on(warp_, launch_, 1, false, has_ray, alpha_filter<Kernel>(launch_.render, own_path, false));
    rays += tracer.rays;
    return tracer.traversal.hit();
  }

  Warp& warp_;
  const Launch& launch_;
  Board<Kernel, Warp::width> board_;
  std::uint32_t started_;
  std::uint32_t unfinished_ = 0;
};

}  // namespace warpath
