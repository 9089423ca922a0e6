#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "bvh/build/encoding.h"
#include "bvh/math/policy.h"
#include "test/bvh/answers.h"

namespace warpath::bvh::test {
namespace {

const Vec3 far_away{2e5F, -2e5F, 2e5F};

// From points near `center`: at every corner, at the middle of every edge, and at random.
std::vector<Ray> rays_from_inside(const Triangles& surface, const Placement& placement, Vec3 center, Random& random) {
  std::vector<Ray> rays;
  for (const auto& [a, b, c] : surface) {
    for (const Vec3 origin : {center, center + random.in_cube(0.5F)}) {
      for (const Vec3 target : {a, b, c, mix(a, b, 0.5F), mix(b, c, 0.5F), mix(c, a, 0.5F)}) {
        rays.push_back({origin, placement.to_world * target + (placement.translation - origin), infinity});
      }
      rays.push_back({origin, random.direction(), infinity});
    }
  }
  return rays;
}

// Along each axis in both senses, from a lattice that includes the planes of cube(4), with zeros of both signs.
std::vector<Ray> rays_along_axes() {
  std::vector<Ray> rays;
  for (int i = 0; i < 7 * 7 * 7; ++i) {
    const auto line = [](int index) { return 0.5F * static_cast<float>(index % 7 - 3); };
    const Vec3 origin{line(i), line(i / 7), line(i / 49)};
    for (const Vec3 direction : {Vec3{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 0}, {0, 1, -2}, {1, 1e-30F, 0}}) {
      rays.push_back({origin, direction, infinity});
      rays.push_back({origin, -direction, infinity});
    }
  }
  return rays;
}

}  // namespace

TEST_CASE("a hit has its distance and barycentrics, and lies strictly within the ray") {
  for_each_tree(Geometry({{{0, 0, 3}, {4, 0, 3}, {0, 4, 3}}}), [](const Tree& tree) {
    Vec2 seen{};
    const auto record = [&](const Candidate& candidate) {
      seen = candidate.at;
      return true;
    };
    CHECK(closest_hit(tree, {{1, 2, 0}, {0, 0, 2}, infinity}, record) == Answer{true, 1.5F, 0, 0});
    CHECK(seen.x == 0.25F);
    CHECK(seen.y == 0.5F);
    CHECK(any_hit(tree, {{1, 2, 5}, {0, 0, -1}, 2.001F}));
    CHECK_FALSE(any_hit(tree, {{1, 2, 5}, {0, 0, -1}, 2}));
    CHECK_FALSE(any_hit(tree, {{1, 2, 5}, {0, 0, 1}, infinity}));
    CHECK_FALSE(any_hit(tree, {{1, 2, 3}, {0, 0, 1}, infinity}));
  });
}

TEST_CASE("one level gives brute force's hits at any scale and place") {
  const auto [scale, shift] = GENERATE(
      table<float, float>({{1.0F, 0.0F}, {1e-6F, 0.0F}, {1e9F, 0.0F}, {1.0F, 1e3F}, {10.0F, 2e5F}, {1e7F, -9e11F}}));
  CAPTURE(scale, shift);
  Random random(1);
  const Geometry geometry(moved(clutter(2000, random), scale, splat(shift)));
  CHECK(require_brute_force_hits(geometry, rays_at(geometry, 3000, scale, random)) > 1500);
}

TEST_CASE("two levels give brute force's hits") {
  const Vec3 center = GENERATE(Vec3{}, Vec3{far_away});
  const int instances = GENERATE(1, 2, 60);
  CAPTURE(center.x, instances);
  Random random(2);
  const Geometry geometry = crowd(instances, center, random);
  CHECK(require_brute_force_hits(geometry, rays_at(geometry, 3000, 2, random)) > 500);
}

TEST_CASE("rays from so far that boxes shrink to a few ulps give brute force's hits") {
  const float distance = GENERATE(1e3F, 1e5F, 1e7F);
  CAPTURE(distance);
  Random random(3);
  for (const Geometry& geometry : {Geometry(clutter(1000, random)), crowd(20, {}, random)}) {
    CHECK(require_brute_force_hits(geometry, rays_at(geometry, 1000, distance, random)) > 300);
  }
}

TEST_CASE("spatial splits keep all of triangles that are flat to within an ulp") {
  Random random(GENERATE(4, 5, 6));
  const Geometry geometry(walls(300, random));
  CHECK(require_brute_force_hits(geometry, rays_at(geometry, 5000, 0.1F, random)) > 4000);
}

TEST_CASE("rays along axes and in the planes of boxes give brute force's hits") {
  Geometry geometry(cube(4));
  CHECK(require_brute_force_hits(geometry, rays_along_axes()) > 1000);

  geometry.instances = {{0, place(splat(1), {0, 0, 1}, 0, {})},
                        {0, place({-0.5F, 1, 2}, {0, 0, 1}, 0, {0.5F, 0, 0})},
                        {0, place(splat(1), {0, 0, 1}, pi / 2, {0, 0, 2})}};
  CHECK(require_brute_force_hits(geometry, rays_along_axes()) > 1000);
}

TEST_CASE("no ray leaks out of a closed mesh") {
  const Vec3 center = GENERATE(Vec3{}, Vec3{far_away});
  const bool round = GENERATE(false, true);
  const bool instanced = GENERATE(false, true);
  CAPTURE(center.x, round, instanced);
  const Triangles surface = moved(round ? ball(12) : cube(12), 3, instanced ? Vec3{} : center);
  Geometry geometry(surface);
  Placement placement = place(splat(1), splat(1), 0, {});
  if (instanced) {
    placement = place({-1, 7, 0.6F}, {1, 2, 3}, 1, center);
    geometry.instances = {{0, place(splat(1), splat(1), 0, center + Vec3{0, 1e3F, 0})}, {0, placement}};
  }
  Random random(7);
  const std::vector<Ray> rays = rays_from_inside(surface, placement, center, random);
  for_each_tree(geometry, [&](const Tree& tree) {
    const auto leaks = [&](const Ray& ray) {
      const Answer answer = closest_hit(tree, ray);
      return !answer.found || answer.instance != (instanced ? 1 : 0) || !any_hit(tree, ray);
    };
    CHECK(std::ranges::count_if(rays, leaks) == 0);
  });
}

TEST_CASE("meshes of zero to five triangles give brute force's hits") {
  const int count = GENERATE(0, 1, 2, 3, 4, 5);
  Random random(count);
  Geometry geometry(soup(count, 1, random));
  for (int instances = 0; instances <= 5; ++instances) {
    CAPTURE(count, instances);
    CHECK((require_brute_force_hits(geometry, rays_at(geometry, 200, 2, random)) > 100) == (count > 0));
    geometry.instances.push_back({0, place(splat(1), splat(1), 1, random.in_cube(2))});
  }
}

TEST_CASE("nested triangles and instances of growing size give brute force's hits") {
  Geometry geometry(growing(200, 1e-9F, 1.25F));
  Random random(8);
  std::vector<Ray> rays = rays_at(geometry, 200, 1, random);
  // These pass every box, innermost first, so the stack fills.
  for (int i = 0; i < 200; ++i) rays.push_back({{}, abs(random.direction()), infinity});
  CHECK(require_brute_force_hits(geometry, rays) > 200);

  for (int i = 0; i < 60; ++i)
    geometry.instances.push_back({0, place(splat(std::ldexp(1.0F, -i / 2)), splat(1), 0, {})});
  rays.erase(rays.begin(), rays.begin() + 200);
  CHECK(require_brute_force_hits(geometry, rays) > 100);
}

TEST_CASE("of 100,000 identical triangles the first wins") {
  const Geometry geometry(Triangles(100'000, {{0, 0, 0}, {1, 0, 1}, {0, 1, 1}}));
  Random random(9);
  CHECK(require_brute_force_hits(geometry, rays_at(geometry, 8, 2, random)) > 4);
  CHECK(brute_force(geometry, {{0.25F, 0.25F, 0}, {0, 0, 1}, infinity}) == Answer{true, 0.5F, 0, 0});
}

TEST_CASE("the filter decides on filtered triangles alone") {
  Random random(10);
  int asked = 0;
  int asked_in_vain = 0;
  const Filter filter = [&](const Candidate& candidate) {
    ++(candidate.id % 3 == 0 ? asked : asked_in_vain);
    return (candidate.hit.instance + candidate.id) % 2 == 0 && candidate.at.x > candidate.at.y;
  };
  for (const Geometry& geometry : {Geometry(clutter(1000, random)), crowd(20, {}, random)}) {
    const std::vector<Ray> rays = rays_at(geometry, 2000, 1, random);
    CHECK(require_brute_force_hits(geometry, rays, filter) < require_brute_force_hits(geometry, rays));
  }
  CHECK(asked > 1000);
  CHECK(asked_in_vain == 0);
}

TEST_CASE("the order of a traversal's steps does not change its hit") {
  Random random(11);
  for (const Geometry& geometry : {Geometry(clutter(1000, random)), crowd(40, {}, random)}) {
    const std::vector<Ray> rays = rays_at(geometry, 1500, 3, random);
    for_each_tree(geometry, [&](const Tree& tree) {
      const auto searches = with_node_of(tree.layout, []<typename Node>(Node) {
        return std::array{step_through<Traversal<ExactMath, Node, true>>,
                          step_through<Traversal<ExactMath, Node, true, true>>};
      });
      for (const Ray& ray : rays) {
        const Answer expected = closest_hit(tree, ray);
        for (const float node_chance : {0.5F, 1.0F}) {
          const auto search = searches[random.below(searches.size())];
          const auto prefers_node = [&] { return random.between(0, 1) < node_chance; };
          REQUIRE(answer_of(tree, search(tree.view(), ray, false, AcceptAll{}, prefers_node)) == expected);
          REQUIRE(search(tree.view(), ray, true, AcceptAll{}, prefers_node).found() == expected.found);
        }
      }
    });
  }
}

TEMPLATE_TEST_CASE("a traversal that never began stays done when it is resumed", "", Node2, Node4, Node8) {
  Random random(12);
  const Tree tree = crowd(3, {}, random).build(Layout::bvh2, Builder::sah);  // only its placements are read
  Traversal<ExactMath, TestType, true> traversal{};
  traversal.stop();
  traversal.resume(tree.view(), {}, {0, 0, 1});
  traversal.update_ray(tree.view(), {}, {0, 0, 1});
  CHECK(traversal.done());
  CHECK_FALSE(traversal.has_node());
  CHECK_FALSE(traversal.has_leaf());
}

TEST_CASE("a shared stack gives back its entries across any number of spills") {
  constexpr std::uint32_t deepest = 100;
  StackMemory<Reference, deepest + 2 * shared_stack_entries> memory{};
  SharedStack stack{};
  stack.reset(memory.entries);
  stack.resume();
  for (int marker = 0; marker < 2; ++marker) stack.push(no_reference);
  std::vector<Reference> expected;
  Random random(13);
  int reloads = 0;
  for (Reference entry = 1; entry < 20000; ++entry) {
    const bool rises = entry / 300 % 2 == 0;
    if (expected.empty() || (expected.size() < deepest && random.below(8) < (rises ? 4U : 1U))) {
      stack.spill_if_full();
      for (std::uint32_t more = random.below(3); more < 3; ++more) stack.push(expected.emplace_back(3 * entry + more));
      continue;
    }
    Reference popped = stack.pop();
    if (is_spill_marker(popped)) {
      ++reloads;
      stack.reload(popped);
      popped = stack.pop();
    }
    REQUIRE(popped == expected.back());
    expected.pop_back();
  }
  CHECK(reloads > 100);
}

TEST_CASE("a node group yields each set of hits in the order of the ray's octant") {
  const int signs = GENERATE(0, 1, 2, 3, 4, 5, 6, 7);
  const auto along = [&](int bit) { return (signs & bit) != 0 ? -1.0F : 1.0F; };
  const Vec3 direction{along(1), along(2), along(4)};
  const SlabRay ray = SlabRay::of<ExactMath>(direction * -2, direction);
  const Octant octant = Octant::of(direction);
  Random random(14);
  for (int set = 1; set < 256; ++set) {
    const auto is_hit = [&](int slot) { return (set >> slot & 1) != 0; };
    std::array<Child, Node8::width> children{};
    std::uint32_t row = 100;
    for (int slot = 0; slot < Node8::width; ++slot) {
      if (!is_hit(slot) && random.below(2) == 0) continue;
      const Vec3 center{is_hit(slot) ? 0.0F : 5.0F, 0, 0};
      children[slot] = {{center - splat(1), center + splat(1)}, node_at(row += rows_of<Node8>)};
    }
    Node8 node{};
    encode(children, node);
    NodeGroup group{node.children, visit(node, ray, octant, infinity).nodes};
    for (int turn = 0; turn < Node8::width; ++turn) {
      if (is_hit(turn ^ signs)) REQUIRE(group.take(octant) == children[turn ^ signs].reference);
    }
    REQUIRE(group.empty());
  }
}

}  // namespace warpath::bvh::test
