// The options that choose how a scene is read and lit.
#include <numbers>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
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

namespace {

// One pixel at the middle of a floor, with `options` before the scene's name.
Outcome render_floor(const Words& options, const std::string& config = "") {
  const ScratchFolder folder;
  folder.write("a.obj", "mtllib a.mtl\nusemtl a\nv -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n");
  folder.write("a.mtl", "newmtl a\nKd 1 1 1\nKs 0 0 0\nillum 1\n");
  folder.write("a.toml", config);
  return run(folder, Words{"render"} + options +
                         Words{"a.obj", "-o", "a.exr", "--json", "--size=1x1", "--eye=0,0.5,0.1", "--target=0,0,0",
                               "--fov=0.01", "--spp=1024", "--config", "a.toml"});
}

double irradiance(const Words& options, const std::string& config = "") {
  return std::numbers::pi * render_floor(Words{"--env=0,0,0"} + options, config).json()["mean_radiance"].get<double>();
}

}  // namespace

TEST_CASE("Each kind of --light has its stated units") {
  const auto [spec, expected] = GENERATE(table<std::string, double>({
      {"point:position=0,2,0:intensity=8", 2},
      {"point:position=0,2,0:intensity=8,4,0:color=0.5", 0.5},
      {"spot:position=0,2,0:intensity=8:angle=20", 2},
      {"spot:position=0,2,0:target=2,0,0:angle=88", 0},
      {"spot:position=0,2,0:target=2,0,0:angle=100:inner-angle=92", 0.25},
      {"sun:direction=4,-3,0:intensity=5:angle=0.5", 3},
      {"sun:direction=1,0,0:angle=180", 0.5},
      {"area:position=0,1,0:size=2", 1.7408},
      {"area:position=2,1,0:direction=0,-1,0:size=2x4:up=1,0,0:intensity=2", 2.2025},
  }));
  CAPTURE(spec);
  CHECK(irradiance({"--light", spec}) == Catch::Approx(expected).epsilon(0.01));
}

TEST_CASE("The option --light may be repeated, listed in a config file and scaled, and leaves the default sky") {
  const std::string point = "point:position=0,1,0";
  const std::string sun = "sun:direction=0,-1,0:intensity=2";
  CHECK(irradiance({"--light", point, "--light-scale=2", "--light", sun}) == Catch::Approx(6).epsilon(0.01));
  CHECK(irradiance({}, "light = ['" + point + "', '" + sun + "']") == Catch::Approx(3).epsilon(0.01));
  const std::string notes = render_floor({"--light", point, "--light-scale=2"}).json()["notes"].dump();
  CHECK(notes.find("a neutral sky was added") != std::string::npos);
  CHECK(notes.find("does nothing") == std::string::npos);
}

TEST_CASE("A wrong --light is refused with the cause") {
  const auto [spec, cause] = GENERATE(table<std::string, std::string>({
      {"laser:position=0,1,0", "begin with point, spot, sun or area"},
      {"point", "add :position=X,Y,Z"},
      {"point:0,1,0", "as NAME=VALUE"},
      {"point:position=0,1", "cannot read position"},
      {"point:position=0,nan,0", "cannot read position"},
      {"point:position=0,1,0:size=2", "point has no \"size\""},
      {"point:position=0,1,0:position=0,2,0", "given twice"},
      {"point:position=0,1,0:intensity=1,5", "R,G,B or one number"},
      {"point:position=0,1,0:intensity=-1", "negative"},
      {"point:position=0,1,0:intensity=1e50", "not finite"},
      {"sun:direction=0,0,0", "direction that is zero"},
      {"sun:direction=0,-1,0:angle=181", "from 0 to 180"},
      {"area:position=0,0,0", "lies at its target"},
      {"area:position=0,1,0:size=0x1", "has a size"},
      {"area:position=0,1,0:size=2,5", "WxH"},
      {"area:position=0,1,0:target=0,0,0:direction=0,-1,0", "not both"},
  }));
  const Outcome outcome = render_floor({"--light", spec});
  CAPTURE(outcome.err);
  CHECK(outcome.refused_for(cause));
}

TEST_CASE("A wrong --fog is refused with the cause") {
  const auto [spec, cause] = GENERATE(table<std::string, std::string>({
      {"thick", "as an extinction"},
      {"-1", "--fog: it has an extinction"},
      {"1:color=1", "as albedo=R,G,B or anisotropy=G"},
      {"1:albedo=1,1", "R,G,B or one number"},
      {"1:albedo=0.5,2,1", "an albedo"},
      {"1:anisotropy=0:anisotropy=0", "given twice"},
      {"1:anisotropy=1", "an anisotropy"},
  }));
  const Outcome outcome = render_floor({"--fog=" + spec});
  CAPTURE(outcome.err);
  CHECK(outcome.refused_for(cause));
}

}  // namespace warpath::test
