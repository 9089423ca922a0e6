// Packet traversal of a BVH2 with one stack for the warp: Günther, Popov, Seidel and Slusallek, "Realtime Ray Tracing
// on GPU with BVH-based Packet Traversal" (2007).
//
// All lanes visit each node that any of their rays hits, starting with the child that most lanes find nearer. A warp
// therefore never diverges and its lanes load the same record, but each ray pays for the nodes of all the others.
#pragma once

#include "megakernel/schedule/bench/trace_launch.h"

namespace warpath {

// A stack in the warp's registers: entry i belongs to lane i % width. Popping an empty stack gives no_reference.
template <WarpLike Warp, int capacity>
class WarpStack {
 public:
  WARPATH_FUNCTION void push(const Warp& warp, bvh::Reference reference) {
    if (holder() == warp.lane()) {
      for (int i = depth - 1; i > 0; --i) own_[i] = own_[i - 1];
      own_[0] = reference;
    }
    ++size_;
  }

  WARPATH_FUNCTION bvh::Reference pop(Warp& warp) {
    if (size_ == 0) return bvh::no_reference;
    --size_;
    const bvh::Reference top = warp.shuffle(own_[0], holder());
    if (holder() == warp.lane()) {
      for (int i = 1; i < depth; ++i) own_[i - 1] = own_[i];
    }
    return top;
  }

 private:
  static constexpr int depth = (capacity + Warp::width - 1) / Warp::width;

  WARPATH_FUNCTION int holder() const { return static_cast<int>(size_ % Warp::width); }

  bvh::Reference own_[depth]{};  // the newest first, since a register cannot be indexed
  std::uint32_t size_ = 0;
};

// One lane's ray, in the space of the tree that its packet is in.
template <typename Math>
struct PacketRay {
  bvh::SlabRay slab;
  bvh::ShearedRay sheared;
  HitRecord hit;
  bool searching;

  WARPATH_FUNCTION void set_ray(Vec3 origin, Vec3 direction) {
    slab = bvh::SlabRay::of<Math>(origin, direction);
    sheared = bvh::ShearedRay::of<Math>(origin, direction);
  }

  // Ties go as in bvh::Traversal: to the lowest instance, and then the lowest id.
  WARPATH_FUNCTION void test(const bvh::Projection& triangle, std::uint32_t instance, bool any_hit) {
    const float distance = bvh::distance_to<Math>(triangle, sheared);
    const std::uint32_t id = triangle.tag >> bvh::tag_id_shift;
    const bool ranks_lower = instance != hit.instance ? instance < hit.instance : id < hit.triangle;
    const bool wins = distance < hit.distance || (distance == hit.distance && ranks_lower);
    if (searching && distance > 0 && wins && triangle.covers_ray()) {
      hit = {1, distance, instance, id};
      searching = !any_hit;
    }
  }
};

// Returns the subtree to visit next.
template <WarpLike Warp, typename Math, typename Stack>
WARPATH_FUNCTION bvh::Reference visit_as_packet(Warp& warp, const bvh::Node2& node, const PacketRay<Math>& ray,
                                                Stack& stack) {
  const auto [left, right] = bvh::spans_of(node, ray.slab, ray.hit.distance);
  const bool meets_right = ray.searching && right.hit();
  const std::uint32_t go_left = warp.ballot(ray.searching && left.hit());
  const std::uint32_t go_right = warp.ballot(meets_right);
  if ((go_left | go_right) == 0) return stack.pop(warp);
  if (go_left == 0 || go_right == 0) return go_left == 0 ? node.second : node.first;

  const std::uint32_t prefer_right = warp.ballot(meets_right && (!left.hit() || right.entry < left.entry));
  const bool right_first = 2 * count_bits(prefer_right) > count_bits(go_left | go_right);
  stack.push(warp, right_first ? node.first : node.second);
  return right_first ? node.second : node.first;
}

// Each lane has one ray. No subtree is visited twice, so the loop ends.
template <typename Traits, WarpLike Warp>
WARPATH_FUNCTION void trace_packet(Warp& warp, const TraceLaunch& launch) {
  const std::uint32_t index = own_ray(warp);
  constexpr std::uint32_t top_level = 0xFFFFFFFFU;
  const bvh::View& tree = launch.tree;
  const Ray world = launch.ray(min(index, launch.count - 1));
  PacketRay<typename Traits::Math> ray{.hit = {.distance = world.limit}, .searching = index < launch.count};
  ray.set_ray(world.origin, world.direction);
  // Each node pushes one child, and an instance pushes its exit marker.
  WarpStack<Warp, bvh::max_mesh_depth + (Traits::two_level ? bvh::max_top_depth + 1 : 0)> stack;
  typename Traits::Steps steps;

  std::uint32_t instance = Traits::two_level && tree.placements != nullptr ? top_level : 0;
  bvh::Reference next = tree.root;
  while (next != bvh::no_reference) {
    if (bvh::is_node(next)) {
      steps.nodes += ray.searching ? 1 : 0;
      next = visit_as_packet(warp, tree.node<bvh::Node2>(next), ray, stack);
    } else if (Traits::two_level && instance == top_level) {
      steps.triangles += ray.searching ? 2 : 0;  // entering, and later leaving
      const auto record = tree.leaf<bvh::InstanceRecord>(next);
      const bvh::PlacementRecord placement = bvh::load(tree.placements + record.instance);
      ray.set_ray(placement.point_to_object(world.origin), placement.to_object * world.direction);
      instance = record.instance;
      stack.push(warp, bvh::instance_exit);
      next = record.root;
    } else if (Traits::two_level && next == bvh::instance_exit) {
      ray.set_ray(world.origin, world.direction);
      instance = top_level;
      next = stack.pop(warp);
    } else {
      for (std::uint32_t tag = 0; (tag & bvh::tag_last_in_leaf) == 0; next += bvh::node_at(3)) {
        steps.triangles += ray.searching ? 1 : 0;
        const bvh::Projection triangle = bvh::project(tree, next, ray.sheared);
        ray.test(triangle, instance, launch.any_hit);
        tag = triangle.tag;
      }
      next = warp.ballot(ray.searching) != 0 ? stack.pop(warp) : bvh::no_reference;
    }
  }
  const bool is_closest = ray.hit.found != 0 && !launch.any_hit;
  if (index < launch.count) launch.hits[index] = is_closest ? ray.hit : HitRecord{.found = ray.hit.found};
  steps.report(launch);
}

}  // namespace warpath
