// Many views in one run, lists of devices, denoising and --strict, through the program.
#include <csignal>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include <warpath/convergence.h>

#include "host/system/files.h"
#include "test/cli/program.h"

namespace warpath::test {
namespace {

using Catch::Matchers::ContainsSubstring;

// The second camera's name is the first one's index, and the third's would clear a terminal.
Words render_three_cameras(const ScratchFolder& folder) {
  folder.write("a.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1, 2, 3]}],
    "nodes": [{"mesh": 0}, {"camera": 0, "name": "front", "translation": [0, 0, 4]},
              {"camera": 1, "name": "0", "translation": [1, 0, 3]},
              {"camera": 2, "name": "x\u001b[2J\u009b", "translation": [0, 1, 5]}],
    "cameras": [{"name": "front", "type": "perspective", "perspective": {"yfov": 0.8, "znear": 0.1}},
                {"name": "0", "type": "perspective", "perspective": {"yfov": 0.9, "znear": 0.1}},
                {"name": "x\u001b[2J\u009b", "type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": "a.bin"}]})");
  const std::array<float, 9> corners{0, 0, 0, 1, 0, 0, 0, 1, 0};
  folder.write("a.bin", {reinterpret_cast<const char*>(corners.data()), sizeof corners});
  return {"render", "a.gltf", "--size", "16x12", "--spp", "4", "--json"};
}

}  // namespace

TEST_CASE("Each camera's numbered file has the bits of its own render, from one build") {
  const ScratchFolder folder;
  const Words render = render_three_cameras(folder);
  const nlohmann::json views =
      run(folder, render + Words{"--cameras", "all", "-o", "a.exr", "-o", "#_##b.png"}).json()["views"];
  REQUIRE(views.size() == 3);
  CHECK(views[2]["outputs"] == Words{"a.0002.exr", "#_02b.png"});
  CHECK(views[0]["pixel_hash"] != views[1]["pixel_hash"]);
  CHECK(views[2]["seconds"]["build"] == 0);
  CHECK(run(folder, render + Words{"--camera", "2", "-o", "b.exr"}).json()["pixel_hash"] ==
        pixel_hash(read_image(folder / "a.0002.exr")));

  const nlohmann::json listed = run(folder, render + Words{"--cameras", "2,front", "-o", "c.exr"}).json()["views"];
  CHECK(std::pair(listed[0]["view"], listed[1]["pixel_hash"]) == std::pair(views[2]["view"], views[0]["pixel_hash"]));
  CHECK(!exists(folder / "c.0001.exr"));
}

TEST_CASE("A run of many views resumes and shards each of them") {
  const ScratchFolder folder;
  const Words render = render_three_cameras(folder) + Words{"--cameras", "all"};
  REQUIRE(run(folder, render + Words{"--cameras", "front", "--resume", "-o", "a.exr"}).status == 0);
  const nlohmann::json views = run(folder, render + Words{"--resume", "-o", "a.exr"}).json()["views"];
  CHECK(views[0]["samples"] == 0);
  CHECK(views[1]["samples"] == 16 * 12 * 4);
  for (const std::string shard : {"0", "1"})
    REQUIRE(run(folder, render + Words{"--shard", shard + "/2", "-o", shard + ".exr"}).status == 0);
  CHECK(run(folder, {"merge", "0.0002.exr", "1.0002.exr", "-o", "m.exr", "--json"}).json()["pixel_hash"] ==
        views[2]["pixel_hash"]);
}

TEST_CASE("Views that were finished without their sums are kept by --resume, but cannot be taken further") {
  const ScratchFolder folder;
  const Words render = render_three_cameras(folder) + Words{"--turntable", "3", "-o", "a.exr", "-o", "a.png"};
  const nlohmann::json unbroken = run(folder, render).json()["views"];
  const std::string last = read_file(folder / "a.0002.png");
  for (const char* name : {"a.0002.exr", "a.0002.png"}) std::filesystem::remove(folder / name);
  const nlohmann::json resumed = run(folder, render + Words{"--resume"}).json()["views"];
  for (std::size_t view = 0; view < 3; ++view) {
    CHECK(resumed[view]["samples"] == (view < 2 ? 0 : 16 * 12 * 4));
    CHECK(resumed[view]["pixel_hash"] == unbroken[view]["pixel_hash"]);
  }
  CHECK((read_file(folder / "a.0002.png") == last));
  CHECK(run(folder, render + Words{"--resume", "--spp", "5"}).refused_for("a.0000.exr: it holds no exact sums"));
  CHECK(run(folder, render + Words{"--resume", "--seed", "1"}).refused_for("seed"));
}

TEST_CASE("Views that have met a noise target trace nothing when resumed") {
  const ScratchFolder folder;
  const Words render = render_box() + Words{"--turntable", "2", "--noise-target", "0.5", "-o", "a.exr", "--json"};
  REQUIRE(run(folder, render).status == 0);
  CHECK(run(folder, render + Words{"--resume"}).json()["views"][0]["samples"] == 0);
}

TEST_CASE("A signal saves the view in hand, and starts no other") {
  const ScratchFolder folder;
  Program program(folder, render_box() + Words{"--turntable", "2", "--spp", "100000000", "--checkpoint-every", "0.01",
                                               "-o", "a.exr", "--json"});
  program.wait_for(folder / "a.0000.exr");
  program.signal(SIGINT);
  const Outcome outcome = program.wait();
  CHECK(outcome.status == 128 + SIGINT);
  CHECK(nlohmann::json::parse(outcome.out)["views"][0]["pixel_hash"] == pixel_hash(read_image(folder / "a.0000.exr")));
  CHECK(!exists(folder / "a.0001.exr"));
}

TEST_CASE("The file of a view that is not asked for stands in no other's way") {
  const ScratchFolder folder;
  std::filesystem::create_directory(folder / "a.0000.exr");
  const Words render = render_three_cameras(folder) + Words{"-o", "a.exr", "--cameras"};
  CHECK(run(folder, render + Words{"all"}).refused_for("a.0000.exr"));
  CHECK(run(folder, render + Words{"2"}).status == 0);
}

TEST_CASE("An empty entry in a list does not name a camera that has no name") {
  const ScratchFolder folder;
  CHECK(run(folder, render_box() + Words{"--cameras", "0,", "-o", "a.exr"}).refused_for("no such camera"));
}

TEST_CASE("A turntable goes round its model, holds all of it in every frame, and keeps one exposure") {
  const ScratchFolder folder;
  // A blade that is four times as deep as it is wide.
  folder.write("a.obj", "v 0 0 -2\nv 1 0 2\nv 0 1 2\nv 0 0 2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  const nlohmann::json views =
      run(folder, {"render", "a.obj", "--size", "32x32", "--spp", "4", "--orbit", "0,10", "--turntable", "4",
                   "--transparent", "-o", "a.exr", "-o", "a.png", "--json"})
          .json()["views"];
  REQUIRE(views.size() == 4);
  const std::array<std::array<float, 2>, 4> rights{{{1, 0}, {0, -1}, {-1, 0}, {0, 1}}};
  for (std::size_t frame = 0; frame < 4; ++frame) {
    const Image image = read_image(folder / views[frame]["outputs"][0].get<std::string>());
    const std::array<float, 16>& matrix = image.provenance->world_to_camera;
    CHECK(std::hypot(matrix[0] - rights[frame][0], matrix[2] - rights[frame][1]) < 1e-3);
    const std::vector<float>& alpha = image.find("A")->values;
    float on_border = 0;
    for (std::size_t at = 0; at < 32; ++at)
      on_border += alpha[at] + alpha[31 * 32 + at] + alpha[32 * at] + alpha[32 * at + 31];
    CHECK(on_border == 0);
    CHECK(std::ranges::max(alpha) == 1);
    CHECK(views[frame]["exposure"] == views[0]["exposure"]);
  }
}

TEST_CASE("Views and devices that cannot be honoured are refused by name, and names stay text") {
  const ScratchFolder folder;
  const auto [options, cause] = GENERATE(table<Words, std::string>({
      {{"--cameras", "front,back"}, "--cameras back"},
      {{"--cameras", "a\xff\x9b"}, R"(a\xff\x9b)"},
      {{"--cameras", "1,0"}, "twice"},
      {{"--cameras", "all", "--turntable", "2"}, "--turntable"},
      {{"--turntable", "0"}, "--turntable"},
      {{"--turntable", "2", "--reference", "b.exr"}, "--reference"},
      {{"--device", "cuda:0,"}, "--device"},
      {{"--device", "cpu,1"}, "--device"},
      {{"--max-memory", "plenty"}, "--max-memory"},
      {{"--max-memory", "-1GB"}, "--max-memory"},
      {{"--max-memory", "8 gallons"}, "--max-memory"},
      {{"--tonemap", "aces"}, "only for a PNG"},
      {{"--env", "0,0,0", "--strict"}, "nothing lights"},
  }));
  const Outcome outcome = run(folder, render_three_cameras(folder) + Words{"-o", "a.exr"} + options);
  CHECK(outcome.refused_for(cause));
  CHECK(outcome.err.find_first_of("\x1b\x9b") == std::string::npos);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);
}

TEST_CASE("A list of devices shares the render, and a cap on memory refuses it with bytes needed and free") {
  const ScratchFolder folder;
  const Words render = render_box() + Words{"--spp", "20", "-o", "a.exr", "--json"};
  const Outcome capped = run(folder, render + Words{"--max-memory", "40KiB"});
  CHECK(capped.status == 3);
  CHECK_THAT(capped.err, ContainsSubstring("bytes are needed on the cpu, and 40960 are free"));
  CHECK(!exists(folder / "a.exr"));
  const nlohmann::json shared = run(folder, render + Words{"--device", "cpu,cpu,cpu", "--max-memory", "0.5 gb"}).json();
  CHECK(shared["samples_by_device"].size() == 3);
  CHECK(shared["pixel_hash"] == run(folder, render + Words{"--device", "all"}).json()["pixel_hash"]);
  CHECK(run(folder, render + Words{"--device", "cpu,cuda:0"}).status == 3);
}

TEST_CASE("A refusal for memory advises only what can help, and its figures lead to the exact need") {
  const ScratchFolder folder;
  Words render = render_box() + Words{"--spp", "1", "--filter", "gaussian", "-o", "a.exr", "--json"};
  const auto refusal = [&](const Words& options) {
    const Outcome outcome = run(folder, render + options);
    REQUIRE(outcome.status == 3);
    return outcome.err.substr(outcome.err.find("error: ") + 7);
  };
  CHECK_THAT(refusal({"--size", "512x512", "--max-memory", "8MB"}),
             ContainsSubstring("--size") && !ContainsSubstring("meshes") && !ContainsSubstring("--paths"));
  CHECK_THAT(refusal({"--scheduler", "wavefront", "--max-memory", "8MB"}),
             ContainsSubstring("--paths") && !ContainsSubstring("--size"));

  // In the still life, the tree's nodes outweigh the film.
  if (GENERATE(false, true)) render[1] = WARPATH_ASSETS "/still-life.gltf";
  const std::string first = refusal({"--max-memory", "1"});
  REQUIRE(first.starts_with("at least "));
  const std::string exact =
      std::to_string(std::stoull(refusal({"--max-memory", std::to_string(std::stoull(first.substr(9)))})));
  CHECK(run(folder, render + Words{"--max-memory", exact}).json()["peak_device_bytes"].dump() == exact);
}

TEST_CASE("Denoising lowers the error, leaves the raw layer alone, and is refused at once without its library") {
  const ScratchFolder folder;
  const Words render = render_box() + Words{"--size", "48x48", "--crop", "0,12,48,36", "--spp", "4"};
  const Starter without{{WARPATH_PROGRAM}, {"WARPATH_DENOISER=/no/such/library.so"}};
  CHECK(run(folder, render + Words{"--denoise", "-o", "a.exr"}, without).refused_for("--denoise"));
  REQUIRE(run(folder, render + Words{"-o", "raw.exr", "-o", "raw.png"}, without).status == 0);
  REQUIRE(run(folder, render + Words{"--denoise", "--resume", "-o", "a.exr", "-o", "a.png"}).status == 0);
  REQUIRE(run(folder, render + Words{"--spp", "128", "--seed", "1", "-o", "ref.exr"}).status == 0);
  const Image raw = read_colour(folder / "a.exr");
  const Image reference = read_colour(folder / "ref.exr");
  CHECK(pixel_hash(raw) == pixel_hash(read_colour(folder / "raw.exr")));
  CHECK(measure_convergence(read_colour(folder / "a.exr", "Denoised"), reference).relmse <
        measure_convergence(raw, reference).relmse / 3);

  REQUIRE(run(folder, render + Words{"--shard", "0/2", "-o", "bare.exr"}).status == 0);
  CHECK(run(folder, {"merge", "bare.exr", "--denoise", "-o", "merged.png"}).refused_for("--aov albedo,normal"));
  CHECK(!exists(folder / "merged.png"));

  REQUIRE(run(folder, {"tonemap", "a.exr", "--layer", "Denoised", "-o", "layer.png"}).status == 0);
  REQUIRE(run(folder, {"merge", "a.exr", "--denoise", "-o", "merged.png"}).status == 0);
  CHECK((read_file(folder / "a.png") == read_file(folder / "layer.png")));
  CHECK((read_file(folder / "a.png") == read_file(folder / "merged.png")));

  const Outcome guided = run(folder, {"denoise", "a.exr", "-o", "clean.exr", "-o", "clean.png", "--json"});
  CHECK(guided.json().at("guides") == R"(["Albedo", "N"])"_json);
  CHECK(pixel_hash(read_colour(folder / "clean.exr")) == pixel_hash(read_colour(folder / "a.exr", "Denoised")));
  CHECK((read_file(folder / "a.png") == read_file(folder / "clean.png")));
  CHECK(run(folder, {"denoise", "raw.exr", "-o", "clean.exr"}).err.find("--aov albedo,normal") != std::string::npos);
  CHECK(measure_convergence(read_colour(folder / "clean.exr"), reference).relmse <
        measure_convergence(raw, reference).relmse / 2);
  CHECK(run(folder, {"denoise", "a.exr", "-o", "a.exr"}).refused_for("also an input"));
}

}  // namespace warpath::test
