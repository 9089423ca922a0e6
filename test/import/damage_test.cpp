// Seeded damage to the fuzzer's seeds: every parser gives a result that keeps its contract, or an Error.
#include <algorithm>

#include <catch2/generators/catch_generators_range.hpp>

#include "host/system/files.h"
#include "test/fuzz/mutate.h"
#include "test/fuzz/targets.h"
#include "test/import/inputs.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

namespace fs = std::filesystem;

class TargetRunner {
 public:
  explicit TargetRunner(std::string_view name) : target_(*std::ranges::find(all_targets(), name, &Target::name)) {
    copy_side_files(folder_.path(), WARPATH_SEEDS);
  }

  std::string seed(const fs::path& name) const { return read_file(fs::path(WARPATH_SEEDS) / target_.name / name); }

  std::vector<std::string> seeds() const {
    std::vector<std::string> all;
    for (const auto& entry : fs::directory_iterator(fs::path(WARPATH_SEEDS) / target_.name)) {
      all.push_back(read_file(entry));
    }
    REQUIRE(!all.empty());
    return all;
  }

  std::string refusal(std::string_view bytes) const { return run_target(target_, folder_.path(), bytes); }

 private:
  const Target& target_;
  ScratchFolder folder_;
};

TEST_CASE("A damaged file gives a valid result or a refusal") {
  const Target target = GENERATE(from_range(all_targets()));
  const TargetRunner runner(target.name);
  for (const std::string& whole : runner.seeds()) {
    CAPTURE(target.name, whole.size());
    CHECK(runner.refusal(whole).empty());
    constexpr std::uint32_t trials = 80;
    std::uint32_t refused = 0;
    for (std::uint32_t seed = 0; seed < trials; ++seed) {
      CAPTURE(seed);
      const std::string once = mutate(whole, seed);
      refused += runner.refusal(seed % 2 == 0 ? once : mutate(once, trials + seed)).empty() ? 0 : 1;
    }
    CHECK(refused > 0);
    CHECK(refused < trials);
  }
}

TEST_CASE("A file whose format shows where it ends is refused wherever it is cut") {
  const std::string name = GENERATE("gltf", "hdr", "tga", "bmp", "dds", "pfm", "exr", "profile", "dae", "mitsuba");
  const TargetRunner runner(name);
  for (const std::string& whole : runner.seeds()) {
    // Text loses nothing with its last line break.
    for (std::size_t size = 0; size + 1 < whole.size(); size += 1 + whole.size() / 50) {
      CAPTURE(name, whole.size(), size);
      CHECK(!runner.refusal(whole.substr(0, size)).empty());
    }
  }
}

TEST_CASE("Damaged names in an EXR or a profile do not break the line of the refusal") {
  const TargetRunner exr("exr");
  const std::string channel_r{"R\0\2\0\0\0", 6};
  CHECK_THAT(exr.refusal(replaced(exr.seed("layers.exr"), channel_r, "\n" + channel_r.substr(1))),
             says("no channel R"));
  const TargetRunner profile("profile");
  CHECK_THAT(profile.refusal(replaced(profile.seed("two-entries.json"), "bvh8", "a\\nb")), says("\"a b\""));
}

TEST_CASE("An EXR whose sums name a channel that they lack is refused") {
  const TargetRunner exr("exr");
  CHECK_THAT(exr.refusal(replaced(exr.seed("shard.exr"), "even.integer.low.B", "even.integer.low.C")),
             says("warpath:sumChannels"));
}

TEST_CASE("A PFM whose scale has a decimal comma is refused") {
  const TargetRunner pfm("pfm");
  CHECK_THAT(pfm.refusal(replaced(pfm.seed("colour.pfm"), "-1.0", "-1,0")), says("decimal comma"));
}

}  // namespace
}  // namespace warpath::test
