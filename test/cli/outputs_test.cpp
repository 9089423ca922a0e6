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

}  // namespace warpath::test
