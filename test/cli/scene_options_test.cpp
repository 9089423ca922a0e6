// The options that choose how a scene is read and lit.
#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>

#include "test/cli/program.h"

namespace warpath::test {

TEST_CASE("The generated skies are chosen by name") {
  const ScratchFolder folder;
  const auto report = [&](const Words& options) {
    return run(folder, render_box() + Words{"-o", "a.exr", "--json"} + options).json();
  };
  const nlohmann::json plain = report({});
  CHECK(plain["notes"].dump().find("--env neutral adds one") != std::string::npos);
  const nlohmann::json neutral = report({"--env", "neutral"});
  CHECK(neutral["mean_radiance"] > plain["mean_radiance"]);
  CHECK(report({"--env", "studio"})["pixel_hash"] != neutral["pixel_hash"]);
}

TEST_CASE("The options --confine and --variant are named by every command that loads a scene") {
  const ScratchFolder folder;
  folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  folder.write("inside/other.txt", "");
  for (const Words& command : {Words{"info", "a.obj"}, Words{"render", "a.obj", "-o", "a.exr"},
                               Words{"export", "a.obj", "out", "--to", "mitsuba"}}) {
    CHECK(run(folder, command + Words{"--confine", "inside"}).refused_for("outside the folder of --confine"));
    CHECK(run(folder, command + Words{"--variant", "red"}).refused_for("leave out --variant"));
  }
}

}  // namespace warpath::test
