// Rebuilding only the top level, for instances that have moved.
#include <catch2/catch_test_macros.hpp>

#include "test/bvh/answers.h"

namespace warpath::bvh::test {
namespace {

// As a device does it.
Tree with_new_top_level(Tree tree, const Geometry& moved_geometry) {
  REQUIRE(tree.mesh_roots != nullptr);
  const Tree top = rebuild_top_level(*tree.mesh_roots, moved_geometry.instances);
  REQUIRE(top.rows.size() <= tree.rows.size());
  std::ranges::copy(top.rows, tree.rows.begin());
  tree.placements = top.placements;
  tree.root = top.root;
  return tree;
}

}  // namespace

TEST_CASE("a rebuilt top level gives brute force's hits, after every builder") {
  Random random(81);
  for (const int count : {1, 2, 3, 60}) {
    Geometry geometry = crowd(count, {}, random);
    for (SourceInstance& instance : geometry.instances) instance.mesh = 3 + random.below(2);  // not the empty one
    geometry.instances.back().dynamic = true;

    // Nested instances of growing size make the deepest tree, and coincident ones the most ties.
    std::vector<Geometry> frames(3, geometry);
    for (std::size_t i = 0; i < geometry.instances.size(); ++i) {
      frames[0].instances[i].placement = place(splat(1), random.direction(), 2, random.in_cube(9));
      frames[1].instances[i].placement = place(splat(std::pow(1.3F, static_cast<float>(i))), {0, 1, 0}, 0, {});
      frames[2].instances[i].placement = place(splat(1), {0, 1, 0}, 0, {3, 0, 0});
    }
    for_each_tree(geometry, [&](Tree tree) {
      for (const Geometry& frame : frames) {
        tree = with_new_top_level(tree, frame);
        require_valid(tree, frame);
        for (const Ray& ray : rays_at(frame, 10, 5, random)) REQUIRE(closest_hit(tree, ray) == brute_force(frame, ray));
      }
    });
  }
}

TEST_CASE("only a tree with a dynamic instance reserves rows for its top level") {
  Random random(82);
  Geometry geometry = crowd(40, {}, random);
  const Tree fixed = geometry.build(Layout::bvh4, Builder::sah);
  CHECK(fixed.mesh_roots == nullptr);
  geometry.instances.front().dynamic = true;
  CHECK(geometry.build(Layout::bvh4, Builder::sah).rows.size() > fixed.rows.size());

  for (SourceMesh& mesh : geometry.meshes) mesh.clear();
  for_each_tree(geometry, [&](const Tree& tree) { CHECK(with_new_top_level(tree, geometry).root == no_reference); });
}

}  // namespace warpath::bvh::test
