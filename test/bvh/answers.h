// What a ray hits, by a tree and by brute force, in a form that can be compared.
#pragma once

#include <functional>
#include <ostream>

#include "bvh/build/gpu/builder.h"
#include "bvh/trace/traversal.h"
#include "test/bvh/geometry.h"

namespace warpath::bvh::test {

// All zero for a miss.
struct Answer {
  bool found = false;
  float distance = 0;
  std::uint32_t instance = 0;
  std::uint32_t id = 0;

  bool operator==(const Answer&) const = default;
};

std::ostream& operator<<(std::ostream& stream, const Answer& answer);

using Filter = std::function<bool(Candidate&)>;

// A whole search. Where the traversal has both a node and a leaf, `prefers_node` decides.
template <typename AnyTraversal>
Hit step_through(const View& view, const Ray& ray, bool any, const Filter& filter,
                 const std::function<bool()>& prefers_node) {
  AnyTraversal traversal{};
  typename AnyTraversal::Memory memory;
  traversal.start(view, ray, any, memory);
  while (!traversal.done()) {
    if (traversal.has_node() && (!traversal.has_leaf() || prefers_node())) {
      traversal.node_step(view);
    } else {
      traversal.leaf_step(view, filter);
      traversal.update_ray(view, ray.origin, ray.direction);
    }
  }
  return traversal.hit();
}

Answer answer_of(const Tree& tree, const Hit& hit);

// For each ray one of these two uses a shared stack, and the ray's bits decide which.
Answer closest_hit(const Tree& tree, const Ray& ray, const Filter& filter = AcceptAll{});
bool any_hit(const Tree& tree, const Ray& ray, const Filter& filter = AcceptAll{});

// Runs the product's triangle test on every triangle of every instance.
Answer brute_force(const Geometry& geometry, const Ray& ray, const Filter& filter = AcceptAll{});

void require_valid(const Tree& tree, const Geometry& geometry);

// By the GPU's builder, run on the CPU.
Tree build_as_gpu(const Geometry& geometry, const gpu::Effort& effort = {});

// Builds and validates the tree of every layout and builder, and hands it to `check`.
void for_each_tree(const Geometry& geometry, const std::function<void(const Tree&)>& check);

// Requires brute force's closest and any hits of every tree, and returns how many rays hit.
int require_brute_force_hits(const Geometry& geometry, const std::vector<Ray>& rays,
                             const Filter& filter = AcceptAll{});

}  // namespace warpath::bvh::test
