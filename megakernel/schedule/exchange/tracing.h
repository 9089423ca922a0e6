// The tracing half of the exchange scheduler. A lane traces a path's shadow ray and its bounce ray, hands the path on
// to be shaded, and takes another. It holds nothing of a path but its number, its ticket and the ray under way.
#pragma once

#include "megakernel/schedule/exchange/path_pool.h"

namespace warpath {

template <typename Kernel>
struct alignas(16) TracingLane {
  typename Tracer<Kernel>::Traversal::Saved traversal = Tracer<Kernel>().traversal.save();
  std::uint32_t number = no_path;
  std::uint32_t ticket = 0;
};

// Notes the result of a path's ray, and hands the path on unless it has another.
template <typename Kernel, int width>
WARPATH_FUNCTION void hand_on(const SceneView& scene, const Board<Kernel, width>& board, const bvh::Hit& hit,
                              std::uint32_t& number, std::uint32_t& flags) {
  const bool was_shadow = (flags & ticket::shadow) != 0;
  if (was_shadow) {
    flags ^= hit.found() ? ticket::shadow : ticket::shadow | ticket::lit;
    if ((flags & ticket::bounce) != 0) return;
  }
  board.ticket(number) = flags;
  board.store(number, hit);
  Need need = Need::ending;
  if (!was_shadow && hit.found()) need = has_opaque_bsdf<Kernel> && is_glass(scene, hit) ? Need::glass : Need::shading;
  board.waiting_for(need).give(number);
  number = no_path;
}

// Traces until the warp has no ray left, or until it runs short of them while a batch waits to be shaded. Returns
// whether it still holds rays, which then wait in `kept`. That must be a variable of its own, since it lives in memory.
template <typename Kernel, WarpLike Warp>
WARPATH_FUNCTION bool trace_exchanged(Warp& warp, const Launch& launch, const Board<Kernel, Warp::width>& board,
                                      TracingLane<Kernel>& kept, typename Tracer<Kernel>::Memory& stack,
                                      std::uint32_t& rays) {
  constexpr int tries = 2;
  const WarpTuning& tuning = launch.tuning;
  Tracer<Kernel> tracer;
  auto& traversal = tracer.traversal;
  keep_in_memory(kept);
  traversal.restore(kept.traversal);
  std::uint32_t number = kept.number;
  std::uint32_t flags = kept.ticket;
  const auto own_path = [&] { return board.stashed(number).load(); };

  bool holds_rays = true;
  for (bool has_traced = false; holds_rays; has_traced = true) {
    if (traversal.done() && number != no_path) hand_on(launch.render.scene, board, traversal.hit(), number, flags);
    const bool was_empty = number == no_path;
    board.waiting_for(Need::tracing).take(warp, number, tries);
    if (was_empty && number != no_path) flags = board.ticket(number);

    const bool starts = traversal.done() && number != no_path;
    const bool shadow = (flags & ticket::shadow) != 0;
    const bool near = shadow && (flags & ticket::distant) == 0;
    if (starts) traversal.begin(launch.render.scene.tree, near ? LightSample::near_limit : infinity, shadow, stack);
    const bool is_short = count_bits(warp.ballot(number != no_path)) < tuning.min_rays;
    if (has_traced && is_short && board.fullest(warp).columns >= tuning.shade) {
      tracer.rays += count_bits(warp.ballot(starts));
      break;
    }
    if (number != no_path) tracer.ray = board.ray(number, shadow);
    holds_rays = tracer.go_on(warp, launch, tuning.refill, tuning.if_if, starts,
                              alpha_filter<Kernel>(launch.render, own_path, shadow));
    tracer.ray = {};
  }
  rays += tracer.rays;
  kept = {traversal.save(), number, flags};
  keep_in_memory(kept);
  return holds_rays;
}

}  // namespace warpath
