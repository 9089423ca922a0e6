#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "bvh/build/bounds.h"
#include "bvh/build/octants.h"
#include "bvh/build/reinsertion.h"
#include "bvh/build/serializer.h"
#include "bvh/build/top_down.h"
#include "bvh/build/validation.h"
#include "test/bvh/answers.h"

namespace warpath::bvh::test {
namespace {

using Catch::Matchers::ContainsSubstring;

struct Shape {
  int height = 0;
  std::size_t leaves = 1;
  double area = 0;  // of the inner nodes
};

Shape shape_of(const BinaryTree& tree, std::uint32_t index) {
  const BinaryNode& node = tree.nodes[index];
  if (node.is_leaf()) return {};
  const Shape left = shape_of(tree, node.left);
  const Shape right = shape_of(tree, node.right);
  return {1 + std::max(left.height, right.height), left.leaves + right.leaves,
          left.area + right.area + node.box.half_area()};
}

Shape shape_of(const BinaryTree& tree) { return shape_of(tree, tree.root); }

BinaryTree binary_tree(const Triangles& triangles, int max_depth, std::size_t budget) {
  std::vector<Fragment> fragments(triangles.size());
  for (std::uint32_t i = 0; i < triangles.size(); ++i) fragments[i] = {bounds(triangles[i]), i};
  const auto clip = [&](const Fragment& fragment, int axis, std::span<const float> planes, std::span<Box> pieces) {
    clip_triangle(triangles[fragment.primitive], fragment.box, axis, planes, pieces);
  };
  return build_top_down(std::move(fragments), max_depth, {budget, clip});
}

// Tries every way to collapse the subtree into at most `slots` children of a node.
float least_cost(const BinaryTree& tree, std::uint32_t index, int slots, const CollapseRules& rules) {
  const BinaryNode& node = tree.nodes[index];
  const float area = node.box.half_area();
  if (node.is_leaf()) return area;
  const auto opened = [&](int count) {
    float best = infinity;
    for (int left = 1; left < count; ++left) {
      best = min(best, least_cost(tree, node.left, left, rules) + least_cost(tree, node.right, count - left, rules));
    }
    return best;
  };
  const auto size = static_cast<int>(shape_of(tree, index).leaves);
  const float as_leaf = size <= rules.max_leaf_size ? area * static_cast<float>(size) : infinity;
  return min(min(as_leaf, opened(rules.width) + rules.visit_cost * area), opened(slots));
}

Tree build_with_threads(const Geometry& geometry, Layout layout, Builder builder, int threads) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, threads);
  return tbb::task_arena(threads).execute([&] { return geometry.build(layout, builder); });
}

template <typename Record, typename Change>
void corrupt(Tree& tree, Reference reference, const Change& change) {
  auto record = load(reinterpret_cast<const Record*>(&tree.rows[reference / 2]));
  change(record);
  std::memcpy(static_cast<void*>(&tree.rows[reference / 2]), &record, sizeof record);
}

Reference first_leaf(const Tree& tree) {
  Reference reference = tree.root;
  while (is_node(reference)) reference = tree.view().node<Node2>(reference).first;
  return reference;
}

}  // namespace

TEST_CASE("the rows do not depend on the number of threads") {
  const auto [layout, builder] = GENERATE(table<Layout, Builder>(
      {{Layout::bvh2, Builder::sah}, {Layout::bvh4, Builder::sbvh}, {Layout::bvh8, Builder::sah}}));
  Random random(30);
  Geometry geometry = crowd(5000, {}, random);
  Triangles large = soup(80'000, 0.01F, random);
  std::ranges::copy(clutter(2000, random), std::back_inserter(large));
  geometry.add_mesh(large);
  geometry.instances.front().mesh = geometry.meshes.size() - 1;

  const Tree alone = build_with_threads(geometry, layout, builder, 1);
  const Tree together = build_with_threads(geometry, layout, builder, 7);
  require_valid(together, geometry);
  CHECK(alone.root == together.root);
  CHECK(std::ranges::equal(std::as_bytes(std::span(alone.rows)), std::as_bytes(std::span(together.rows))));
}

TEST_CASE("splitting and reinsertion obey a depth limit that binds") {
  const int max_depth = GENERATE(7, 8, 12);
  const std::size_t budget = GENERATE(0, 200);
  CAPTURE(max_depth, budget);
  const Triangles triangles = growing(128, 1e-9F, 1.4F);
  REQUIRE(shape_of(binary_tree(triangles, 63, budget)).height > max_depth);

  BinaryTree tree = binary_tree(triangles, max_depth, budget);
  const Shape before = shape_of(tree);
  reinsert_subtrees(tree, max_depth);
  CHECK(before.height == max_depth);
  CHECK(shape_of(tree).height <= max_depth);
  CHECK(shape_of(tree).leaves == before.leaves);
}

TEST_CASE("spatial splits keep to their budget, and they and reinsertion each lower the area") {
  Random random(31);
  Triangles triangles = soup(3000, 0.02F, random);
  std::ranges::copy(slivers(100, random), std::back_inserter(triangles));
  BinaryTree plain = binary_tree(triangles, max_mesh_depth, 0);
  const Shape before = shape_of(plain);
  CHECK(before.leaves == triangles.size());

  const Shape cut = shape_of(binary_tree(triangles, max_mesh_depth, 1000));
  CHECK(cut.leaves <= triangles.size() + 1000);
  CHECK(cut.area < before.area);

  reinsert_subtrees(plain, max_mesh_depth);
  CHECK(shape_of(plain).area < before.area);
}

TEST_CASE("collapsing finds the least cost") {
  const CollapseRules rules{GENERATE(2, 4, 8), GENERATE(1, 2, 8), 1.25F, 0};
  Random random(32);
  for (int count = 1; count <= (rules.width == 8 ? 14 : 24); ++count) {
    const BinaryTree tree = binary_tree(soup(count, 0.6F, random), max_mesh_depth, 0);
    CHECK(Collapse(tree, rules).cost() == least_cost(tree, tree.root, 1, rules));
  }
}

TEST_CASE("a tree takes at most 95 bytes a triangle, or 108 as a BVH2, and few are padding") {
  Random random(33);
  for (const Triangles& triangles : {slivers(3000, random), soup(3000, 1e-4F, random), clutter(3000, random),
                                     walls(3000, random), growing(100, 1e-9F, 1.5F), ball(20)}) {
    const Geometry geometry(triangles);
    for_each_tree(geometry, [&](const Tree& tree) {
      CHECK(tree.rows.size() * sizeof(Row) <= (tree.layout == Layout::bvh2 ? 108 : 95) * triangles.size());
      CHECK(validate(tree, geometry.meshes, {}).statistics.unused_rows < tree.rows.size() / 5);
      CHECK(reinterpret_cast<std::uintptr_t>(tree.rows.data()) % 64 == 0);
    });
  }
}

TEST_CASE("more rows than references can name are refused") {
  CHECK(checked_rows(max_rows) == max_rows);
  CHECK_THROWS_AS(checked_rows(max_rows + 1), std::length_error);
}

TEST_CASE("a scene without triangles has no root, and its instances keep their placements") {
  const Layout layout = GENERATE(Layout::bvh2, Layout::bvh4, Layout::bvh8);
  CHECK(build_tree({}, {}, layout, Builder::sbvh).root == no_reference);
  Geometry geometry{Triangles{}};
  geometry.instances.assign(3, {0, place(splat(1), splat(1), 1, {})});
  const Tree tree = geometry.build(layout, Builder::sbvh);
  CHECK(tree.root == no_reference);
  CHECK(tree.placements.size() == 3);
}

TEST_CASE("quantised boxes hold the true ones, and exceed them by little") {
  Random random(34);
  for (int i = 0; i < 20'000; ++i) {
    const Vec3 center = random.in_cube(std::exp2(random.between(-30, 39)));
    const Vec3 size{std::exp2(random.between(-30, 30)), std::exp2(random.between(-3, 3)), 0};
    std::array<Child, 3> children{{{{}, node_at(8)}, {{}, leaf_at(12)}, {{}, leaf_at(36)}}};
    Box all;
    for (Child& child : children) {
      for (int corner = 0; corner < 2; ++corner) child.box.grow(madd(random.in_cube(1), size, center));
      all.grow(child.box);
    }
    Node4 node{};
    encode(children, node);
    const Vec3 allowed = all.extent() * (1.4F / 255) + abs(center) * 0x1p-22F + splat(1e-20F);
    for (int slot = 0; slot < 3; ++slot) {
      const auto [box, reference, records] = decode(node, slot);
      const Vec3 below = children[slot].box.lower - box.lower;
      const Vec3 above = box.upper - children[slot].box.upper;
      REQUIRE(max_component(-min(below, above)) <= 0);
      REQUIRE(max_component(max(below, above) - allowed) <= 0);
      REQUIRE(reference == children[slot].reference);
    }
    for (int axis = 0; axis < 3; ++axis) REQUIRE(node.quantum(axis) > 0);
  }
}

TEST_CASE("children in the corners of a box get the slots of those corners") {
  const int count = GENERATE(2, 5, 8);
  BinaryTree tree;
  Collapse::Children children;
  Collapse::Children expected(Node8::width, no_index);
  const std::array slots{6, 1, 3, 0, 5, 7, 4, 2};
  for (const int slot : std::span(slots).first(count)) {
    const Vec3 corner{float(slot & 1), float(slot & 2), float(slot & 4)};
    expected[slot] = tree.nodes.size();
    children.push_back(expected[slot]);
    tree.nodes.push_back({{corner, corner + splat(0.5F)}});
  }
  CHECK(by_octant(tree, children) == expected);
}

TEST_CASE("validation names the fault of a Node8's masks") {
  const Geometry geometry(Triangles(3, {{0, 0, 0}, {1, 0, 1}, {0, 1, 1}}));
  Tree tree = geometry.build(Layout::bvh8, Builder::sah);
  std::string complaint = "masks that disagree";
  corrupt<Node8>(tree, tree.root, [&](Node8& node) {
    SECTION("a hit without a child") { node.inner_hits |= Node8::inner_hit(3); }
    SECTION("half a record") { node.records &= node.records - 1; }
    SECTION("other counts of records") {
      for (int slot = 0; slot < Node8::width; ++slot) {
        if ((node.records & Node8::record_bits(slot, 1)) == 0) continue;
        node.records ^= Node8::record_bits(slot, 2) ^ Node8::record_bits(slot, 1);
      }
      complaint = "miscounted";
    }
  });
  CHECK_THAT(validate(tree, geometry.meshes, {}).fault, ContainsSubstring(complaint));
}

TEST_CASE("a turned instance is bounded more tightly than by its turned root") {
  Triangles diagonal;
  for (int i = 0; i < 64; ++i) {
    std::ranges::copy(moved(cube(1), 0.5F, Vec3{1, 1, 0} * static_cast<float>(i)), std::back_inserter(diagonal));
  }
  const BinaryTree tree = binary_tree(diagonal, max_mesh_depth, 0);
  const Placement upright = place(splat(1), {0, 0, 1}, pi / 4, {});
  const float loose = instance_bounds({&tree.nodes[tree.root].box, 1}, upright).half_area();
  CHECK(instance_bounds(covering_boxes(tree), upright).half_area() < loose / 8);
}

TEST_CASE("validation names the fault of a corrupted mesh") {
  Random random(35);
  Geometry geometry(soup(200, 0.1F, random));
  Tree tree = geometry.build(Layout::bvh2, Builder::sah);
  const auto change_root = [&](const auto& change) { corrupt<Node2>(tree, tree.root, change); };
  const auto change_leaf = [&](const auto& change) { corrupt<TriangleRecord>(tree, first_leaf(tree), change); };
  const auto flip_tags = [](std::uint32_t bits) { return [=](TriangleRecord& record) { record.x.word ^= bits; }; };
  const std::vector<std::pair<std::string, std::function<void()>>> corruptions{
      {"sticks out", [&] { change_root([](Node2& node) { node.x.y -= 0.01F; }); }},
      {"used twice", [&] { change_root([](Node2& node) { node.second = node.first; }); }},
      {"not aligned", [&] { change_root([](Node2& node) { node.first += node_at(1); }); }},
      {"outside the tree", [&] { change_root([](Node2& node) { node.first = node_at(1U << 20); }); }},
      {"unused slot", [&] { change_root([](Node2& node) { std::swap(node.x.z, node.x.w); }); }},
      {"cannot be reached", [&] { tree.root = tree.view().node<Node2>(tree.root).first; }},
      {"wrong corners", [&] { change_leaf([](TriangleRecord& record) { record.y.b += 1e-3F; }); }},
      {"wrong mark", [&] { change_leaf(flip_tags(tag_marked)); }},
      {"filter flag", [&] { change_leaf(flip_tags(tag_filtered)); }},
      {"not of this mesh", [&] { change_leaf(flip_tags(1U << 20)); }},
  };
  const Tree sound = tree;
  for (const auto& [complaint, apply] : corruptions) {
    tree = sound;
    apply();
    CHECK_THAT(validate(tree, geometry.meshes, {}).fault, ContainsSubstring(complaint));
  }
}

TEST_CASE("validation names the fault of a corrupted top level") {
  Random random(36);
  Geometry geometry = crowd(10, {}, random);
  Tree tree = geometry.build(Layout::bvh2, Builder::sah);
  std::string complaint;
  SECTION("a box") {
    corrupt<Node2>(tree, tree.root, [](Node2& node) { node.z.y = mix(node.z.x, node.z.y, 0.5F); });
    complaint = "sticks out";
  }
  SECTION("a placement") {
    tree.placements[3].to_object.x.x += 1;
    complaint = "wrong placement";
  }
  SECTION("an index") {
    corrupt<InstanceRecord>(tree, first_leaf(tree), [](InstanceRecord& record) { record.instance = 10; });
    complaint = "does not exist";
  }
  SECTION("a lost subtree") {
    tree.root = first_leaf(tree);
    complaint = "wrong number of leaves";
  }
  SECTION("the depth") {
    for (int level = 0; level < max_top_depth; ++level) {
      Node2 above = tree.view().node<Node2>(tree.root);
      above.first = std::exchange(tree.root, node_at(tree.rows.size()));
      tree.rows.resize(tree.rows.size() + rows_of<Node2>);
      corrupt<Node2>(tree, tree.root, [&](Node2& node) { node = above; });
    }
    complaint = "too deep";
  }
  CHECK_THAT(validate(tree, geometry.meshes, geometry.instances).fault, ContainsSubstring(complaint));
}

}  // namespace warpath::bvh::test
