// Job ranges, developing sums, and merging.
#include <algorithm>
#include <bitset>
#include <numeric>
#include <random>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include <warpath/merge.h>

#include "host/image/job_ranges.h"
#include "test/image/made_images.h"

namespace warpath::test {
namespace {

using Catch::Approx;
using Jobs = std::vector<JobRange>;

constexpr std::uint64_t pixels = 35;

Image part(const Jobs& jobs) {
  Image image = expose_film(7, 5, jobs, [](int x, int y, int channel, std::uint64_t sample) {
    return 10 * scramble(x, y, channel, sample) - 1;
  });
  image.provenance->planned_samples = 128;
  image.provenance->render_seconds = 2;
  return image;
}

Merged merge(const std::vector<Image>& parts) {
  Merger merger;
  for (std::size_t at = 0; at < parts.size(); ++at) merger.add(parts[at], "part" + std::to_string(at));
  return std::move(merger).finish();
}

std::bitset<64> members(const Jobs& jobs) {
  std::bitset<64> set;
  for (const JobRange& range : jobs) {
    for (std::uint64_t job = range.begin; job < range.end; ++job) set.set(job);
  }
  return set;
}

}  // namespace

TEST_CASE("Job ranges behave as sets, and come out in normal form") {
  std::mt19937 random(1);
  const auto draw = [&] {
    Jobs jobs(random() % 5);
    for (JobRange& range : jobs) range.end = (range.begin = random() % 48) + random() % 16;
    return jobs;
  };
  for (int trial = 0; trial < 500; ++trial) {
    const Jobs a = draw();
    const Jobs b = draw();
    REQUIRE(members(unite(a, b)) == (members(a) | members(b)));
    REQUIRE(members(subtract(a, b)) == (members(a) & ~members(b)));
    REQUIRE(members(intersect(a, b)) == (members(a) & members(b)));
    for (const Jobs& result : {unite(a, b), subtract(a, b), intersect(a, b)}) {
      const std::bitset<64> set = members(result);
      REQUIRE(count_jobs(result) == set.count());
      REQUIRE(result.size() == (set & ~(set << 1)).count());
      REQUIRE(std::ranges::is_sorted(result, {}, &JobRange::begin));
    }
  }
}

TEST_CASE("Each pixel divides by its own count of samples") {
  const auto constant = [](int, int, int channel, std::uint64_t) { return channel == 3 ? -0.75 : 2.5; };
  const Image image = expose_film(7, 5, {{3, 50}, {99, 200}}, constant, {"R", "G", "B", "N.X"});
  CHECK(image.find("G")->values == std::vector<float>(pixels, 2.5F));
  CHECK(image.find("N.X")->values == std::vector<float>(pixels, -0.75F));
  CHECK(image.find("MeanVariance.B")->values == std::vector<float>(pixels, 0));

  const Image begun = expose_film(7, 5, {{0, 5}}, constant);
  CHECK(std::ranges::count(begun.find("R")->values, 0.0F) == 30);
  CHECK(begun.find("R")->values[21] == 2.5F);  // the first band is walked by columns
}

TEST_CASE("The variance of the mean comes from the halves, of any sizes") {
  const auto index = [](int, int, int, std::uint64_t sample) { return static_cast<double>(sample * sample); };
  CHECK(expose_film(1, 1, {{0, 3}}, index).find("MeanVariance.R")->values[0] == Approx(1.0 * 2 / 9));
  CHECK(expose_film(1, 1, {{5, 6}}, index).find("MeanVariance.R")->values[0] == 0);

  const Image noise = expose_film(128, 128, {{0, 128 * 128 * 5}}, scramble);
  const std::vector<float>& variance = noise.find("MeanVariance.G")->values;
  CHECK(std::accumulate(variance.begin(), variance.end(), 0.0) / (128 * 128) == Approx(1.0 / 12 / 5).epsilon(0.04));
  CHECK(mean_radiance(noise) == Approx(0.5).epsilon(0.005));
}

TEST_CASE("Sums do not drift, and counts pass 2^32") {
  Image image = expose_film(1, 1, {}, scramble);
  constexpr std::uint64_t half = 3'000'000'000;
  image.provenance->jobs = {{0, 2 * half}};
  image.sums->words[0] = image.sums->words[6] = half * 429'496'730;  // 0.1 x 2^32
  develop(image);
  CHECK(image.find("R")->values[0] == Approx(0.1).epsilon(1e-7));

  image.sums->words.pop_back();
  CHECK_THROWS_WITH(develop(image), says("do not fit"));
}

TEST_CASE("The pixel hash sees every colour bit and nothing else") {
  const Image image = part({{0, 70}});
  Image other = image;
  other.channels.back().values[0] += 1;
  CHECK(pixel_hash(other) == pixel_hash(image));
  CHECK(pixel_hash(image).size() == 16);
  for (int channel = 0; channel < 3; ++channel) {
    other = image;
    other.channels[channel].values.back() = std::nextafter(other.channels[channel].values.back(), 100.0F);
    CHECK(pixel_hash(other) != pixel_hash(image));
  }
}

TEST_CASE("Parts merge to the unbroken render's bits in any order") {
  const Image whole = part({{0, 128 * pixels}});
  const Jobs ranges = {{0, 37 * pixels + 11}, {37 * pixels + 11, 64 * pixels}, {64 * pixels, 128 * pixels}};
  std::array order = {0, 1, 2};
  do {
    const Merged merged = merge({part({ranges[order[0]]}), part({ranges[order[1]]}), part({ranges[order[2]]})});
    CHECK(pixel_hash(merged.image) == pixel_hash(whole));
    CHECK(merged.image.find("MeanVariance.R")->values == whole.find("MeanVariance.R")->values);
    CHECK(merged.image.provenance->jobs == whole.provenance->jobs);
    CHECK(merged.image.provenance->render_seconds == 6);
    CHECK(merged.image.provenance->device == "CPU");
    CHECK(merged.warnings.empty());
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("A merge reports gaps, which can be filled later") {
  const Merged merged = merge({part({{64 * pixels, 96 * pixels}}), part({{0, 32 * pixels}})});
  CHECK(merged.missing == Jobs{{32 * pixels, 64 * pixels}, {96 * pixels, 128 * pixels}});
  CHECK_THAT(merged.warnings.at(0), says("32-63, 96-127"));
  CHECK(pixel_hash(merge({merged.image, part(merged.missing)}).image) == pixel_hash(part({{0, 128 * pixels}})));
}

TEST_CASE("A merge refuses overlaps and other renders, and names the difference") {
  const Image first = part({{0, 4 * pixels}});
  Image second = part({{4 * pixels, 8 * pixels}});
  CHECK_THROWS_WITH(merge({first, second, part({{6 * pixels, 9 * pixels}})}),
                    says("part1 and part2 overlap in samples 6-7"));
  CHECK_THROWS_WITH(merge({}), says("nothing to merge"));

  std::string expected;
  SECTION("seed") {
    second.provenance->seed = 7;
    expected = "seed (0 against 7)";
  }
  SECTION("scene") {
    second.provenance->scene_hash = "def";
    expected = "scene (abc against def)";
  }
  SECTION("setting") {
    second.provenance->settings["clamp"] = "10";
    expected = "clamp (unset against 10)";
  }
  SECTION("window") {
    second.left = 2;
    second.frame_width = 20;
    expected = "size (7x5 against 7x5 at 2,0 of 20x5)";
  }
  SECTION("layers") {
    second = expose_film(7, 5, second.provenance->jobs, scramble, {"R", "G", "B", "Z"});
    expected = "layers (R,G,B against R,G,B,Z)";
  }
  SECTION("no sums") {
    second.sums.reset();
    expected = "part1: it holds no exact sums";
  }
  SECTION("another program") {
    second.provenance.reset();
    expected = "part1: warpath did not render it";
  }
  CHECK_THROWS_WITH(merge({first, second}), says(expected));
}

TEST_CASE("Another build or arithmetic merges with a warning, and the result says so") {
  const Image first = part({{0, 64 * pixels}});
  Image second = part({{64 * pixels, 128 * pixels}});
  second.provenance->arithmetic = "sm_90";
  const Merged merged = merge({second, first});
  CHECK_THAT(merged.warnings.at(0), says("arithmetic (sm_90 against exact)"));
  CHECK(merged.image.provenance->arithmetic == "exact + sm_90");

  Image planned = first;
  planned.channels.clear();
  planned.sums.reset();
  planned.provenance->planned_samples = 4096;
  CHECK(require_same_render(first, planned, "a", "b").empty());
}

TEST_CASE("Parts of unlike sampling are recorded alike in any order, and only the odd one is warned of") {
  const Image first = part({{0, 32 * pixels}});
  const Image last = part({{64 * pixels, 128 * pixels}});
  Image odd = part({{32 * pixels, 64 * pixels}});
  odd.provenance->settings["guiding"] = "auto";
  const Merged merged = merge({first, odd, last});
  REQUIRE(merged.warnings.size() == 1);
  CHECK_THAT(merged.warnings[0], says("part0 and part1 differ in guiding (off against auto)"));
  CHECK(merged.image.provenance->settings.at("guiding") == "auto + off");
  CHECK_FALSE(merged.image.provenance->settings.contains("roulette"));
  CHECK(merge({odd, last, first}).image.provenance->settings == merged.image.provenance->settings);
}

}  // namespace warpath::test
