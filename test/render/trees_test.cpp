// Trees that a device builds itself, and the SBVHs that replace them.
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/error.h>

#include "bvh/build/validation.h"
#include "host/backend/device_tree.h"
#include "host/backend/open_device.h"
#include "host/render/render_session.h"
#include "host/render/tree_manager.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

// Enough for several runs of clusters and for cuts, with too many instances to be flattened.
Shot crowded_shot() {
  Shot shot = general_shot();
  shot.add(ball(4, false), lambert(0.5F), {moved({0, 0, -1}, {3, 0.3, 0.3})});
  std::vector<Transform> places;
  places.reserve(12);
  for (int i = 0; i < 12; ++i) places.push_back(moved({i - 6.0, 3, -2}, {0.2, 0.2, 0.2}));
  shot.add(ball(3, false), lambert(0.5F), places);
  return shot;
}

// A Renderer's parts, so that the CPU too can start on the GPU builder's tree.
struct DeviceBuiltStart {
  Shot shot = crowded_shot();
  CompiledScene scene = compile_scene(shot.scene, shot.lighting);
  Workload workload{scene.features | feature::layers, scene.geometry.triangles.size(), 0, 64, 2};
  tbb::task_arena arena{2};
  std::unique_ptr<Device> device;
  ResidentScene resident{*device, scene};
  std::array<ResidentScene*, 1> scenes{&resident};
  TreeManager trees{scene, arena};
  ChosenLaunch launch = choose_launch(*device, {}, workload, false);
  std::string warning;

  explicit DeviceBuiltStart(const DeviceChoice& choice) : device(std::move(open_devices(choice).devices.front())) {
    launch.report.builder = TreeBuilder::gpu;
  }

  TreeBuilder provide(const Plan& plan) {
    warning = trees.provide(scenes, launch.report, plan, workload).warning;
    return resident.tree()->builder;
  }
};

const Plan endless{.samples = std::nullopt};

}  // namespace

DEVICE_TEST_CASE("The device's own tree is sound, and has the bytes that the CPU makes of the same stages") {
  const DeviceBuiltStart start(device);
  const CompiledGeometry& geometry = start.scene.geometry;
  const bvh::Tree tree = download(*start.device, build_tree_on(*start.device, geometry));
  CHECK(bvh::validate(tree, geometry.meshes, geometry.instances).fault.empty());
  const std::unique_ptr<Device> host = open_cpu(1);
  const bvh::Tree expected = download(*host, build_tree_on(*host, geometry));
  CHECK(std::ranges::equal(std::as_bytes(std::span(tree.rows)), std::as_bytes(std::span(expected.rows))));
}

DEVICE_TEST_CASE("The device builds sound trees of few, identical and nested triangles") {
  const std::unique_ptr<Device> builder = std::move(open_devices(device).devices.front());
  for (const auto& [count, growth] :
       {std::pair(0U, 1.0F), {1U, 1.0F}, {2U, 2.0F}, {5U, 2.0F}, {3000U, 1.0F}, {2000U, 1.02F}}) {
    CompiledGeometry geometry{.meshes = {{}}};
    float size = 1e-8F;
    for (std::uint32_t id = 0; id < count; ++id, size *= growth) {
      geometry.meshes[0].push_back({{{size, 0, 0}, {0, size, 0}, {0, 0, size}}, id, 0});
    }
    CAPTURE(count);
    CHECK(bvh::validate(download(*builder, build_tree_on(*builder, geometry)), geometry.meshes, {}).fault.empty());
  }
}

DEVICE_TEST_CASE("The GPU's builder gives the image of the others, and only bvh4") {
  const Shot shot = crowded_shot();
  const Rendering first_tree = shot.render(device, {.samples = 4, .tuning = {.builder = TreeBuilder::gpu}});
  CHECK(first_tree.launch.builder == TreeBuilder::gpu);
  CHECK(pixel_hash(first_tree.image) ==
        pixel_hash(shot.render(device, {.samples = 4, .tuning = {.builder = TreeBuilder::sbvh}}).image));
  CHECK_THROWS_WITH(shot.render(device, {.tuning = {.layout = TreeLayout::bvh8, .builder = TreeBuilder::gpu}}),
                    Catch::Matchers::ContainsSubstring("`Tuning::builder` gpu makes only bvh4"));
}

DEVICE_TEST_CASE("An SBVH replaces the device's tree within a render, frees it, and changes no bit") {
  DeviceBuiltStart start(device);
  const auto trace = [&](const std::function<void()>& halfway) {
    const Settings& settings = start.shot.settings;
    Film film(Context(cpu()), {settings});
    RenderSession session({&start.launch, 1}, {&start.resident}, start.trees, film.state(),
                          [&](Device&) { return start.launch; });
    session.begin_block({.samples = 8, .pixels = settings.width * settings.height});
    session.trace(std::nullopt, 1000);
    halfway();
    session.trace(std::nullopt);
    return film.image();
  };
  REQUIRE(start.provide({.tuning = {.builder = TreeBuilder::gpu}}) == TreeBuilder::gpu);
  const std::weak_ptr<const ResidentTree> first_tree = start.resident.tree();
  const Image unbroken = trace([] {});
  const Image swapped = trace([&] {
    CHECK(start.provide(endless) == TreeBuilder::gpu);
    start.trees.wait();
  });
  CHECK(start.resident.tree()->builder == TreeBuilder::sbvh);
  CHECK(first_tree.expired());
  CHECK(pixel_hash(swapped) == pixel_hash(unbroken));
  CHECK(start.provide(endless) == TreeBuilder::sbvh);
}

TEST_CASE("An SBVH that was begun before an instance moved has the instance in its new place") {
  DeviceBuiltStart start(cpu());
  std::vector<bvh::SourceInstance>& instances = start.scene.geometry.instances;
  instances.back().dynamic = true;
  start.provide(endless);
  instances.back().placement.translation.x += 5;
  start.trees.move_instances({});
  start.trees.wait();
  REQUIRE(start.trees.swap_in_sbvh(start.resident));
  const bvh::Tree& tree = *start.resident.tree()->source;
  CHECK(tree.placements.back().translation.x == instances.back().placement.translation.x);
  CHECK(bvh::validate(tree, start.scene.geometry.meshes, instances).fault.empty());
}

TEST_CASE("No SBVH is built for a short render, or for one that names its builder") {
  DeviceBuiltStart start(cpu());
  CHECK(start.provide({.samples = 1}) == TreeBuilder::gpu);
  start.trees.wait();
  CHECK(!start.trees.swap_in_sbvh(start.resident));

  start.provide(endless);
  start.provide({.tuning = {.builder = TreeBuilder::gpu}});
  start.trees.wait();
  CHECK(!start.trees.swap_in_sbvh(start.resident));
}

TEST_CASE("A trial gets the tree that it names, though an SBVH is kept; an open choice takes the SBVH") {
  DeviceBuiltStart start(cpu());
  start.launch.report.builder = TreeBuilder::sbvh;
  REQUIRE(start.provide({.benchmark = true}) == TreeBuilder::sbvh);
  const std::shared_ptr<const ResidentTree> kept = start.resident.tree();
  for (const TreeBuilder builder : {TreeBuilder::gpu, TreeBuilder::sah}) {
    start.launch.report.builder = builder;
    CHECK(start.provide({.benchmark = true}) == builder);
    CHECK(start.provide({.samples = 1}) == TreeBuilder::sbvh);
  }
}

TEST_CASE(
    "Without memory to build on the device, auto uses the CPU and warns; without memory for two trees, the first "
    "stays") {
  DeviceBuiltStart start(cpu());
  const std::uint64_t scene_bytes = start.device->peak_bytes();
  SECTION("no memory to build") {
    start.device->limit_memory(scene_bytes + 100 * start.workload.triangles);
    CHECK_THROWS_AS(start.provide({.tuning = {.builder = TreeBuilder::gpu}}), Error);
    CHECK(start.provide({.samples = 1}) == TreeBuilder::sah);
    CHECK_THAT(start.warning, Catch::Matchers::ContainsSubstring("the tree was built on the CPU"));
    const std::weak_ptr<const ResidentTree> first = start.resident.tree();
    start.provide({.samples = 1});
    CHECK(!first.expired());
  }
  SECTION("no memory for two") {
    start.provide(endless);
    start.trees.wait();
    start.device->limit_memory(scene_bytes + start.resident.tree()->bytes);
    CHECK(!start.trees.swap_in_sbvh(start.resident));
    CHECK(start.resident.view().tree.rows == start.resident.tree()->view.rows);
    CHECK(start.resident.tree()->builder == TreeBuilder::gpu);
  }
}

}  // namespace warpath::test
