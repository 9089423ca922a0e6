// Metrics and verdicts, on images made from formulas. test/render has the verdicts on real renders.
#include <cmath>
#include <limits>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <warpath/compare.h>
#include <warpath/convergence.h>

#include "host/system/files.h"
#include "test/image/made_images.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

using Catch::Approx;

constexpr int side = 48;

Comparison judge(const Image& test, const std::vector<Image>& references, const CompareOptions& options = {false}) {
  std::vector<NamedImage> named;
  named.reserve(references.size());
  for (const Image& image : references) named.push_back({"ref" + std::to_string(named.size()), image});
  return compare({"test", test}, named, options);
}

double chequers(int x, int y, int channel) {
  return ((x / 9 + y / 7) % 2 == 0 ? 0.1 + 0.2 * channel : 0.6 - 0.25 * channel) * std::exp2(x / 12.0 - y / 30.0);
}

// Samples from `first` up to `end` of an unbiased estimator of `mean`.
Image estimate(std::uint64_t seed, const PixelFormula& mean = chequers, std::uint64_t first = 0,
               std::uint64_t end = 8) {
  Image image = expose_film(side, side, {{first * side * side, end * side * side}},
                            [&](int x, int y, int channel, std::uint64_t sample) {
                              return mean(x, y, channel) * (0.5 + scramble(x, y, channel, (seed << 20) + sample));
                            });
  image.provenance->seed = seed;
  return image;
}

// As another renderer writes it.
Image bare(Image image) {
  image.channels.resize(3);
  image.provenance.reset();
  return image;
}

PixelFormula brighter(double gain) {
  return [gain](int x, int y, int channel) { return gain * chequers(x, y, channel); };
}

Image flat(double value) {
  return paint(4, 2, [&](int, int, int) { return value; });
}

}  // namespace

TEST_CASE("The metrics have their defined values") {
  Image test = flat(0.3);
  test.channels[1].values[6] = 0.9F;
  test.channels[2].values[0] = 0.1F;
  const Metrics metrics = judge(test, {flat(0.3)}).metrics;
  CHECK(metrics.rmse == Approx(std::sqrt(0.4 / 24)));
  CHECK(metrics.relmse == Approx(0.4 / 24 / 0.1));
  CHECK(metrics.mae == Approx(0.8 / 24));
  CHECK(metrics.psnr == Approx(10 * std::log10(24 / 0.4)));
  CHECK(metrics.max_abs == Approx(0.6));
  CHECK(std::tie(metrics.worst.x, metrics.worst.y, metrics.worst.channel) == std::tuple(2U, 1U, 1));
  CHECK(metrics.mean_ratio == Approx(7.6 / 7.2));
  CHECK(!metrics.flip);
  CHECK(judge(flat(2), {flat(1), flat(4)}).metrics.mae == Approx(0.5));
  CHECK_THROWS_WITH(judge(test, {estimate(1)}), says("test is 4x2 and ref0 is 48x48"));
}

// The values are the mean errors of flip_evaluator.evaluate(reference, test, "HDR"), from flip-evaluator 1.7.
TEST_CASE("HDR-FLIP agrees with its authors' program") {
  const auto flip = [](const PixelFormula& test, const PixelFormula& reference, int width = 80, int height = 70) {
    const Metrics metrics = judge(paint(width, height, test), {paint(width, height, reference)}, {}).metrics;
    return Approx(metrics.flip.value()).margin(1e-4);
  };
  const auto noisy = [](int x, int y, int c) { return chequers(x, y, c) * (0.5 + scramble(x, y, c, 0)); };
  const auto lamp_at = [](int column) {
    return [column](int x, int y, int c) { return x / 4 == column && y / 4 == 5 ? 5000 : chequers(x, y, c); };
  };
  const auto mostly_black = [](const PixelFormula& rest) {
    return [rest](int x, int y, int c) { return x < 50 ? 0 : rest(x, y, c); };
  };
  CHECK(flip(noisy, chequers) == 0.167161);
  CHECK(flip(noisy, chequers, 5, 3) == 0.151833);
  CHECK(flip(brighter(1.05), chequers) == 0.087372);
  CHECK(flip([](int x, int y, int c) { return chequers(x + 1, y, c); }, chequers) == 0.160833);
  CHECK(flip([](int x, int y, int c) { return chequers(x, y, 2 - c); }, chequers) == 0.457045);
  CHECK(flip([](int, int, int) { return 0.4; }, [](int, int, int) { return 0.5; }, 16, 16) == 0.089187);
  CHECK(flip(lamp_at(6), lamp_at(5)) == 0.016462);
  CHECK(flip(mostly_black(noisy), mostly_black(chequers)) == 0.066079);
  CHECK(judge(flat(1), {flat(0)}, {}).metrics.flip.value() > 0.9);
}

TEST_CASE("A NaN is a difference, with its place, whatever the tolerance") {
  const CompareOptions lenient{.tolerances = {{"rmse", 100}}};
  Image broken = flat(1);
  CHECK(judge(broken, {broken}).verdict == Verdict::identical);
  broken.channels[2].values[5] = std::numeric_limits<float>::quiet_NaN();
  const Comparison comparison = judge(flat(1), {broken}, lenient);
  CHECK(comparison.verdict == Verdict::different);
  CHECK_THAT(comparison.message, says("ref0 has a NaN in B at 1,1"));
  CHECK(judge(broken, {broken}).verdict == Verdict::different);
  broken.channels[2].values[5] = std::numeric_limits<float>::infinity();
  CHECK_THAT(judge(broken, {flat(1)}, lenient).message, says("test has an infinity"));
}

TEST_CASE("Tolerances replace the tests, each in its own direction") {
  const auto passes = [](const std::map<std::string, double>& tolerances) {
    return judge(flat(0.9), {flat(1)}, {.tolerances = tolerances}).verdict == Verdict::noise;
  };
  for (const char* metric : {"rmse", "mae", "max_abs", "mean_ratio"}) {
    CHECK(passes({{metric, 0.101}}));
    CHECK(!passes({{metric, 0.099}}));
  }
  CHECK(passes({{"psnr", 19.9}, {"flip", 0.5}, {"relmse", 0.01}}));
  CHECK(!passes({{"psnr", 20.1}, {"flip", 0.5}}));
  CHECK_THROWS_WITH(passes({{"ssim", 1}}), says("no metric ssim"));
  CHECK_THROWS_WITH(passes({{"rmse", -1}}), says("not a valid limit"));
  CHECK_THROWS_WITH(judge(flat(1), {flat(1)}, {.flip = false, .tolerances = {{"flip", 1}}}),
                    says("`CompareOptions::flip = false`"));
}

TEST_CASE("Each route to the noise passes equal means and catches a gain") {
  const double gain = GENERATE(1.0, 1.04);
  const Verdict expected = gain == 1 ? Verdict::noise : Verdict::different;
  const Image test = estimate(1, brighter(gain));
  const Image truth = paint(side, side, chequers);
  const CompareOptions converged{.flip = false, .reference_converged = true};
  CHECK(judge(test, {estimate(2)}).verdict == expected);
  CHECK(judge(test, {estimate(2), estimate(3, chequers, 0, 32)}).verdict == expected);
  CHECK(judge(test, {bare(estimate(2)), bare(estimate(3))}).verdict == expected);
  CHECK(judge(test, {truth}, converged).verdict == expected);
  CHECK(judge(bare(test), {truth}, converged).verdict == expected);
  const Comparison estimated = judge(bare(test), {estimate(2)});
  CHECK(estimated.verdict == expected);
  CHECK_THAT(estimated.warnings.at(0), says("test has no variance layer"));
}

TEST_CASE("Without a route to the noise the verdict is unknown, and says why") {
  const auto reason = [](const Comparison& comparison) {
    CHECK(comparison.verdict == Verdict::unknown);
    return comparison.message;
  };
  const Image test = estimate(1);
  CHECK_THAT(reason(judge(test, {bare(estimate(2))})), says("ref0 has no variance layer"));
  CHECK_THAT(reason(judge(estimate(2, chequers, 0, 1), {test})), says("test has too few samples"));
  CHECK_THAT(reason(judge(test, {estimate(1, chequers, 6, 20)})), says("share samples 6-7 of seed 1"));
  CHECK_THAT(reason(judge(test, {estimate(2), estimate(2)})), says("ref0 and ref1 share samples"));
  CHECK_THAT(reason(judge(test, {bare(estimate(2)), bare(estimate(2))})), says("ref0 and ref1 have the same noise"));
  const Image converted = bare(estimate(1, brighter(1.0002)));
  CHECK_THAT(reason(judge(test, {converted}, {.reference_converged = true})), says("the same noise"));
  CHECK(judge(test, {estimate(1, chequers, 8, 16)}).verdict == Verdict::noise);
}

TEST_CASE("One seed on a changed scene can show a difference, but never its absence") {
  const double gain = GENERATE(1.0001, 1.1);
  Image changed = estimate(1, brighter(gain));
  changed.provenance->scene_hash = "changed";
  CHECK(judge(changed, {estimate(1)}).verdict == (gain > 1.01 ? Verdict::different : Verdict::unknown));
}

TEST_CASE("The detectable bias is caught nine times in ten, and a third of it seldom") {
  const Image reference = estimate(0);
  const double bias = judge(estimate(1), {reference}).evidence.value().detectable_bias;
  const auto caught = [&](double gain) {
    int count = 0;
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
      count += judge(estimate(seed, brighter(gain)), {estimate(100 + seed)}).verdict == Verdict::different ? 1 : 0;
    }
    return count;
  };
  CHECK(caught(1 + bias) >= 33);
  CHECK(caught(1 + bias / 3) <= 20);
}

TEST_CASE("Differences that leave the mean alone are caught") {
  const auto swapped = [](int x, int y, int channel) {
    return chequers(x, y, channel) * (x >= 16 && x < 24 && y >= 20 && y < 28 ? 1.3 : 0.993);
  };
  const Comparison patch = judge(estimate(1, swapped), {estimate(2)});
  CHECK(patch.verdict == Verdict::different);
  CHECK_THAT(patch.message, says("8x8 pixels at 16,20"));

  const auto stripes = [](int shift) { return [shift](int x, int, int) { return 1 + (x + shift) % 2; }; };
  CHECK_THAT(judge(estimate(1, stripes(1)), {estimate(2, stripes(0))}).message, says("single pixels differ"));
}

TEST_CASE("A lamp smaller than a pixel, met once by each half or never, is no difference") {
  const auto shown = [](float value) {
    Image image = estimate(1);
    image.channels[0].values[9 * side + 7] = value;
    return judge(image, {estimate(2)}).verdict;
  };
  CHECK(shown(2 * 1000.0F / 8) == Verdict::noise);
  CHECK(shown(1e7F) == Verdict::different);
}

TEST_CASE("Images without noise may differ by rounding and no more") {
  const auto constant = [](std::uint64_t seed, double value) {
    Image image = expose_film(3, 1, {{0, 6}}, [&](int, int, int, std::uint64_t) { return value; });
    image.provenance->seed = seed;
    return image;
  };
  CHECK(judge(constant(1, 0.3), {constant(2, 0.3000001)}).verdict == Verdict::noise);
  CHECK(judge(constant(1, 0.3), {constant(2, 0.3001)}).verdict == Verdict::different);
  const Image half = paint(3, 1, [](int, int, int) { return 0.300048828125; });
  CHECK(judge(constant(1, 0.3), {half}, {.reference_converged = true}).verdict == Verdict::noise);
}

TEST_CASE("Convergence is measured, listed and plotted") {
  Image image = expose_film(4, 2, {{0, 20}}, [](int, int, int, std::uint64_t) { return 0.5; });
  image.provenance->render_seconds = 3;
  const ConvergencePoint point = measure_convergence(image, flat(0.3));
  CHECK(std::tie(point.seconds, point.samples_per_pixel) == std::tuple(3, 2.5));
  CHECK(point.rmse == Approx(0.2));
  CHECK(point.relmse == Approx(0.4));
  CHECK_THROWS_WITH(measure_convergence(image, estimate(1)), says("4x2"));

  const ScratchFolder folder;
  const std::vector<ConvergencePoint> points = {{0.1, 1, 1, 1}, {10, 100, 0.1, 0.01}, {10, 100, 0, 0}};
  write_convergence_csv(points, folder / "a.csv");
  CHECK(read_file(folder / "a.csv") ==
        "seconds,samples_per_pixel,rmse,relmse\n0.1,1,1,1\n10,100,0.1,0.01\n10,100,0,0\n");
  write_convergence_plot(points, folder / "a.svg");
  CHECK_THAT(read_file(folder / "a.svg"), says("'0.0,0.0 480.0,180.0 '") && says("'0.0,0.0 480.0,360.0 '"));
  write_convergence_plot({}, folder / "a.svg");
  CHECK_THAT(read_file(folder / "a.svg"), says("</svg>") && !says("nan"));
}

}  // namespace warpath::test
