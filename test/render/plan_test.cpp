// Stopping, resuming, sharding and merging, through the library.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/convergence.h>
#include <warpath/merge.h>

#include "host/image/job_ranges.h"
#include "test/render/studio.h"

namespace warpath::test {

using Catch::Matchers::ContainsSubstring;

DEVICE_TEST_CASE("A render stopped at 37 samples and resumed to 100 has the unbroken bits, and traces only the rest") {
  const Shot shot = general_shot();
  const Rendering unbroken = shot.render(device, {.samples = 100, .keep_sums = true});
  const Rendering first = shot.render(device, {.samples = 37, .keep_sums = true});
  const Rendering rest = shot.render(device, {.samples = 100, .resume = &first.image});
  CHECK((rest.image.sums->words == unbroken.image.sums->words));
  CHECK(rest.samples == 63 * 33 * 19);
  CHECK(first.rays + rest.rays == unbroken.rays);
  CHECK(shot.render(device, {.samples = 100, .resume = &rest.image}).samples == 0);
}

DEVICE_TEST_CASE("Launches cut short by their deadline, and a cancellation among them, lose and repeat nothing") {
  Shot shot = matte_shot();
  const std::uint64_t samples = device.kind == DeviceChoice::Kind::cuda ? 8192 : 16;
  Tuning tuning{.scheduler = GENERATE(Scheduler::persistent, Scheduler::grid, Scheduler::wavefront,
                                      Scheduler::cooperative, Scheduler::exchange)};
  if (tuning.scheduler == Scheduler::wavefront || tuning.scheduler == Scheduler::cooperative) tuning.paths = 1000;
  std::vector<Image> checkpoints;
  const Rendering cut =
      shot.render(device, {.samples = samples,
                           .tuning = tuning,
                           .cancelled = [&] { return checkpoints.size() == 3; },
                           .checkpoint_every = 1e-9,
                           .on_checkpoint = [&](const Image& image) { checkpoints.push_back(image); }});
  REQUIRE(cut.ending == Ending::cancelled);
  REQUIRE(cut.samples > 0);
  const std::string unbroken = pixel_hash(shot.image(device, samples));
  for (const Image* from : {&cut.image, &std::as_const(checkpoints)[1]}) {
    const Rendering rest = shot.render(device, {.samples = samples, .resume = from});
    CHECK(pixel_hash(rest.image) == unbroken);
    CHECK(rest.samples + count_jobs(from->provenance->jobs) == samples * 33 * 19);
  }
}

DEVICE_TEST_CASE("Shards merge to the unbroken bits, and a gap can be filled by resuming") {
  const Shot shot = standard_shot();
  Renderer renderer(shot.scene, shot.lighting, device);
  const std::uint64_t shards = GENERATE(2U, 7U);
  const std::string unbroken = pixel_hash(renderer.render(shot.settings, {.samples = 128}).image);
  Merger all;
  Merger gapped;
  for (std::uint64_t shard = shards; shard-- > 0;) {
    const Image part = renderer.render(shot.settings, {.samples = 128, .shard = shard, .shards = shards}).image;
    all.add(part, "part");
    if (shard != shards / 3) gapped.add(part, "part");
  }
  const Merged whole = std::move(all).finish();
  CHECK(pixel_hash(whole.image) == unbroken);
  const Merged holed = std::move(gapped).finish();
  const Rendering filled = renderer.render(shot.settings, {.samples = 128, .resume = &holed.image});
  CHECK(filled.samples == count_jobs(holed.missing));
  CHECK(pixel_hash(filled.image) == unbroken);
}

TEST_CASE("A checkpoint of another render is refused, with the difference named") {
  Shot shot = matte_shot();
  Image checkpoint = shot.render(cpu(), {.samples = 4, .keep_sums = true}).image;
  Plan plan{.samples = 8, .resume = &checkpoint};
  const auto refused_for = [&](const char* cause) {
    CHECK_THROWS_WITH(shot.render(cpu(), plan), ContainsSubstring(cause));
  };
  SECTION("seed") { shot.settings.seed = 1, refused_for("seed"); }
  SECTION("size") { shot.settings.width = 32, refused_for("size"); }
  SECTION("bounces") { shot.settings.max_bounces = 3, refused_for("max-bounces"); }
  SECTION("camera") { shot.settings.camera.eye[0] += 1e-3, refused_for("eye"); }
  SECTION("sky") { shot.lighting.sky_radiance[1] = 1, refused_for("env"); }
  SECTION("layers") { shot.settings.layers = {Layer::depth}, refused_for("aov"); }
  SECTION("material") { shot.scene.materials[1].base_color[2] = 0, refused_for("scene"); }
  SECTION("light") { shot.scene.lights[0].position[1] = 2, refused_for("scene"); }
  SECTION("fewer samples") { plan.samples = 3, refused_for("`Plan::samples`"); }
  SECTION("no sums") { checkpoint.sums.reset(), refused_for("sums"); }
  SECTION("another kind of device only warns") {
    checkpoint.provenance->arithmetic = "sm_90";
    CHECK_THAT(shot.render(cpu(), plan).warnings.at(0), ContainsSubstring("sm_90"));
  }
}

DEVICE_TEST_CASE("A noise target stops at a fixed count, resumed or not, near the true error") {
  const Shot shot = matte_shot();
  Renderer renderer(shot.scene, shot.lighting, device);
  Plan plan{.samples = std::nullopt, .noise_target = 0.03};
  const Rendering rendering = renderer.render(shot.settings, plan);
  REQUIRE(rendering.ending == Ending::noise_target);
  const auto samples = static_cast<std::uint64_t>(samples_per_pixel(rendering.image));
  CHECK(samples > 24);
  CHECK(std::has_single_bit(samples % 3 == 0 ? samples / 3 : samples));

  // The device's sum is the one that the image's own variance gives.
  double sum = 0;
  for (const char* channel : {"R", "G", "B"}) {
    const std::vector<float>& values = rendering.image.find(channel)->values;
    const std::vector<float>& variances = rendering.image.find(std::string("MeanVariance.") + channel)->values;
    for (std::size_t i = 0; i < values.size(); ++i) sum += variances[i] / (values[i] * values[i] + 0.01);
  }
  CHECK(*rendering.noise == Catch::Approx(std::sqrt(sum / (3 * 33 * 19))).epsilon(1e-4));
  Settings independent = shot.settings;
  independent.seed = 1;
  const double relmse =
      measure_convergence(rendering.image, renderer.render(independent, {.samples = 16 * samples}).image).relmse;
  CHECK(std::sqrt(relmse) == Catch::Approx(*rendering.noise).epsilon(0.3));

  const Image begun = renderer.render(shot.settings, {.samples = 19, .keep_sums = true}).image;
  CHECK(renderer.render(shot.settings, {.samples = 8, .noise_target = 10}).warnings.empty());
  plan.resume = &begun;
  CHECK(pixel_hash(renderer.render(shot.settings, plan).image) == pixel_hash(rendering.image));
  CHECK_THAT(renderer.render(shot.settings, {.samples = 16, .noise_target = 1e-6}).warnings.at(0),
             ContainsSubstring("`Plan::noise_target`"));
}

DEVICE_TEST_CASE("A noise target goes on while fireflies hold the error above it, and warns of them") {
  // Shadow rays cannot pass the sheet, which bends and reflects nothing, so only chance finds the small lamp.
  Shot open;
  open.settings = {.width = 16, .height = 16, .max_bounces = 3};
  open.look({0, 0.5, 0.1}, {0, 0, 0}, 20);
  open.add(level_square(5, 0), lambert(0.5F));
  open.add(level_square(0.1F, 2, false), lamp(200));
  Shot shot = open;
  shot.add(cube({5, 0.1F, 5}), glass(0, 1), {moved({0, 1, 0})});
  const Image truth = open.image(device, 64);
  const auto true_error = [&](const Rendering& of) { return std::sqrt(measure_convergence(of.image, truth).relmse); };

  // Dividing by each pixel's own mean puts the error at 16 samples below this target.
  Plan plan{.samples = 16, .noise_target = 0.5, .keep_sums = true};
  const Rendering early = shot.render(device, plan);
  CHECK(early.ending == Ending::complete);
  CHECK(true_error(early) > 2);
  CHECK(*early.noise > true_error(early) / 1.5);
  CHECK_THAT(early.warnings.at(1), ContainsSubstring("heavy tail"));

  plan.samples.reset();
  const Rendering done = shot.render(device, plan);
  CHECK((done.ending == Ending::noise_target && done.warnings.empty()));
  CHECK(true_error(done) < 0.55);
  CHECK(true_error(done) > 0.25);
  plan.resume = &early.image;
  CHECK(shot.render(device, plan).noise == done.noise);
  CHECK(samples_per_pixel(open.render(device, {.samples = std::nullopt, .noise_target = 0.5}).image) == 16);
}

DEVICE_TEST_CASE("A time limit ends an endless render, but not before every pixel has a sample") {
  const Rendering rendering = furnace().render(device, {.samples = std::nullopt, .time_limit = 1e-9});
  CHECK(rendering.ending == Ending::time_limit);
  CHECK(mean_radiance(rendering.image) == 1);
  CHECK(rendering.image.sums.has_value());
}

DEVICE_TEST_CASE("Progress rises from nothing to all, and each doubling is a whole image") {
  std::vector<double> fractions;
  std::vector<double> doublings;
  matte_shot().render(device,
                      {.samples = 20,
                       .on_progress = [&](const Progress& progress) { fractions.push_back(progress.fraction.value()); },
                       .on_doubling = [&](const Image& image) { doublings.push_back(samples_per_pixel(image)); }});
  CHECK(std::ranges::is_sorted(fractions));
  CHECK(std::pair(fractions.front(), fractions.back()) == std::pair(0.0, 1.0));
  CHECK(doublings == std::vector<double>{1, 2, 4, 8, 16});
}

}  // namespace warpath::test
