// The state of one ray's traversal of a tree. It advances one step at a time, so that a scheduler decides which lanes
// step when.
//
// Leaves are postponed when they are found, and the ray may go on visiting nodes in the meantime (Aila and Laine's
// speculative traversal). The result does not depend on the order of the steps: of hits at one distance, the lowest
// instance wins, and then the lowest triangle id.
#pragma once

#include "bvh/trace/group_frontier.h"
#include "bvh/trace/triangle.h"

namespace warpath::bvh {

struct Hit {
  float distance;
  Reference triangle;  // no_reference for a miss
  std::uint32_t instance;

  WARPATH_FUNCTION bool found() const { return triangle != no_reference; }
};

// A hit on a triangle tagged `tag_filtered`.
struct Candidate {
  Hit hit;
  std::uint32_t id;
  Vec2 at;  // the weights of the corners b and c
  bool front;
  float delay = 0;  // a filter may set this, and the hit then counts as that much farther
};

// A filter says whether a candidate counts, and must always give it the same answer.
struct AcceptAll {
  WARPATH_FUNCTION bool operator()(Candidate& /*candidate*/) const { return true; }
};

// A pose says where the instances and the triangles are for one ray. They must lie within the tree's boxes.
struct AtRest {
  static WARPATH_FUNCTION Placement placement(const View& tree, std::uint32_t instance) {
    return load(tree.placements + instance);
  }

  static WARPATH_FUNCTION Reference root(Reference of_mesh) { return of_mesh; }

  static WARPATH_FUNCTION Projection project(const View& tree, Reference triangle, const ShearedRay& ray) {
    return bvh::project(tree, triangle, ray);
  }
};

// With `two_level`, it traces scenes with or without instances; otherwise only those without. With `shared_stack`, the
// kernel must be launched with `shared_stack_bytes` of dynamic shared memory for each thread. Node8 always uses a local
// stack.
template <typename Math, typename Node, bool two_level, bool shared_stack = false>
class Traversal {
 public:
  using Memory = typename Frontier<Node, two_level, shared_stack>::Memory;

  // With `any_hit` the search ends at the first hit, of which only `found()` is meaningful.
  WARPATH_FUNCTION void start(const View& tree, const Ray& ray, bool any_hit, Memory& memory) {
    begin(tree, ray.limit, any_hit, memory);
    resume(tree, ray.origin, ray.direction);
    update_ray(tree, ray.origin, ray.direction);
  }

  // As start(), but resume() and update_ray() must come before the first step.
  WARPATH_FUNCTION void begin(const View& tree, float limit, bool any_hit, Memory& memory) {
    hit_ = {limit, no_reference, 0};
    any_hit_ = any_hit;
    instance_ = two_level && tree.placements != nullptr ? top_level : 0;
    frontier_.begin(tree, memory);
  }

  // With update_ray() after it, recomputes the values that are derived from the ray. If every lane calls this at the
  // start of each round of traversal, those eighteen or more registers are free between rounds.
  WARPATH_FUNCTION void resume(const View& tree, Vec3 origin, Vec3 direction) {
    frontier_.resume();
    if constexpr (two_level) {
      slab_ = {};
      sheared_ = {};
      is_stale_ = true;
    } else {
      set_ray(tree, origin, direction, AtRest{});
    }
  }

  // Transforms the ray to the space that it has entered, if any. A warp does this for all its lanes at one place, so
  // the code is in the instruction cache only once, and a ray that leaves an instance for another is transformed once.
  template <typename Pose = AtRest>
  WARPATH_FUNCTION void update_ray(const View& tree, Vec3 origin, Vec3 direction, const Pose& pose = {}) {
    if (two_level && is_stale_ && !done()) set_ray(tree, origin, direction, pose);
    is_stale_ = false;
  }

  // The state without the values that are derived from the ray.
  struct Saved {
    Frontier<Node, two_level, shared_stack> frontier;
    Hit hit;
    std::uint32_t hit_tag;
    std::uint32_t instance;
    bool any_hit;
  };

  // Saving the hit's tag would keep it in a register in a kernel that never reads it.
  WARPATH_FUNCTION Saved save(bool with_tag) const {
    return {frontier_, hit(), with_tag ? hit_tag_ : 0, instance(), any_hit_};
  }

  WARPATH_FUNCTION void restore(const Saved& saved) {
    frontier_ = saved.frontier;
    hit_ = saved.hit;
    hit_tag_ = saved.hit_tag;
    instance_ = saved.instance;
    any_hit_ = saved.any_hit;
  }

  // A thread has only one shared stack. Call these as well if another ray uses it between save() and restore().
  WARPATH_FUNCTION void save_stack() const {
    if (!done()) frontier_.save();
  }

  WARPATH_FUNCTION void restore_stack() const {
    if (!done()) frontier_.restore();
  }

  WARPATH_FUNCTION void stop() { frontier_.stop(); }

  WARPATH_FUNCTION bool done() const { return frontier_.done(); }
  WARPATH_FUNCTION bool has_node() const { return frontier_.has_node(); }
  WARPATH_FUNCTION bool has_leaf() const { return frontier_.has_leaf(); }
  WARPATH_FUNCTION bool can_step_leaf() const {
    return has_leaf() && !(two_level && is_stale_ && instance_ != top_level);
  }
  WARPATH_FUNCTION Hit hit() const { return {hit_.distance, hit_.triangle, two_level ? hit_.instance : 0}; }

  // Needs hit().found(). It takes a register only in a kernel that reads it.
  WARPATH_FUNCTION std::uint32_t hit_tag() const { return hit_tag_; }

  // Needs has_node(). `skipped` is a subtree that the ray is known not to hit, which Node4 then does not visit.
  template <typename Skipped = NoSubtree>
  WARPATH_FUNCTION void node_step(const View& tree, Skipped skipped = {}) {
    frontier_.node_step(tree, slab_, hit_.distance, skipped);
  }

  // Needs can_step_leaf(). Tests one triangle, or enters or leaves an instance. update_ray() must come before the next
  // node step, and until then a ray that has entered an instance cannot step a leaf.
  template <typename Filter, typename Pose = AtRest>
  WARPATH_FUNCTION void leaf_step(const View& tree, const Filter& filter, const Pose& pose = {}) {
    if (frontier_.reloads_spill()) {
      // The leaf was a spill marker.
    } else if (two_level && frontier_.at_exit()) {
      instance_ = top_level;
      frontier_.leave_instance();
      is_stale_ = true;
    } else if (two_level && instance_ == top_level) {
      instance_ = frontier_.enter_instance(tree, pose);
      is_stale_ = true;
    } else if (test_triangle(tree, filter, pose) && any_hit_) {
      return stop();
    }
    frontier_.postpone_leaf();
  }

 private:
  static constexpr std::uint32_t top_level = 0xFFFFFFFFU;

  template <typename Pose>
  WARPATH_FUNCTION void set_ray(const View& tree, Vec3 origin, Vec3 direction, const Pose& pose) {
    if (two_level && tree.placements != nullptr && instance_ != top_level) {
      const Placement placement = pose.placement(tree, instance_);
      origin = placement.point_to_object(origin);
      direction = placement.to_object * direction;
    }
    slab_ = SlabRay::of<Math>(origin, direction);
    sheared_ = ShearedRay::of<Math>(origin, direction);
    frontier_.set_ray(slab_);
  }

  // Returns whether the triangle became the closest hit.
  template <typename Filter, typename Pose>
  WARPATH_FUNCTION bool test_triangle(const View& tree, const Filter& filter, const Pose& pose) {
    const Reference tested = frontier_.triangle();
    const Projection triangle = pose.project(tree, tested, sheared_);
    frontier_.pass_triangle(triangle.tag);

    float distance = distance_to<Math>(triangle, sheared_);
    if (!(distance > 0 && distance <= hit_.distance && triangle.covers_ray())) return false;
    if (distance == hit_.distance && !wins_tie(tree, triangle.tag)) return false;
    if ((triangle.tag & tag_filtered) != 0) {
      Candidate candidate{{distance, tested, instance()},
                          triangle.tag >> tag_id_shift,
                          barycentrics<Math>(triangle),
                          shows_front(triangle, sheared_)};
      if (!filter(candidate)) return false;
      if (candidate.delay > 0) {
        distance += candidate.delay;
        if (distance > hit_.distance || (distance == hit_.distance && !wins_tie(tree, triangle.tag))) return false;
      }
    }
    hit_ = {distance, tested, instance()};
    hit_tag_ = triangle.tag;
    return true;
  }

  // Ties are rare, so the current hit's id is loaded again instead of being kept in a register.
  WARPATH_FUNCTION bool wins_tie(const View& tree, std::uint32_t tag) const {
    if (!hit_.found()) return false;
    if (two_level && instance() != hit_.instance) return instance() < hit_.instance;
    return tag < tree.leaf<TriangleRecord>(hit_.triangle).tag();
  }

  WARPATH_FUNCTION std::uint32_t instance() const { return two_level ? instance_ : 0; }

  SlabRay slab_;
  ShearedRay sheared_;
  Hit hit_;
  std::uint32_t hit_tag_;
  Frontier<Node, two_level, shared_stack> frontier_;
  std::uint32_t instance_;
  bool any_hit_;
  bool is_stale_;  // `slab_` and `sheared_` are not yet in the space of `instance_`
};

// Traces one ray to the end, in one thread.
template <typename Math, typename Node, bool two_level = true, typename Filter = AcceptAll>
WARPATH_FUNCTION Hit trace(const View& tree, const Ray& ray, bool any_hit, const Filter& filter = {}) {
  Traversal<Math, Node, two_level> traversal;
  typename Traversal<Math, Node, two_level>::Memory memory;
  traversal.start(tree, ray, any_hit, memory);
  while (!traversal.done()) {
    if (traversal.has_leaf()) {
      traversal.leaf_step(tree, filter);
      traversal.update_ray(tree, ray.origin, ray.direction);
    } else {
      traversal.node_step(tree);
    }
  }
  return traversal.hit();
}

}  // namespace warpath::bvh
