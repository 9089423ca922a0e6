// --time, --frames, --fps, --animation and --shutter, through the program.
#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>

#include "host/system/files.h"
#include "test/cli/program.h"
#include "test/cli/sliding_triangle.h"

namespace warpath::test {
namespace {

using Json = nlohmann::json;
using std::filesystem::exists;

struct Sequence : ScratchFolder {
  Sequence() { write_sliding_triangle(*this, "a"); }

  Outcome render(const Words& options) const {
    return run(*this, Words{"render", "a.gltf", "--size", "32x12", "--env", "0,0,0", "--fps", "4", "--json"} + options);
  }
};

}  // namespace

TEST_CASE("info lists the clips") {
  const Json info = run(Sequence(), {"info", "a.gltf", "--json"}).json();
  CHECK(info["animations"] == Json::parse(R"([{"name": "slide", "duration": 1}])"));
  CHECK(info["warnings"].empty());
}

TEST_CASE("A frame has the same pixels, framing and exposure alone, in a sequence and in a shard") {
  const Sequence folder;
  const Words blurred{"--spp", "4", "--shutter", "0.1"};
  const Json all = folder.render(blurred + Words{"--frames", "all", "-o", "all#.png"}).json()["views"];
  REQUIRE(all.size() == 5);
  CHECK((all[3]["time"] == 0.75 && all[3]["pixel_hash"] != all[2]["pixel_hash"]));
  const Json alone = folder.render(blurred + Words{"--time", "0.75", "--animation", "slide", "-o", "one.png"}).json();
  CHECK(alone["pixel_hash"] == all[3]["pixel_hash"]);
  folder.render(blurred + Words{"--frames", "1:4", "--shard", "1/2", "-o", "part#.png"}).json();
  for (const char* file : {"one.png", "part3.png"}) CHECK(read_file(folder / file) == read_file(folder / "all3.png"));
  CHECK((exists(folder / "part1.png") && !exists(folder / "part2.png") && !exists(folder / "part4.png")));
}

TEST_CASE("A sequence resumes") {
  const Sequence folder;
  const Json whole = folder.render({"--frames", "0:2", "--spp", "8", "-o", "whole#.exr"}).json()["views"];
  folder.render({"--frames", "1", "--spp", "2", "--resume", "-o", "f#.exr"}).json();
  const Json resumed = folder.render({"--frames", "0:2", "--spp", "8", "--resume", "-o", "f#.exr"}).json()["views"];
  for (std::size_t frame = 0; frame < 3; ++frame) CHECK(resumed[frame]["pixel_hash"] == whole[frame]["pixel_hash"]);
  CHECK(folder.render({"--time", "0.5", "--spp", "8", "--resume", "-o", "f1.exr"}).refused_for("time"));

  folder.render({"--frames", "0:1", "--spp", "2", "-o", "f#.png"}).json();
  const Json rest = folder.render({"--frames", "0:2", "--spp", "2", "--resume", "-o", "f#.png"}).json()["views"];
  CHECK((rest.size() == 1 && rest[0]["view"] == 2));
  CHECK(folder.render({"--frames", "0:2", "--spp", "2", "--resume", "-o", "f#.png"}).json()["views"].empty());
}

TEST_CASE("A sequence of half-float EXRs resumes by whole frames") {
  const Sequence folder;
  const Words options{"--frames", "0:2", "--spp", "2", "--half", "--resume", "-o", "f#.exr", "-o", "f#.png"};
  const Json whole = folder.render(options).json()["views"];
  REQUIRE(whole.size() == 3);
  std::filesystem::remove(folder / "f1.png");
  const Json rest = folder.render(options).json()["views"];
  REQUIRE(rest.size() == 1);
  CHECK(rest[0]["pixel_hash"] == whole[1]["pixel_hash"]);
}

TEST_CASE("A shard of frames leaves each frame's samples and limits alone") {
  const Sequence folder;
  for (const Words& limit : {Words{"--spp", "2"}, Words{"--noise-target", "100"}, Words{"--time-limit", "0.01"}}) {
    const Json views =
        folder.render(limit + Words{"--frames", "all", "--shard", "3/8", "-o", "f#.png"}).json()["views"];
    CHECK((views.size() == 1 && views[0]["view"] == 3));
  }
  for (const char* shard : {"2/2", "0/0"})
    CHECK(folder.render({"--frames", "all", "--shard", shard, "-o", "f#.png"}).refused_for("--shard"));
}

TEST_CASE("Faulty times and frames are refused") {
  const Sequence folder;
  const auto refused = [&](const Words& options, const char* cause) {
    return folder.render(Words{"-o", "a.exr"} + options).refused_for(cause);
  };
  CHECK(refused({"--frames", "3:1"}, "--frames 3:1"));
  CHECK(refused({"--frames", "1-3"}, "--frames"));
  CHECK(refused({"--frames", "0:999999"}, "at most"));
  CHECK(refused({"--frames", "all", "--turntable", "3"}, "--turntable"));
  CHECK(refused({"--frames", "all", "--time", "0"}, "--time"));
  CHECK(refused({"--time", "nan"}, "--time"));
  CHECK(refused({"--shutter", "-1"}, "--shutter"));
  CHECK(refused({"--animation", "walk"}, "0 (slide)"));
  CHECK(run(folder, {"render", "a.gltf", "-o", "a.exr", "--frames", "all", "--fps", "0"}).refused_for("--fps"));
}

}  // namespace warpath::test
