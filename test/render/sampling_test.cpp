// Every way of sampling converges to one picture, and a guide keeps the promise of the same bits.
#include <catch2/generators/catch_generators.hpp>

#include <warpath/compare.h>
#include <warpath/context.h>
#include <warpath/merge.h>

#include "test/render/studio.h"

namespace warpath::test {
namespace {

// A room of 4 x 2.5 x 4 under a constant sky, with a window of 1.2 x 1.2 in the wall at +X.
Shot window_room(std::optional<Material> pane = {}) {
  Shot shot = furnace();
  const auto slab = [&](const Double3& middle, const Double3& half) {
    shot.add(cube(), lambert(0.6F), {moved(middle, half)});
  };
  for (const double side : {-1, 1}) {
    slab({0, 1.25 + 1.26 * side, 0}, {2.02, 0.01, 2.02});
    slab({0, 1.25, 2.01 * side}, {2.02, 1.25, 0.01});
    slab({2.01, 1.25, 1.3 * side}, {0.01, 0.6, 0.7});
    slab({2.01, 1.25 + 0.925 * side, 0}, {0.01, 0.325, 2});
  }
  slab({-2.01, 1.25, 0}, {0.01, 1.25, 2});
  if (pane) shot.add(square(0.61F), *pane, {{{{{0, 0, 1, 2.01}, {0, 1, 0, 1.25}, {-1, 0, 0, 0}}}}});
  shot.look({0, 1.3, 1.9}, {-0.5, 1, -2}, 50);
  shot.settings.width = shot.settings.height = 16;
  shot.settings.max_bounces = 8;
  return shot;
}

double variance_of(const Image& image) { return mean_of(image, "MeanVariance.G"); }

// The means agree within four standard errors of their difference.
bool agree(const Image& first, const Image& second) {
  const double error = std::sqrt((variance_of(first) + variance_of(second)) / (first.width * first.height));
  UNSCOPED_INFO(mean_of(first, "G") << " against " << mean_of(second, "G") << " with an error of " << error);
  return std::abs(mean_of(first, "G") - mean_of(second, "G")) < 4 * error;
}

Shot guided(Shot shot) {
  shot.settings.sampling.guiding = Guiding::on;
  return shot;
}

}  // namespace

DEVICE_TEST_CASE("Every sampler, roulette, strategy and guide converges to one picture") {
  Shot shot = GENERATE(general_shot, soft_layered_shot)();
  shot.settings.width = shot.settings.height = 24;
  shot.settings.max_bounces = 6;
  shot.settings.sampling = {Guiding::off, Roulette::throughput};
  const Image reference = shot.image(device, 256);
  for (const Sampling& sampling : {Sampling{Guiding::off},
                                   {Guiding::off, Roulette::off},
                                   {.guiding = Guiding::off, .sequence = Sequence::white},
                                   {.strategy = Strategy::lights},
                                   {.strategy = Strategy::bsdf},
                                   {Guiding::on}}) {
    shot.settings.sampling = sampling;
    CAPTURE(++shot.settings.seed);
    const Image image = shot.image(device, 256);
    CHECK(agree(image, reference));
    CHECK(compare({"test", image}, std::array{NamedImage{"reference", reference}}).verdict == Verdict::noise);
  }
}

DEVICE_TEST_CASE("Each ablation takes away what it names") {
  Shot shot;
  shot.add(level_square(4, 0), lambert(0.5F));
  shot.add(level_square(0.1F, 1, false), lamp(50));
  shot.look({0, 0.5, 2}, {0, 0, 0}, 10);
  const auto variance = [&](const Sampling& sampling) {
    shot.settings.sampling = sampling;
    return variance_of(shot.image(device, 256));
  };
  CHECK(variance({.sequence = Sequence::white}) > 4 * variance({}));
  CHECK(variance({.strategy = Strategy::bsdf}) > 1000 * variance({.strategy = Strategy::lights}));

  Shot box;
  Material wall = lambert(0.5F);
  wall.emission = {1, 1, 1};
  box.add(reversed(cube({6, 6, 6})), wall);
  box.settings.max_bounces = 12;
  const auto rays = [&](Roulette roulette) {
    box.settings.sampling.roulette = roulette;
    return box.render(device, {.samples = 16}).rays;
  };
  CHECK(rays(Roulette::throughput) < rays(Roulette::automatic));
  CHECK(rays(Roulette::automatic) < rays(Roulette::off));
}

DEVICE_TEST_CASE("A guide finds a window by itself, open or frosted") {
  Material frosted = glass(0.4F);
  frosted.solid = false;
  const bool is_open = GENERATE(true, false);
  Shot shot = is_open ? window_room() : window_room(frosted);
  shot.settings.width = 48;
  shot.settings.height = 32;
  const Rendering learned = shot.render(device, {.samples = 1024});
  CHECK(learned.guided_from == 64);
  CHECK(learned.samples == 1024 * 48 * 32);
  shot.settings.sampling = {Guiding::off, Roulette::throughput};
  shot.settings.seed = 1;
  const Image plain = shot.image(device, 1024);
  CHECK(agree(learned.image, plain));
  CHECK(variance_of(plain) > (is_open ? 6 : 2) * variance_of(learned.image));
}

DEVICE_TEST_CASE("Short renders and open scenes are not guided, and keep the bits of no guide") {
  Shot open = furnace();
  open.add(ball(1, true), lambert(0.5F));
  for (auto [shot, samples] : {std::pair(window_room(), 16U), {open, 64U}}) {
    const Rendering automatic = shot.render(device, {.samples = samples});
    CHECK_FALSE(automatic.guided_from);
    shot.settings.sampling.guiding = Guiding::off;
    CHECK(pixel_hash(automatic.image) == pixel_hash(shot.image(device, samples)));
  }
}

DEVICE_TEST_CASE("Guided shards, resumed runs, crops, schedulers, trees and devices give one set of sums") {
  Shot shot = guided(soft_layered_shot());
  shot.settings.width = shot.settings.height = 8;
  const Rendering whole = shot.render(device, {.samples = 24, .keep_sums = true});
  REQUIRE(whole.guided_from == 16);
  const std::string hash = pixel_hash(whole.image);

  Merger merger;
  for (std::uint64_t shard = 0; shard < 2; ++shard)
    merger.add(shot.render(device, {.samples = 24, .shard = shard, .shards = 2}).image, "a shard");
  const Image merged = std::move(merger).finish().image;
  CHECK(pixel_hash(merged) == hash);

  // These share one guide, which the scene keeps.
  Renderer renderer(shot.scene, shot.lighting, device);
  const Image first = renderer.render(shot.settings, {.samples = 19, .keep_sums = true}).image;
  CHECK(pixel_hash(renderer.render(shot.settings, {.samples = 24, .resume = &first}).image) == hash);
  for (const Scheduler scheduler :
       {Scheduler::persistent, Scheduler::grid, Scheduler::wavefront, Scheduler::cooperative, Scheduler::exchange})
    CHECK(pixel_hash(renderer.render(shot.settings, {.samples = 24, .tuning = {.scheduler = scheduler}}).image) ==
          hash);
  if (device.kind == DeviceChoice::Kind::cuda) {
    const Plan specialised{.samples = 24, .tuning = {.specialize = Specialize::on}};
    CHECK(pixel_hash(renderer.render(shot.settings, specialised).image) == hash);
  }

  DeviceChoice twice = device;
  twice.several.assign(2, device.kind == DeviceChoice::Kind::cuda ? 0 : DeviceChoice::the_cpu);
  shot.settings.crop = {2, 3, 4, 4};
  const Image crop = shot.render(twice, {.samples = 24, .tuning = {.layout = TreeLayout::bvh8}}).image;
  for (std::uint32_t y = 0; y < 4; ++y) {
    for (std::uint32_t x = 0; x < 4; ++x) CHECK(value_at(crop, "G", x, y) == value_at(whole.image, "G", x + 2, y + 3));
  }
}

DEVICE_TEST_CASE("A guided view has the same bits alone and in a batch, beside one that is not guided") {
  Shot shot = window_room();
  shot.settings.width = shot.settings.height = 72;
  std::vector views(3, shot.settings);
  views[0].camera.eye = {0, 1, 30};
  views[2].seed = 5;
  Context context(device);
  DeviceScene scene(context, shot.scene, shot.lighting);
  Film film(context, views);
  CHECK_FALSE(context.render(scene, film, {.samples = 20}).guided_from);
  shot.settings = views[2];
  const Rendering alone = shot.render(device, {.samples = 20});
  CHECK(alone.guided_from == 16);
  CHECK(pixel_hash(film.image(2)) == pixel_hash(alone.image));
}

DEVICE_TEST_CASE("A kept guide is not used after the scene or the view has changed") {
  Shot shot = guided(opaque_shot());
  shot.settings.width = shot.settings.height = 8;
  Context context(device);
  DeviceScene scene(context, shot.scene, shot.lighting);
  Film film(context, {shot.settings});
  context.render(scene, film, {.samples = 20});
  scene.set_sky_rotation(shot.lighting.sky_rotation = 70);
  context.render(scene, film, {.samples = 20});
  CHECK(pixel_hash(film.image()) == pixel_hash(shot.image(device, 20)));
}

TEST_CASE("A guide that is asked for and cannot be had gets a warning") {
  const Rendering smoky = guided(smoky_shot()).render(cpu(), {.samples = 1});
  REQUIRE(smoky.warnings.size() == 1);
  CHECK(smoky.warnings[0].find("not guided") != std::string::npos);
}

TEST_CASE("A GPU and the CPU learn one guide in exact arithmetic", "[gpu]") {
  DeviceChoice exact = gpu_or_skip();
  exact.exact = true;
  const Shot shot = guided(general_shot());
  CHECK(pixel_hash(shot.image(exact, 24)) == pixel_hash(shot.image(cpu(), 24)));
}

TEST_CASE("A checkpoint goes on with its own sampling, and parts that were sampled differently merge with a warning") {
  Shot shot = matte_shot();
  shot.settings.sampling = {Guiding::off, Roulette::throughput};
  const std::string hash = pixel_hash(shot.image(cpu(), 8));
  const Image first = shot.render(cpu(), {.samples = 8, .shards = 2}).image;
  shot.settings.sampling = {};
  const Rendering resumed = shot.render(cpu(), {.samples = 8, .resume = &first});
  CHECK(pixel_hash(resumed.image) == hash);
  CHECK(resumed.warnings.empty());

  Merger merger;
  merger.add(first, "first");
  merger.add(shot.render(cpu(), {.samples = 8, .shard = 1, .shards = 2}).image, "second");
  const Merged merged = std::move(merger).finish();
  CHECK(merged.missing.empty());
  REQUIRE(merged.warnings.size() == 2);
  CHECK(merged.warnings[1].find("roulette (throughput against auto)") != std::string::npos);
}

}  // namespace warpath::test
