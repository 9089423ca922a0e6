// `render`, `info` and `devices`, as a user or a script meets them.
#include <iterator>
#include <sstream>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include <warpath/image.h>

#include "host/system/files.h"
#include "test/cli/program.h"

namespace warpath::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr const char* tetrahedron = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

std::string hash_of(const ScratchFolder& folder, const Words& arguments) {
  return run(folder, arguments + Words{"-o", "hashed.exr", "--json"}).json().at("pixel_hash");
}

}  // namespace

TEST_CASE("A render writes its files, reports every promised key, and says why it took the CPU") {
  const ScratchFolder folder;
  const Outcome outcome = run(folder, render_box() + Words{"--spp=3", "-o", "a.exr", "-o", "b ü.PNG", "--json"});
  const nlohmann::json report = outcome.json();
  for (const char* key : {"/device",
                          "/scheduler",
                          "/loop",
                          "/bvh",
                          "/triangles",
                          "/samples",
                          "/rays",
                          "/seconds/load",
                          "/seconds/build",
                          "/seconds/upload",
                          "/seconds/render",
                          "/seconds/write",
                          "/seconds/total",
                          "/msamples_per_s",
                          "/mrays_per_s",
                          "/launch/sms",
                          "/launch/block",
                          "/launch/blocks_per_sm",
                          "/launch/registers",
                          "/peak_device_bytes",
                          "/mean_radiance",
                          "/pixel_hash",
                          "/warnings"}) {
    CAPTURE(key);
    CHECK(report.contains(nlohmann::json::json_pointer(key)));
  }
  CHECK(report["samples"] == 24 * 20 * 3);
  CHECK(report["device"] == "cpu");
  CHECK_THAT(outcome.err, ContainsSubstring("note: rendering on the CPU: ") && !ContainsSubstring("\r"));
  CHECK(report["pixel_hash"] == pixel_hash(read_image(folder / "a.exr")));
  CHECK(read_file(folder / "b ü.PNG").starts_with("\x89PNG"));

  const nlohmann::json info = run(folder, {"info", "a.exr", "--json"}).json();
  CHECK(info["pixel_hash"] == report["pixel_hash"]);
  CHECK(info["spp"] == 3);
  CHECK(info["settings"]["max-bounces"] == "1024");
  CHECK(info["resumable"] == false);
}

TEST_CASE("The note about the automatic view reproduces it to the bit") {
  const ScratchFolder folder;
  folder.write("a.obj", tetrahedron);
  const Words common{"render", "a.obj", "--size", "16x9", "--spp", "2"};
  const Words moved = GENERATE(Words{}, Words{"--orbit", "-100,90"}, Words{"--zoom", "3"});
  const nlohmann::json report = run(folder, common + moved + Words{"-o", "a.png", "--json"}).json();
  const std::string note = report["notes"][0];
  std::istringstream options(note.substr(note.find("--eye")));
  CHECK(hash_of(folder, common + Words(std::istream_iterator<std::string>(options), {})) ==
        report["pixel_hash"].get<std::string>());
}

TEST_CASE("A config file gives the same picture as the options, however it was saved, and the options win") {
  const ScratchFolder folder;
  const std::string expected = hash_of(folder, render_box() + Words{"--spp", "10", "--eye", "-0.5,1,4", "--env",
                                                                    "1,0.5,0", "--max-bounces", "2", "--transparent"});
  folder.write(
      "a.toml",
      GENERATE("spp = 10\neye = [-0.5, 1, 4]\nenv = [1, 0.5, 0]\nmax-bounces = 2\ntransparent = true\nsize = \"9x9\"\n",
               "\xEF\xBB\xBF# saved on Windows\r\nspp=10\r\neye = \"-.5, 1, 4\"\r\nenv\t= '1,.5,0'\r\nmax_bounces = 2 "
               "# few\r\ntransparent = true",
               "spp = 2\n[compare]\nno-flip = true\n[render]\nspp = 10\neye = [\n -0.5,\n 1,\n 4,\n]\nenv = "
               "\"1,0.5,0\"\nmax-bounces = 2\ntransparent = true\n"));
  CHECK(hash_of(folder, render_box() + Words{"--config", "a.toml"}) == expected);
  CHECK(hash_of(folder, render_box() + Words{"--config", "a.toml", "--spp", "1", "--spp", "010"}) == expected);
  CHECK(hash_of(folder, render_box() + Words{"--config", "a.toml", "--spp", "9"}) != expected);
}

TEST_CASE("Bad usage gets status 2 and one line that names the cause, and harms no file") {
  const ScratchFolder folder;
  folder.write("old.exr", "precious");
  folder.write("unknown.toml", "sppp = 3\n");
  folder.write("wide.toml", std::string("\xFF\xFEs\0p\0p\0", 8));
  const auto [options, cause] = GENERATE(table<Words, std::string>({
      {{"--spp", "0"}, "--spp"},
      {{"--spp", "-3"}, "--spp"},
      {{"--max-bounces", ""}, "--max-bounces"},
      {{"--seed="}, "--seed"},
      {{"--spp", "many"}, "--spp"},
      {{"--spp", "3000000000"}, "--spp"},
      {{"--size", "0x4"}, "--size"},
      {{"--size", "64"}, "--size"},
      {{"--size", "60000x60000"}, "--size"},
      {{"--crop", "20,0,5,5"}, "--crop"},
      {{"--eye", "1,2"}, "--eye"},
      {{"--eye", "nan,0,0"}, "--eye"},
      {{"--eye", "1,1,1", "--target", "1,1,1"}, "--target"},
      {{"--eye", "0,0,5", "--target", "0,0,0", "--up", "0,0,1"}, "--up"},
      {{"--fov", "180"}, "--fov"},
      {{"--camera", "7"}, "--camera 7"},
      {{"--env", "-1,0,0"}, "--env"},
      {{"--env", "nowhere.hdr"}, "nowhere.hdr"},
      {{"--env", "old.exr"}, "also an input"},
      {{"--env-rotate", "10"}, "--env-rotate"},
      {{"--filter", "mitchell"}, "choose from"},
      {{"--aov", "albedo,speed"}, "speed"},
      {{"--clamp", "0"}, "--clamp"},
      {{"--exposure", "bright"}, "--exposure"},
      {{"--device", "tpu"}, "--device"},
      {{"--threads", "0"}, "--threads"},
      {{"--refill", "33"}, "--refill"},
      {{"--block", "128"}, "--block"},
      {{"--classic", "--bvh", "bvh4"}, "--classic"},
      {{"--shard", "2/2"}, "--shard"},
      {{"--shard", "0/2", "--time-limit", "1"}, "--spp"},
      {{"--time-limit", "-1"}, "--time-limit"},
      {{"--resume"}, "old.exr"},
      {{"--no-such-option"}, "--no-such-option"},
      {{"--config", "unknown.toml"}, "sppp"},
      {{"--config", "wide.toml"}, "UTF-8"},
      {{"--config", "missing.toml"}, "missing.toml"},
      {{"-o", "a.gif"}, "a.gif"},
      {{"-o", "no/such/folder/a.exr"}, "no/such/folder"},
  }));
  CHECK(run(folder, render_box() + Words{"-o", "old.exr"} + options).refused_for(cause));
  CHECK(read_file(folder / "old.exr") == "precious");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 3);
}

TEST_CASE("A config file that is ambiguous is refused") {
  const ScratchFolder folder;
  const auto [text, cause] = GENERATE(table<std::string, std::string>({{"spp = 2\nseed = 1\nspp = 3\n", "spp"},
                                                                       {"fov = [30, 40]\n", "fov"},
                                                                       {"fov = \"\"\n", "fov"},
                                                                       {"[rendr]\nspp = 2\n", "rendr"}}));
  folder.write("a.toml", text);
  CHECK(run(folder, render_box() + Words{"--config", "a.toml", "-o", "a.exr"}).refused_for(cause));
  CHECK(run(folder, render_box() + Words{"--config", "lost.toml"}).refused_for("lost.toml"));
}

TEST_CASE("An output never replaces one of the scene's textures") {
  const ScratchFolder folder;
  REQUIRE(run(folder, render_box() + Words{"--spp", "1", "-o", "a.png"}).status == 0);
  const std::string texture = read_file(folder / "a.png");
  folder.write("a.mtl", "newmtl m\nmap_Kd a.png\n");
  folder.write("a.obj", "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  CHECK(run(folder, {"render", "a.obj", "-o", "./a.png"}).refused_for("also an input"));
  CHECK((read_file(folder / "a.png") == texture));
}

TEST_CASE("A render's command line can be exported as it is") {
  const ScratchFolder folder;
  Words words =
      render_box() + Words{"--to", "mitsuba", "out", "-o", "a.exr", "--exposure", "1", "--resume", "--classic"};
  words[0] = "export";
  CHECK(run(folder, words).status == 0);
  CHECK(exists(folder / "out/scene.xml"));
}

TEST_CASE("A bad scene is refused by name, and its name cannot drive the terminal") {
  const ScratchFolder folder;
  folder.write("cut\033[2J.gltf", R"({"asset": {"vers)");
  const Outcome outcome = run(folder, {"render", "cut\033[2J.gltf", "-o", "a.exr"});
  CHECK(outcome.refused_for("cut"));
  CHECK_THAT(outcome.err, !ContainsSubstring("\033"));
  CHECK(run(folder, {"info", "missing.obj"}).refused_for("missing.obj"));
  CHECK(run(folder, {}).refused_for("--help"));
}

TEST_CASE("Warnings reach the terminal, the report and info, and --strict makes them errors") {
  const ScratchFolder folder;
  folder.write("a.obj", std::string("mtllib lost.mtl\nusemtl m\n") + tetrahedron);
  const Words render{"render", "a.obj", "--size", "4x4", "--spp", "1", "-o", "a.png"};
  const Outcome outcome = run(folder, render + Words{"--json"});
  CHECK_THAT(outcome.json()["warnings"].dump(), ContainsSubstring("lost.mtl"));
  CHECK_THAT(outcome.err, ContainsSubstring("lost.mtl"));
  CHECK_THAT(run(folder, {"info", "a.obj"}).out, ContainsSubstring("triangles: 4") && ContainsSubstring("lost.mtl"));
  CHECK(run(folder, render + Words{"--strict"}).refused_for("lost.mtl"));
}

TEST_CASE("With no GPU, --device cuda fails with status 3, and devices says why") {
  const ScratchFolder folder;
  const std::string problem = run(folder, {"devices", "--json"}).json().at("problem");
  REQUIRE(!problem.empty());
  const Outcome outcome = run(folder, render_box() + Words{"--device", "cuda", "-o", "a.exr"});
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err, ContainsSubstring(problem));
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("Tuning options are reported as given, and change no bit") {
  const ScratchFolder folder;
  const Words common = render_box() + Words{"--spp", "2", "-o", "a.exr", "--json"};
  const nlohmann::json classic = run(folder, common + Words{"--classic", "--benchmark"}).json();
  const nlohmann::json tuned =
      run(folder, common + Words{"--loop", "if-if", "--builder", "sah", "--batch", "7", "--threads", "3"}).json();
  CHECK(nlohmann::json{classic["bvh"], classic["builder"], classic["launch"]["refill"]} ==
        nlohmann::json{"bvh2", "sbvh", 1});
  CHECK(nlohmann::json{tuned["loop"], tuned["launch"]["batch"], tuned["launch"]["sms"]} ==
        nlohmann::json{"if-if", 7, 3});
  CHECK(classic["pixel_hash"] == tuned["pixel_hash"]);
}

TEST_CASE("The still life loads with no warning and is not black") {
  const ScratchFolder folder;
  const nlohmann::json report = run(folder, {"render", std::string(WARPATH_ASSETS) + "/still-life.gltf", "--size",
                                             "32x18", "--spp", "4", "-o", "a.png", "--json"})
                                    .json();
  CHECK(report["warnings"].empty());
  CHECK(report["mean_radiance"] > 0.01);
}

}  // namespace warpath::test
