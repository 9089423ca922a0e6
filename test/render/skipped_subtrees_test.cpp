// Skipping the subtree behind a ray's triangle changes no hit, on every builder's trees and at extreme scales.
#include "host/compile/skipped_subtrees.h"

#include <catch2/generators/catch_generators.hpp>

#include "host/backend/device_tree.h"
#include "host/backend/open_device.h"
#include "megakernel/shade/surface.h"
#include "test/bvh/geometry.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

using bvh::test::Random;
using bvh::test::Triangles;
using Kernel = KernelTraits<feature::matte, ExactMath, bvh::Node4>;

Primitive primitive_of(const Triangles& triangles) {
  Primitive primitive;
  for (const Triangle& triangle : triangles) {
    const auto first = static_cast<std::uint32_t>(primitive.positions.size());
    for (const Vec3 corner : {triangle.a, triangle.b, triangle.c}) {
      primitive.positions.push_back({corner.x, corner.y, corner.z});
    }
    primitive.triangles.push_back({first, first + 1, first + 2});
  }
  return primitive;
}

bvh::Hit trace_without(const bvh::View& tree, const Ray& ray, bvh::Reference skipped) {
  bvh::Traversal<ExactMath, bvh::Node4, false> traversal;
  decltype(traversal)::Memory memory;
  traversal.start(tree, ray, false, memory);
  while (!traversal.done()) {
    if (traversal.has_leaf()) {
      traversal.leaf_step(tree, bvh::AcceptAll{});
      traversal.update_ray(tree, ray.origin, ray.direction);
    } else {
      traversal.node_step(tree, skipped);
    }
  }
  return traversal.hit();
}

struct Outcome {
  int skipping = 0;   // rays that had a subtree to skip
  int different = 0;  // of those, the rays that then found another hit
  int leaked = 0;     // and those that hit nothing
};

// Rays leave corners, edges and inner points of the triangles that are seen from `eye`, most of them at grazing angles.
// Each then tries the subtree that `subtree_of` gives.
template <typename SubtreeOf>
Outcome trace_bounces(const SceneView& scene, const Triangles& triangles, Vec3 eye, const SubtreeOf& subtree_of) {
  Random random(1);
  Outcome outcome;
  for (int i = 0; i < 6000; ++i) {
    const Triangle& aim = triangles[random.below(triangles.size())];
    const Vec3 target = i % 3 == 0 ? aim.a : i % 3 == 1 ? mix(aim.a, aim.b, random.between(0, 1)) : random.on(aim);
    const Ray first{eye, target - eye, infinity};
    const bvh::Hit hit = trace_without(scene.tree, first, bvh::no_reference);
    if (!hit.found()) continue;
    const Surface surface = surface_at<Kernel>(scene, hit, first.origin, first.direction);
    const Vec3 along = cross(surface.normal, random.direction());
    const Vec3 direction = madd(surface.normal, std::exp2(random.between(-13, 2)), along);
    const bvh::Reference skipped = subtree_of(surface);
    if (!surface.rises(direction, false) || skipped == bvh::no_reference) continue;
    const Ray bounce{surface.origin_for(direction, false), direction, infinity};
    const bvh::Hit whole = trace_without(scene.tree, bounce, bvh::no_reference);
    const bvh::Hit partial = trace_without(scene.tree, bounce, skipped);
    ++outcome.skipping;
    outcome.different += partial.triangle != whole.triangle || partial.distance != whole.distance ? 1 : 0;
    outcome.leaked += whole.found() && !partial.found() ? 1 : 0;
  }
  return outcome;
}

struct SkippingScene {
  CompiledScene compiled;
  bvh::Tree tree;
  SceneView view;

  SkippingScene(const Triangles& triangles, TreeBuilder builder, const DeviceChoice& choice) {
    Shot shot;
    shot.add(primitive_of(triangles), lambert(0.5F));
    compiled = compile_scene(shot.scene, shot.lighting);
    const std::unique_ptr<Device> device = std::move(open_devices(choice).devices.front());
    tree = builder == TreeBuilder::gpu ? download(*device, build_tree_on(*device, compiled.geometry))
                                       : build_tree(compiled, TreeLayout::bvh4, builder);
    find_skipped_subtrees(tree);
    view = compiled.host_view();
    view.tree = tree.view();
  }
};

}  // namespace

DEVICE_TEST_CASE(
    "Skipped subtrees change no hit and open no closed mesh, on every builder and at any scale and place") {
  const auto [scale, shift] = GENERATE(Catch::Generators::table<float, float>(
      {{1.0F, 0.0F}, {1e-6F, 0.0F}, {1e9F, 0.0F}, {1.0F, 1e3F}, {10.0F, 2e5F}, {1e7F, -9e11F}}));
  const TreeBuilder builder = GENERATE(TreeBuilder::sah, TreeBuilder::sbvh, TreeBuilder::gpu);
  CAPTURE(scale, shift, builder);
  Random random(2);
  // The walls of the cube lie in the planes of boxes. The balls are convex from outside and closed from inside.
  Triangles room = bvh::test::cube(6);
  for (const Triangles& part : {bvh::test::moved(bvh::test::ball(5), 0.3F, {0.5F, -0.7F, 0.1F}),
                                bvh::test::moved(bvh::test::clutter(200, random), 0.3F, {-0.6F, 0.2F, 0.4F})}) {
    room.insert(room.end(), part.begin(), part.end());
  }
  int skipping = 0;
  for (const Triangles& shape : {room, bvh::test::ball(8), bvh::test::walls(300, random)}) {
    const Triangles triangles = bvh::test::moved(shape, scale, splat(shift));
    const SkippingScene scene(triangles, builder, device);
    const Vec3 eye = splat(shift) + Vec3{0.1F, 0.2F, -0.15F} * scale;
    const Outcome outcome =
        trace_bounces(scene.view, triangles, eye, [](const Surface& surface) { return surface.behind; });
    CHECK(outcome.different == 0);
    CHECK(outcome.leaked == 0);
    skipping += outcome.skipping;
  }
  CHECK(skipping > 500);
}

TEST_CASE("The test of skipped subtrees sees the leaks of a wrong subtree") {
  const Triangles triangles = bvh::test::cube(6);
  const SkippingScene scene(triangles, TreeBuilder::sah, cpu());
  const bvh::Reference first_child = scene.view.tree.node<bvh::Node4>(scene.tree.root).children;
  CHECK(trace_bounces(scene.view, triangles, {}, [&](const Surface&) { return first_child; }).leaked > 100);
}

}  // namespace warpath::test
