#include "test/bvh/answers.h"

#include <algorithm>

#include <catch2/catch_message.hpp>
#include <catch2/catch_test_macros.hpp>
#include <fmt/format.h>

#include "bvh/build/validation.h"
#include "bvh/math/policy.h"

namespace warpath::bvh::test {
namespace {

template <typename Node, bool two_level>
Hit search(const View& view, const Ray& ray, bool any, const Filter& filter) {
  if (count_bits(bits_as<std::uint32_t>(ray.origin.x + ray.direction.y)) % 2 == (any ? 1 : 0)) {
    return trace<ExactMath, Node, two_level>(view, ray, any, filter);
  }
  return step_through<Traversal<ExactMath, Node, two_level, true>>(view, ray, any, filter, [] { return false; });
}

Hit search(const Tree& tree, const Ray& ray, bool any, const Filter& filter) {
  return with_node_of(tree.layout, [&]<typename Node>(Node) {
    return (tree.placements.empty() ? search<Node, false> : search<Node, true>)(tree.view(), ray, any, filter);
  });
}

// Instances and ids come in rising order, so the first at a distance keeps it.
void test_mesh(const SourceMesh& mesh, std::uint32_t instance, const Ray& ray, const Filter& filter, Answer& best) {
  const auto sheared = ShearedRay::of<ExactMath>(ray.origin, ray.direction);
  for (const SourceTriangle& source : mesh) {
    const auto& [a, b, c] = source.corners;
    const TriangleRecord record{{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}};
    const Projection seen = project({reinterpret_cast<const Row*>(&record)}, leaf_at(0), sheared);
    const float distance = distance_to<ExactMath>(seen, sheared);
    if (!(seen.covers_ray() && distance > 0 && distance < (best.found ? best.distance : ray.limit))) continue;
    Candidate candidate{
        {distance, no_reference, instance}, source.id, barycentrics<ExactMath>(seen), shows_front(seen, sheared)};
    if (source.filtered != 0 && !filter(candidate)) continue;
    if (!(distance + candidate.delay < (best.found ? best.distance : ray.limit))) continue;
    best = {true, distance + candidate.delay, instance, source.id};
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Answer& answer) {
  if (!answer.found) return stream << "a miss";
  return stream << fmt::format("triangle {} of instance {} at {}", answer.id, answer.instance, answer.distance);
}

Answer answer_of(const Tree& tree, const Hit& hit) {
  if (!hit.found()) return {};
  return {true, hit.distance, hit.instance, tree.view().leaf<TriangleRecord>(hit.triangle).id()};
}

Answer closest_hit(const Tree& tree, const Ray& ray, const Filter& filter) {
  return answer_of(tree, search(tree, ray, false, filter));
}

bool any_hit(const Tree& tree, const Ray& ray, const Filter& filter) { return search(tree, ray, true, filter).found(); }

Answer brute_force(const Geometry& geometry, const Ray& ray, const Filter& filter) {
  Answer best;
  if (geometry.instances.empty()) test_mesh(geometry.meshes.front(), 0, ray, filter, best);
  for (std::uint32_t i = 0; i < geometry.instances.size(); ++i) {
    const auto& [mesh, placement, dynamic] = geometry.instances[i];
    const Ray local{placement.point_to_object(ray.origin), placement.to_object * ray.direction, ray.limit};
    test_mesh(geometry.meshes[mesh], i, local, filter, best);
  }
  return best;
}

void require_valid(const Tree& tree, const Geometry& geometry) {
  const std::string fault = validate(tree, geometry.meshes, geometry.instances).fault;
  INFO(fault);
  REQUIRE(fault.empty());
}

Tree build_as_gpu(const Geometry& geometry, const gpu::Effort& effort) {
  // The builder must not rely on what its memory holds.
  const auto allocate = [](std::uint64_t bytes) {
    return std::shared_ptr<void>(std::memset(std::malloc(bytes), 0xA5, bytes), std::free);
  };
  const gpu::DeviceTree built = gpu::build_on_device(geometry.meshes, geometry.instances, {false, allocate}, effort);
  return {.rows = {built.view.rows, built.view.rows + built.rows},
          .placements = {built.view.placements, built.view.placements + geometry.instances.size()},
          .root = built.view.root,
          .mesh_roots = built.mesh_roots};
}

void for_each_tree(const Geometry& geometry, const std::function<void(const Tree&)>& check) {
  for (const Layout layout : {Layout::bvh2, Layout::bvh4, Layout::bvh8}) {
    for (const Builder builder : {Builder::sah, Builder::sbvh}) {
      INFO("bvh" << with_node_of(layout, []<typename Node>(Node) { return Node::width; }) << " by "
                 << (builder == Builder::sah ? "sah" : "sbvh"));
      const Tree tree = geometry.build(layout, builder);
      require_valid(tree, geometry);
      check(tree);
    }
  }
  INFO("bvh4 by the GPU's builder");
  const Tree tree = build_as_gpu(geometry);
  require_valid(tree, geometry);
  check(tree);
}

int require_brute_force_hits(const Geometry& geometry, const std::vector<Ray>& rays, const Filter& filter) {
  std::vector<Answer> expected(rays.size());
  std::ranges::transform(rays, expected.begin(), [&](const Ray& ray) { return brute_force(geometry, ray, filter); });
  for_each_tree(geometry, [&](const Tree& tree) {
    for (std::size_t ray = 0; ray < rays.size(); ++ray) {
      CAPTURE(ray);
      REQUIRE(closest_hit(tree, rays[ray], filter) == expected[ray]);
      REQUIRE(any_hit(tree, rays[ray], filter) == expected[ray].found);
    }
  });
  return static_cast<int>(std::ranges::count_if(expected, &Answer::found));
}

}  // namespace warpath::bvh::test
