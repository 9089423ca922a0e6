// The promise that no tuning changes a bit, and that sums and counts are exact.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/compare.h>

#include "host/scene/transform.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Matchers::ContainsSubstring;

std::vector<Tuning> tunings(bool gpu) {
  std::vector<Tuning> all{{.classic = true}};
  for (int i = 0; i < 20; ++i) {
    Tuning& tuning = all.emplace_back(Tuning{.scheduler = Scheduler::persistent});
    tuning.layout = i < 8 ? TreeLayout::bvh4 : i < 14 ? TreeLayout::bvh2 : TreeLayout::bvh8;
    tuning.builder = i % 8 < 3 ? TreeBuilder::sah : TreeBuilder::sbvh;
    tuning.loop = i % 3 == 0 ? Loop::if_if : Loop::while_while;
    tuning.batch = std::array{32, 1, 7, 100}[i % 4];
    tuning.lanes = std::array{32, 32, 16, 1, 32, 31, 32}[i % 7];
    tuning.refill = 1 + i * 13 % 32;
    tuning.shade = 1 + i * 7 % 32;
    tuning.leaf = 1 + i * 5 % 32;
    if (gpu) tuning.block = std::array{32, 64, 96, 128, 256, 512}[i % 6];
    if (gpu && i % 2 == 0) tuning.blocks_per_sm = 1;
  }
  for (const Scheduler scheduler :
       {Scheduler::grid, Scheduler::wavefront, Scheduler::cooperative, Scheduler::exchange}) {
    all.push_back({.scheduler = scheduler});
    all.push_back({.scheduler = scheduler, .loop = Loop::if_if, .refill = 5});
    if (scheduler == Scheduler::wavefront || scheduler == Scheduler::cooperative) all.back().paths = 1000;
    if (gpu) all.back().block = 96;
  }
  for (const int batch : {1, 7, 100}) all.push_back({.scheduler = Scheduler::exchange, .batch = batch});
  return all;
}

void skip_without_nvrtc(Renderer& renderer, const Shot& shot) {
  if (renderer.register_caps(shot.settings, {}).size() < 2) SKIP("NVRTC was not found");
}

}  // namespace

DEVICE_TEST_CASE("One set of sums holds over schedulers, layouts, builders, loops, thresholds and launch shapes") {
  const Shot shot = GENERATE(matte_shot, opaque_shot, standard_shot, general_shot, sided_shot, doubled_shot,
                             layered_shot, soft_layered_shot, smoky_shot)();
  Renderer renderer(shot.scene, shot.lighting, device);
  const Rendering first = renderer.render(shot.settings, {.samples = 9, .keep_sums = true});
  for (const Tuning& tuning : tunings(device.kind == DeviceChoice::Kind::cuda)) {
    const Rendering other = renderer.render(shot.settings, {.samples = 9, .keep_sums = true, .tuning = tuning});
    CAPTURE(other.image.provenance->launch);
    CHECK(other.rays == first.rays);
    CHECK((other.image.sums->words == first.image.sums->words));
  }
}

TEST_CASE("Every register cap and place for the stack gives the same bits", "[gpu]") {
  const Shot shot = GENERATE(matte_shot, standard_shot)();
  Renderer renderer(shot.scene, shot.lighting, gpu_or_skip());
  const std::string hash = renderer.time_trial(shot.settings, {.specialize = Specialize::off}, 9).pixel_hash;
  const std::vector<int> caps = renderer.register_caps(shot.settings, {});
  for (const int cap : caps) renderer.precompile(shot.settings, {.registers = cap}, false);
  for (const int cap : caps) {
    const Trial trial = renderer.time_trial(shot.settings, {.registers = cap}, 9);
    CHECK(trial.launch.registers <= cap);
    CHECK(trial.pixel_hash == hash);
  }
  for (const Scheduler scheduler : {Scheduler::persistent, Scheduler::exchange}) {
    for (const StackPlace stack : {StackPlace::shared, StackPlace::local}) {
      const Trial trial = renderer.time_trial(shot.settings, {.scheduler = scheduler, .stack = stack}, 9);
      CHECK((trial.launch.stack == stack || !trial.launch.note.empty()));
      CHECK(trial.pixel_hash == hash);
    }
  }
}

TEST_CASE("A counting build reports the lanes that had work", "[gpu]") {
  const Shot shot = matte_shot();
  Renderer renderer(shot.scene, shot.lighting, gpu_or_skip());
  skip_without_nvrtc(renderer, shot);
  CHECK(renderer.count_lanes(shot.settings, {.scheduler = Scheduler::exchange}, 9).value().shading > 0);
  CHECK(renderer.count_lanes(shot.settings, {.lanes = 1}, 1).value().nodes == 1.0 / 32);
}

TEST_CASE("Specialised kernels give the bits of the precompiled ones", "[gpu]") {
  Shot shot = GENERATE(matte_shot, opaque_shot, standard_shot, general_shot, sided_shot, doubled_shot, layered_shot,
                       soft_matte_shot, soft_layered_shot, smoky_shot)();
  if (GENERATE(false, true)) shot.settings.layers = {Layer::albedo, Layer::normal};
  Renderer renderer(shot.scene, shot.lighting, gpu_or_skip());
  skip_without_nvrtc(renderer, shot);
  const auto render = [&](Scheduler scheduler, Specialize specialize) {
    const Tuning tuning{.scheduler = scheduler, .specialize = specialize};
    return renderer.render(shot.settings, {.samples = 40, .keep_sums = true, .tuning = tuning});
  };
  for (const Scheduler scheduler : {Scheduler::exchange, Scheduler::persistent, Scheduler::wavefront})
    renderer.precompile(shot.settings, {.scheduler = scheduler}, false);
  const Rendering expected = render(Scheduler::automatic, Specialize::off);
  CHECK(std::pair(expected.launch.scheduler, expected.launch.specialized) == std::pair(Scheduler::exchange, false));
  for (const Scheduler scheduler : {Scheduler::exchange, Scheduler::persistent, Scheduler::wavefront}) {
    const Rendering other = render(scheduler, Specialize::on);
    CAPTURE(other.image.provenance->launch);
    CHECK(other.launch.note.empty());
    CHECK((other.image.sums->words == expected.image.sums->words));
  }
}

TEST_CASE("The automatic scheduler is one that honours the other options", "[gpu]") {
  const Shot shot = standard_shot();
  Renderer renderer(shot.scene, shot.lighting, gpu_or_skip());
  const auto scheduler_for = [&](Tuning tuning) {
    tuning.specialize = Specialize::off;
    return renderer.resolve(shot.settings, tuning).scheduler;
  };
  CHECK(scheduler_for({}) == Scheduler::exchange);
  CHECK(scheduler_for({.batch = 64}) == Scheduler::exchange);
  CHECK(scheduler_for({.shading_warps = 4}) == Scheduler::exchange);
  CHECK(scheduler_for({.lanes = 16}) == Scheduler::persistent);
  CHECK(scheduler_for({.classic = true}) == Scheduler::persistent);
  CHECK(scheduler_for({.layout = TreeLayout::bvh8}) == Scheduler::persistent);
  CHECK(scheduler_for({.block = 64}) == Scheduler::persistent);
}

TEST_CASE("A stack that outgrows shared memory gives the bits of a local one", "[gpu]") {
  // Every ray meets the boxes of all these slivers, so each level of the tree leaves three subtrees behind.
  Shot shot = matte_shot();
  for (int i = 0; i < 20000; ++i) {
    const double turn = i * 0.001;
    const Double3 along{2 * std::cos(turn), 2 * std::sin(turn), 2 * std::cos(7 * turn)};
    const Transform sliver = from_columns(along, {0, 0, 1e-4}, {-along[1], along[0], 0}, {0, 0.5, 0});
    shot.add(square(), lambert(0.6F), {sliver});
  }
  Renderer renderer(shot.scene, shot.lighting, gpu_or_skip());
  shot.settings.width = shot.settings.height = 64;
  const auto hash = [&](StackPlace stack) {
    return renderer.time_trial(shot.settings, {.builder = TreeBuilder::sah, .stack = stack}, 1).pixel_hash;
  };
  CHECK(hash(StackPlace::shared) == hash(StackPlace::local));
}

TEST_CASE("Twenty thousand launches of the exchange scheduler, over all counts of shading warps, give one hash",
          "[gpu]") {
  Shot shot = GENERATE(matte_shot, opaque_shot, standard_shot, general_shot)();
  // Enough jobs that each path's number is used again on any GPU of today.
  std::tie(shot.settings.width, shot.settings.height) = std::pair(256U, 256U);
  constexpr std::uint64_t samples = 8;
  Renderer renderer(shot.scene, shot.lighting, gpu_or_skip());
  const Trial expected = renderer.time_trial(shot.settings, {.scheduler = Scheduler::persistent}, samples);
  const int warps = renderer.resolve(shot.settings, {.scheduler = Scheduler::exchange}).block / 32;
  for (int launch = 0; launch < 5000; ++launch) {
    const Tuning tuning{.scheduler = Scheduler::exchange, .shading_warps = launch % warps};
    const Trial trial = renderer.time_trial(shot.settings, tuning, samples);
    CAPTURE(launch);
    REQUIRE(std::pair(trial.rays, trial.pixel_hash) == std::pair(expected.rays, expected.pixel_hash));
  }
}

DEVICE_TEST_CASE("A trial has the counts and the hash of a render, whatever trials came before") {
  Shot shot = general_shot();
  Renderer renderer(shot.scene, shot.lighting, device);
  for (const std::uint64_t samples : {3, 2, 3}) {
    for (const Tuning& tuning : {Tuning{.classic = true}, Tuning{.scheduler = Scheduler::wavefront, .paths = 500}}) {
      shot.settings.seed = samples;
      const Trial trial = renderer.time_trial(shot.settings, tuning, samples);
      const Rendering rendering = renderer.render(shot.settings, {.samples = samples});
      CHECK(std::tuple(trial.samples, trial.rays, trial.pixel_hash) ==
            std::tuple(rendering.samples, rendering.rays, pixel_hash(rendering.image)));
    }
  }
}

DEVICE_TEST_CASE("Threads, benchmarking and further layers change no bit, and the seed does") {
  Shot shot = GENERATE(matte_shot, standard_shot)();
  const std::string hash = pixel_hash(shot.image(device, 5));
  DeviceChoice crowded = device;
  crowded.threads = GENERATE(1, 7);
  CHECK(pixel_hash(shot.render(crowded, {.samples = 5, .benchmark = true}).image) == hash);
  shot.settings.layers = {Layer::albedo};
  CHECK(pixel_hash(shot.image(device, 5)) == hash);
  shot.settings.seed = std::uint64_t{1} << 32;
  CHECK(pixel_hash(shot.image(device, 5)) != hash);
}

DEVICE_TEST_CASE("Exact arithmetic gives the hashes that an H100 gave") {
  // After a deliberate change to the arithmetic, take the new values from the GPU's run of this test.
  const auto [make, version, hash] = GENERATE(
      Catch::Generators::table<Shot (*)(), std::uint32_t, std::string>({{matte_shot, 2, "8edf2106078402f4"},
                                                                        {standard_shot, 1, "b620829a238974a9"},
                                                                        {general_shot, 1, "0a68698d5f4a0b5c"},
                                                                        {layered_shot, 2, "0cdec67a1effa7d7"}}));
  Shot shot = make();
  shot.settings.shading_version = version;
  shot.settings.sampling = {Guiding::off, Roulette::throughput};
  DeviceChoice exact = device;
  exact.exact = true;
  for (const TreeLayout layout : {TreeLayout::bvh2, TreeLayout::bvh4, TreeLayout::bvh8}) {
    CHECK(pixel_hash(shot.render(exact, {.samples = 32, .tuning = {.layout = layout}}).image) == hash);
  }
}

TEST_CASE("The GPU's fast arithmetic agrees with the CPU within noise", "[gpu]") {
  Shot shot = GENERATE(matte_shot, standard_shot, general_shot, layered_shot)();
  // Which of two different triangles in one plane is nearer depends on the arithmetic, so the wide floor is lowered.
  shot.scene.instances[2].to_world = moved({0, -0.01, 0});
  const NamedImage fast{"GPU", shot.image(gpu_or_skip(), 4096)};
  shot.settings.seed = 1;
  const Comparison comparison = compare(fast, std::array{NamedImage{"CPU", shot.image(cpu(), 4096)}}, {.flip = false});
  CAPTURE(comparison.message);
  CHECK(comparison.verdict == Verdict::noise);
}

DEVICE_TEST_CASE("Each job is done once, in images of awkward sizes") {
  const auto [width, height] =
      GENERATE(Catch::Generators::table<std::uint32_t, std::uint32_t>({{1, 1}, {31, 1}, {1, 31}, {33, 7}, {6, 6}}));
  const std::uint64_t samples = GENERATE(1U, 5U);
  Shot shot = furnace();
  shot.settings.width = width;
  shot.settings.height = height;
  const Rendering rendering = shot.render(device, {.samples = samples});
  CHECK(rendering.samples == samples * width * height);
  CHECK(rendering.rays == rendering.samples);
  CHECK(rendering.image.channels[0].values == std::vector(std::size_t{width} * height, 1.0F));
}

DEVICE_TEST_CASE("Jobs are counted exactly across 2^32") {
  Shot shot = furnace();
  shot.settings.width = shot.settings.height = 1023;
  // Sample 4104 of this image begins below job 2^32 and ends above it.
  const Rendering rendering = shot.render(device, {.samples = 5000, .shard = 4104, .shards = 5000});
  const JobRange done = rendering.image.provenance->jobs.at(0);
  CHECK((done.begin < 0xFFFFFFFFU && done.end > 0xFFFFFFFFU));
  CHECK(rendering.rays == 1023 * 1023);
  CHECK(std::ranges::count(rendering.image.channels[0].values, 1.0F) == 1023 * 1023);
}

TEST_CASE("A megapixel at 4,097 samples has exact counts", "[gpu]") {
  Shot shot = furnace();
  shot.settings.width = shot.settings.height = 1024;
  const Rendering rendering = shot.render(gpu_or_skip(), {.samples = 4097});
  CHECK(rendering.rays == std::uint64_t{4097} << 20);
  CHECK(std::ranges::count(rendering.image.channels[0].values, 1.0F) == 1 << 20);
}

DEVICE_TEST_CASE("A sum does not drift over a hundred million samples") {
  Shot shot{.lighting = {.sky_radiance = {0.1F, 0, 0}}};
  shot.settings.width = shot.settings.height = 1;
  DeviceChoice alone = device;
  alone.threads = 1;  // more would only fight over the one pixel
  CHECK(shot.image(alone, 100000000).channels[0].values[0] == Catch::Approx(0.1).epsilon(1e-6));
}

DEVICE_TEST_CASE("Very bright samples are summed exactly, and those past the film's range are reported") {
  Shot shot{.lighting = {.sky_radiance = {3e9F, 3e9F, 3e9F}}};
  CHECK(shot.image(device, 1000).channels[0].values[0] == 3e9F);
  shot.lighting.sky_scale = 10;
  CHECK_THAT(shot.render(device, {.samples = 1}).warnings.at(0), ContainsSubstring("64 samples were brighter"));
}

DEVICE_TEST_CASE("Device memory does not depend on the number of samples") {
  Shot shot = standard_shot();
  shot.settings.width = shot.settings.height = 4;
  const auto peak = [&](std::uint64_t samples) {
    return shot.render(device, {.samples = samples, .tuning = {.builder = TreeBuilder::sah}}).peak_device_bytes;
  };
  CHECK(peak(64) == peak(8192));
}

TEST_CASE("A launch that the GPU cannot honour is refused by name", "[gpu]") {
  const DeviceChoice device = gpu_or_skip();
  const Shot shot = general_shot();
  CHECK_THROWS_WITH(shot.render(device, {.tuning = {.block = 1024}}), ContainsSubstring("`Tuning::block` 1024"));
  CHECK_THROWS_WITH(shot.render(device, {.tuning = {.blocks_per_sm = 64}}),
                    ContainsSubstring("`Tuning::blocks_per_sm` 64"));
  const Rendering nearest = shot.render(device, {.tuning = {.registers = 48, .specialize = Specialize::off}});
  CHECK_THAT(nearest.launch.note, ContainsSubstring("no precompiled kernel has `Tuning::registers` 48"));
  CHECK_THROWS_WITH(shot.render({.kind = device.kind, .index = 999}, {}), ContainsSubstring("cuda:999"));
}

}  // namespace warpath::test
