// What a command does to files that are already there.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/image.h>

#include "host/system/files.h"
#include "test/cli/program.h"

namespace warpath::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

Words quick_render() { return render_box() + Words{"--spp", "1"}; }

// As a.gltf and a.bin.
void write_unlit_triangle(const ScratchFolder& folder) {
  const std::array<float, 9> positions{0, 0, 0, 1, 0, 0, 0, 1, 0};
  folder.write("a.bin", std::string(reinterpret_cast<const char*>(positions.data()), sizeof positions));
  folder.write("a.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.1, 0.05, 0.02, 1]},
                   "extensions": {"KHR_materials_unlit": {}}}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "a.bin", "byteLength": 36}]})");
}

}  // namespace

TEST_CASE("A replaced output keeps its mode") {
  const ScratchFolder folder;
  const std::string name = GENERATE("a.exr", "a.png");
  const auto mode = static_cast<fs::perms>(GENERATE(0600, 0664));
  fs::permissions(folder.write(name, "old"), mode);
  REQUIRE(run(folder, quick_render() + Words{"-o", name}).status == 0);
  CHECK(fs::file_size(folder / name) > 3);
  CHECK(fs::status(folder / name).permissions() == mode);
}

TEST_CASE("An output that is a link is written where the link leads, even if nothing is there yet") {
  const ScratchFolder folder;
  fs::create_directory(folder / "store");
  fs::create_symlink("store/next.exr", folder / "a.exr");
  fs::create_symlink("last.exr", folder / "store/next.exr");
  for (int round = 0; round < 2; ++round) {
    REQUIRE(run(folder, quick_render() + Words{"-o", "a.exr"}).status == 0);
    CHECK((fs::is_symlink(folder / "a.exr") && fs::is_symlink(folder / "store/next.exr")));
    CHECK(read_image(folder / "store/last.exr").width == 24);
  }
  fs::create_symlink("loop.exr", folder / "loop.exr");
  CHECK(run(folder, quick_render() + Words{"-o", "loop.exr"}).refused_for("symbolic links"));
  fs::create_symlink("absent/a.exr", folder / "astray.exr");
  CHECK(run(folder, quick_render() + Words{"-o", "astray.exr"}).refused_for("astray.exr"));
}

TEST_CASE("If one output cannot be written, none is") {
  const ScratchFolder folder;
  REQUIRE(run(folder, quick_render() + Words{"-o", "a.exr"}).status == 0);
  const Words command = GENERATE(Words{"tonemap", "a.exr", "-o", "a.png", "-o", "absent/a.png"},
                                 Words{"compare", "a.exr", "a.exr", "--heatmap", "a.png", "--html", "absent/a.html"});
  CHECK(run(folder, command).refused_for("cannot write it"));
  CHECK_FALSE(fs::exists(folder / "a.png"));
}

TEST_CASE("No command writes over its input through a link") {
  const ScratchFolder folder;
  const std::string scene = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
  folder.write("a.obj", scene);
  for (const char* name : {"scene.png", "scene.csv", "scene.pbrt"}) fs::create_symlink("a.obj", folder / name);
  CHECK(run(folder, {"render", "a.obj", "-o", "scene.png"}).refused_for("also an input"));
  CHECK(run(folder, {"sweep", "a.obj", "-o", "scene.csv"}).refused_for("also an input"));
  CHECK(run(folder, {"export", "a.obj", "--to", "pbrt", "."}).refused_for("also an input"));
  CHECK(read_file(folder / "a.obj") == scene);

  REQUIRE(run(folder, quick_render() + Words{"-o", "a.exr", "--resume"}).status == 0);
  const std::string image = read_file(folder / "a.exr");
  fs::create_symlink("a.exr", folder / "image.png");
  CHECK(run(folder, {"tonemap", "a.exr", "-o", "image.png"}).refused_for("also an input"));
  CHECK(run(folder, {"merge", "a.exr", "-o", "image.png"}).refused_for("also an input"));
  CHECK(run(folder, {"compare", "a.exr", "a.exr", "--heatmap", "image.png"}).refused_for("also an input"));
  CHECK((read_file(folder / "a.exr") == image));
}

TEST_CASE("No command writes over a buffer or a material library of its scene") {
  const ScratchFolder folder;
  folder.write("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl paint\nf 1 2 3\n");
  folder.write("a.mtl", "newmtl paint\n");
  write_unlit_triangle(folder);
  const auto [model, side_file] = GENERATE(std::pair("a.obj", "a.mtl"), std::pair("a.gltf", "a.bin"));
  const std::string before = read_file(folder / side_file);
  for (const char* name : {"x.exr", "x.csv", "scene.pbrt", "y.convergence.csv"})
    fs::create_symlink(side_file, folder / name);
  CHECK(run(folder, {"render", model, "-o", "x.exr"}).refused_for("also an input"));
  CHECK(run(folder, {"render", model, "-o", "y.exr", "--reference", "z.exr"}).refused_for("also an input"));
  CHECK(run(folder, {"sweep", model, "-o", "x.csv"}).refused_for("also an input"));
  CHECK(run(folder, {"export", model, "--to", "pbrt", "."}).refused_for("also an input"));
  CHECK((read_file(folder / side_file) == before));
}

TEST_CASE("An unlit model's PNG is the same from render, tonemap and merge") {
  const ScratchFolder folder;
  write_unlit_triangle(folder);
  const Words render{"render", "a.gltf", "--size", "8x8", "--spp", "2", "--orbit", "0,0"};
  REQUIRE(run(folder, render + Words{"-o", "direct.png"}).status == 0);
  REQUIRE(run(folder, render + Words{"-o", "0.exr", "--shard", "0/2"}).status == 0);
  REQUIRE(run(folder, render + Words{"-o", "1.exr", "--shard", "1/2"}).status == 0);
  const auto noted = ContainsSubstring("the model is unlit");
  CHECK_THAT(run(folder, {"merge", "0.exr", "1.exr", "-o", "a.exr"}).err, !noted);
  for (const Words& command : {Words{"tonemap", "a.exr"}, Words{"merge", "0.exr", "1.exr"}}) {
    CHECK_THAT(run(folder, command + Words{"-o", "a.png"}).err, noted);
    CHECK((read_file(folder / "a.png") == read_file(folder / "direct.png")));
    CHECK_THAT(run(folder, command + Words{"-o", "a.png", "--exposure", "auto"}).err, !noted);
    CHECK((read_file(folder / "a.png") != read_file(folder / "direct.png")));
  }

  // A shard of an earlier version has no such record.
  Image earlier = read_image(folder / "0.exr");
  earlier.provenance.value().is_unlit = false;
  write_exr(earlier, folder / "0.exr");
  CHECK_THAT(run(folder, {"merge", "0.exr", "1.exr", "-o", "a.png"}).err, noted);
}

TEST_CASE("A render that would overwrite a checkpoint warns first, and --strict stops it") {
  const ScratchFolder folder;
  const auto overwrites = ContainsSubstring("which this render will overwrite; --resume");
  const Words checkpointed = quick_render() + Words{"-o", "a.exr", "--checkpoint-every", "100"};
  CHECK_THAT(run(folder, checkpointed).err, !overwrites);
  const std::string before = read_file(folder / "a.exr");
  CHECK(run(folder, checkpointed + Words{"--strict", "--seed", "1"}).refused_for("holds a checkpoint"));
  CHECK((read_file(folder / "a.exr") == before));
  CHECK_THAT(run(folder, checkpointed).err, overwrites);
  CHECK_THAT(run(folder, checkpointed + Words{"--resume"}).err, !overwrites);

  // A plain render replaces a finished one silently, but not one that was stopped.
  const Words plain = quick_render() + Words{"-o", "a.exr"};
  CHECK_THAT(run(folder, plain).err, !overwrites);
  REQUIRE(run(folder, render_box() + Words{"--spp", "100000000", "--time-limit", "0.01", "-o", "a.exr"}).status == 0);
  CHECK_THAT(run(folder, plain).err, overwrites);
}

TEST_CASE("A stopped shard, or a stopped render with no end, is not started again without a warning") {
  const ScratchFolder folder;
  const Words render = render_box() + Words{"-o", "a.exr"} +
                       GENERATE(Words{"--noise-target", "1e-9"}, Words{"--spp", "100000000", "--shard", "1/2"});
  REQUIRE(run(folder, render + Words{"--time-limit", "0.01"}).status == 0);
  CHECK(run(folder, render + Words{"--strict"}).refused_for("a.exr holds a checkpoint"));

  const Words shard = render_box() + Words{"-o", "a.exr", "--spp", "2", "--shard", "1/2", "--strict"};
  for (int again = 0; again < 2; ++again) CHECK(run(folder, shard).status == 0);
}

TEST_CASE("A later view's checkpoint is warned of before the first view is rendered") {
  const ScratchFolder folder;
  const Words render = quick_render() + Words{"-o", "a#.exr", "--turntable", "3", "--checkpoint-every", "100"};
  REQUIRE(run(folder, render).status == 0);
  fs::remove(folder / "a0.exr");
  const Outcome outcome = run(folder, render + Words{"--strict"});
  CHECK((outcome.refused_for("a1.exr holds a checkpoint") && outcome.refused_for("1 more")));
  CHECK_FALSE(fs::exists(folder / "a0.exr"));
}

}  // namespace warpath::test
