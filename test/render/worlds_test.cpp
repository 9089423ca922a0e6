// Many worlds in one launch: each has the bits of a scene that is built with its poses, its sky and its lights.
#include <random>

#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/context.h>

#include "host/image/planes.h"
#include "host/scene/transform.h"
#include "test/render/moving_shots.h"

namespace warpath::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr std::size_t fixed_instances = 2;

struct Poses {
  std::int64_t worlds, instances;
  std::vector<float> numbers = std::vector<float>(16 * worlds * instances);

  float* of(std::size_t world, std::size_t instance) { return &numbers[16 * (world * instances + instance)]; }
  DeviceArray array() {
    return {.data = {numbers.data(), [](void*) {}}, .shape = {worlds, instances, 4, 4}};
  }
};

Poses random_poses(std::int64_t worlds, std::int64_t instances, unsigned seed) {
  Poses poses{worlds, instances};
  std::mt19937 random(seed);
  for (std::size_t i = 0; i < poses.numbers.size(); ++i) {
    const float number = static_cast<float>(random() % 2001) / 1000 - 1;
    poses.numbers[i] = i % 4 == 3 ? number : 0.05F * number + (i % 16 % 5 == 0 ? 0.25F : 0);
  }
  return poses;
}

// The stage, and dynamic instances of a ball with alpha and of a box.
Shot shot_of(std::size_t instances, bool has_lamps) {
  Shot shot = moving_stage();
  Material veil = metal(0.4F);
  veil.alpha = 0.6F;
  veil.alpha_mode = AlphaMode::blend;
  shot.add(ball(1, true), veil, std::vector<Transform>(instances / 2));
  shot.add(cube(), has_lamps ? lamp(3) : lambert(0.2F), std::vector<Transform>(instances - instances / 2));
  for (Instance& instance : std::span(shot.scene.instances).subspan(fixed_instances)) instance.dynamic = true;
  shot.settings.gbuffer = {GBufferLayer::depth, GBufferLayer::instance};
  return shot;
}

Shot posed(Shot shot, Poses& poses, std::size_t world) {
  for (std::int64_t i = 0; i < poses.instances; ++i) {
    for (std::size_t row = 0; row < 3; ++row)
      std::copy_n(poses.of(world, i) + 4 * row, 4,
                  shot.scene.instances[fixed_instances + i].to_world.rows[row].begin());
  }
  return shot;
}

struct Worlds {
  Shot shot;
  Context context;
  DeviceScene scene{context, shot.scene, shot.lighting};

  std::vector<Image> render(const std::vector<std::uint32_t>& worlds, const Tuning& tuning = {}) {
    std::vector<Settings> views(worlds.size(), shot.settings);
    for (std::size_t i = 0; i < views.size(); ++i) views[i].world = worlds[i];
    Film film(context, views);
    context.render(scene, film, {.samples = 2, .tuning = tuning});
    std::vector<Image> images(views.size());
    for (std::size_t i = 0; i < views.size(); ++i) images[i] = film.image(i);
    return images;
  }
};

bool same_pixels(const Image& first, const Image& second) {
  return std::ranges::equal(first.channels, second.channels, {}, &Channel::values, &Channel::values);
}

}  // namespace

DEVICE_TEST_CASE("A world has the bits of a scene with its poses") {
  const auto [instances, has_lamps] = GENERATE(std::pair(1, false), std::pair(4, true), std::pair(21, false));
  Worlds worlds{shot_of(instances, has_lamps), Context(device)};
  for (const std::uint32_t count : {5, 5, 2}) {
    Poses poses = random_poses(count, instances, count + worlds.scene.worlds());
    worlds.scene.set_worlds(poses.array());
    REQUIRE(worlds.scene.worlds() == count);
    const std::vector<Image> images = worlds.render({count - 1, 0, count - 1});
    CHECK(same_pixels(images[0], posed(worlds.shot, poses, count - 1).image(device, 2)));
    CHECK(same_pixels(images[1], posed(worlds.shot, poses, 0).image(device, 2)));
    CHECK(same_pixels(images[0], images[2]));
    CHECK(!same_pixels(images[0], images[1]));
    for (const Tuning& tuning : {Tuning{.scheduler = Scheduler::exchange}, Tuning{.scheduler = Scheduler::wavefront},
                                 Tuning{.builder = TreeBuilder::gpu}})
      CHECK(same_pixels(worlds.render({0, count - 1}, tuning)[1], images[0]));
  }
}

DEVICE_TEST_CASE("Worlds may have skies and lights of their own") {
  Worlds worlds{shot_of(4, GENERATE(false, true)), Context(device)};
  Poses poses = random_poses(4, 4, 1);
  worlds.scene.set_worlds(poses.array());
  const Lighting sky{.sky_map = Bitmap{"", 2, 1, std::vector<float>{3, 0, 0, 1, 0, 1, 0.5F, 1}}, .sky_rotation = 40};
  const std::vector<Light> lights{{.position = {1, 1, 2}}, {.kind = Light::Kind::area, .position = {0, 0, 3}}};
  worlds.scene.set_world_sky(std::array{1U, 2U}, sky);
  worlds.scene.set_world_lights(std::array{2U, 3U}, lights);
  const std::vector<Image> images = worlds.render({0, 1, 2, 3});
  for (std::size_t world = 0; world < 4; ++world) {
    Shot alone = posed(worlds.shot, poses, world);
    if (world == 1 || world == 2) alone.lighting = sky;
    if (world >= 2) alone.scene.lights = lights;
    CHECK(same_pixels(images[world], alone.image(device, 2)));
  }
  worlds.scene.set_sky(worlds.shot.lighting);
  worlds.scene.set_lights({});
  CHECK(same_pixels(worlds.render({2})[0], posed(worlds.shot, poses, 2).image(device, 2)));
}

TEST_CASE("A world that has its own sky is not said to be black") {
  Worlds worlds{shot_of(2, false), Context(cpu())};
  worlds.scene.set_sky({});
  worlds.scene.set_worlds(random_poses(1, 2, 1).array());
  Film film(worlds.context, {worlds.shot.settings});
  CHECK(worlds.context.render(worlds.scene, film, {.samples = 1}).warnings.size() == 1);
  worlds.scene.set_world_sky(std::array{0U}, worlds.shot.lighting);
  CHECK(worlds.context.render(worlds.scene, film, {.samples = 1}).warnings.empty());
}

DEVICE_TEST_CASE("A singular pose hides its instance") {
  Worlds worlds{shot_of(9, true), Context(device)};
  Poses poses = random_poses(2, 9, 1);
  std::fill(poses.of(1, 0), poses.numbers.data() + poses.numbers.size(), 0);
  worlds.scene.set_worlds(poses.array());
  const std::vector<Image> images = worlds.render({0, 1});
  CHECK(std::ranges::max(plane_of(images[0], "GBuffer.instance")) > fixed_instances);
  CHECK(std::ranges::max(plane_of(images[1], "GBuffer.instance")) == fixed_instances);
  CHECK(std::abs(mean_of(images[1], "R") - mean_of(moving_stage().image(device, 16), "R")) < 0.02);
}

DEVICE_TEST_CASE("Faulty poses are refused, and change nothing") {
  Worlds worlds{shot_of(3, false), Context(device)};
  CHECK_THROWS_WITH(worlds.render({1}), ContainsSubstring("from 0 to 0"));
  CHECK_THROWS_WITH(worlds.scene.set_worlds(random_poses(2, 4, 1).array()), ContainsSubstring("[worlds,3,4,4]"));
  CHECK_THROWS_WITH(worlds.scene.set_world_lights(std::array{0U}, {}), ContainsSubstring("poses"));
  worlds.scene.set_worlds(random_poses(2, 3, 1).array());
  const Image before = worlds.render({1})[0];
  Poses poses = random_poses(3, 3, 2);
  poses.of(2, 1)[5] = GENERATE(NAN, INFINITY, 1e20F);
  CHECK_THROWS_WITH(worlds.scene.set_worlds(poses.array()), ContainsSubstring("pose 1 of world 2"));
  CHECK_THROWS_WITH(worlds.render({2}), ContainsSubstring("from 0 to 1"));
  CHECK_THROWS_WITH(worlds.scene.set_world_sky(std::array{2U}, {}), ContainsSubstring("from 0 to 1"));
  CHECK_THROWS_WITH(worlds.scene.set_transforms({{2, {}}}), ContainsSubstring("worlds"));
  CHECK(same_pixels(worlds.render({1})[0], before));
}

}  // namespace warpath::test
