// The GPU's builder, run on the CPU. The tests of tracing cover it too, as they do every builder.
#include <catch2/catch_test_macros.hpp>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "bvh/build/stoppable.h"
#include "bvh/build/validation.h"
#include "bvh/math/policy.h"
#include "test/bvh/answers.h"

namespace warpath::bvh::test {
namespace {

TreeStatistics statistics_of(const Tree& tree, const Geometry& geometry) {
  require_valid(tree, geometry);
  return validate(tree, geometry.meshes, geometry.instances).statistics;
}

double steps_through(const Tree& tree, const std::vector<Ray>& rays) {
  double steps = 0;
  for (const Ray& ray : rays) {
    Traversal<ExactMath, Node4, false> traversal{};
    decltype(traversal)::Memory memory;
    for (traversal.start(tree.view(), ray, false, memory); !traversal.done(); ++steps) {
      traversal.has_leaf() ? traversal.leaf_step(tree.view(), AcceptAll{}) : traversal.node_step(tree.view());
    }
  }
  return steps;
}

Triangles slivers_in_dust(Random& random) {
  Triangles triangles = soup(12000, 0.02F, random);
  std::ranges::copy(slivers(200, random), std::back_inserter(triangles));
  return triangles;
}

}  // namespace

TEST_CASE("the GPU's builder gives the same rows on any number of threads") {
  Random random(71);
  const Geometry geometry(clutter(12000, random));
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 7);
  const auto build_on = [&](int threads) {
    return tbb::task_arena(threads).execute([&] { return build_as_gpu(geometry); });
  };
  const Tree alone = build_on(1);
  const Tree together = build_on(7);
  CHECK(std::ranges::equal(std::as_bytes(std::span(alone.rows)), std::as_bytes(std::span(together.rows))));
  CHECK(statistics_of(alone, geometry).unused_rows == 0);
}

TEST_CASE("splitting and reinsertion each save steps, and together come near the SBVH") {
  Random random(72);
  const Geometry geometry(slivers_in_dust(random));
  const std::vector<Ray> rays = rays_at(geometry, 2000, 1, random);
  const Tree whole = build_as_gpu(geometry);
  const double steps = steps_through(whole, rays);
  CHECK(steps < 0.8 * steps_through(build_as_gpu(geometry, {.split_budget = 0}), rays));
  CHECK(steps < 0.98 * steps_through(build_as_gpu(geometry, {.passes = 0}), rays));
  CHECK(0.85 * steps < steps_through(geometry.build(Layout::bvh4, Builder::sbvh), rays));
  const auto records = static_cast<double>(statistics_of(whole, geometry).triangle_records);
  CHECK(records <= (1 + gpu::Effort{}.split_budget) * static_cast<double>(geometry.meshes[0].size()));
}

TEST_CASE("the GPU's builder drops its splits where they would take too many bytes") {
  Random random(73);
  const Geometry geometry(slivers(2000, random));
  const Tree tree = build_as_gpu(geometry, {.split_budget = 3});
  CHECK(statistics_of(tree, geometry).triangle_records == 2000);
  CHECK(tree.rows.size() * sizeof(Row) <= 95 * 2000UL);
}

TEST_CASE("the GPU's builder keeps to the depth where every merge would add a level") {
  const Geometry geometry(growing(4000, 1e-9F, 1.01F));
  CHECK(statistics_of(build_as_gpu(geometry), geometry).mesh_depth <= max_mesh_depth);
  // Collapsing about halves the depth of the binary tree.
  CHECK(statistics_of(build_as_gpu(geometry, {.passes = 0}), geometry).mesh_depth <= max_mesh_depth / 2 + 4);
}

TEST_CASE("thousands of meshes of all sizes are built together, with four allocations") {
  Random random(74);
  Geometry geometry;
  for (std::uint32_t mesh = 0; mesh < 2000; ++mesh) {
    const int count = mesh == 700 ? 17000 : mesh % 400 == 0 ? 1500 : static_cast<int>(random.below(7));
    geometry.add_mesh(moved(soup(count, 0.1F, random), mesh % 2 == 0 ? 1 : 1e-3F, {}));
    geometry.instances.push_back({mesh, place(splat(1), random.direction(), 1, random.in_cube(20))});
  }
  require_valid(build_as_gpu(geometry), geometry);

  int asked = 0;
  int held = 0;
  const auto allocate = [&](std::uint64_t bytes) {
    ++asked;
    ++held;
    return std::shared_ptr<void>(std::malloc(bytes), [&](void* memory) {
      --held;
      std::free(memory);
    });
  };
  const gpu::DeviceTree tree = gpu::build_on_device(geometry.meshes, geometry.instances, {false, allocate});
  CHECK(asked == 4);
  CHECK(held == 1);
}

TEST_CASE("a build that is stopped gives nothing, and one that is not gives the usual tree") {
  Random random(75);
  const Geometry geometry(clutter(2000, random));
  const std::stop_source source;
  const auto build = [&] { return build_tree(geometry.meshes, {}, Layout::bvh4, Builder::sbvh, source.get_token()); };
  CHECK(build().value().rows.size() == geometry.build(Layout::bvh4, Builder::sbvh).rows.size());
  source.request_stop();
  CHECK(!build());
}

}  // namespace warpath::bvh::test
