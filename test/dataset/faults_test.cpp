// Assets, devices and disks that fail.
#include <csignal>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "host/system/files.h"
#include "test/dataset/environment.h"
#include "test/dataset/workspace.h"

namespace warpath::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

}  // namespace

TEST_CASE("A file that is damaged, too large, or crashes or hangs its parser is one failed line") {
  const Workspace space;
  for (const char* name : {"a.obj", "crash.obj", "hang.obj", "z.obj"}) space.add(name);
  space.add("damaged.glb", "glTF\2 and no more");
  fs::resize_file(space.add("huge.stl"), std::uint64_t{1} << 30);
  DatasetRequest request = space.request();
  request.timeout = 3;
  request.parser_memory = 256 << 20;
  const DatasetResult result = render_dataset(request);

  CHECK((result.rendered == 2 && result.failed == 4));
  CHECK_THAT(error_of(space, "crash.obj"), ContainsSubstring("its parser"));
  CHECK_THAT(error_of(space, "hang.obj"), ContainsSubstring("not read within 3 s"));
  CHECK_THAT(error_of(space, "huge.stl"), ContainsSubstring("more than 256 MiB"));
  CHECK_THAT(error_of(space, "damaged.glb"), ContainsSubstring("damaged.glb: "));
  CHECK(count_entries(space / "out/renders") == 2);
  CHECK(count_entries(space / "out/.drafts") == 0);
}

TEST_CASE("A small file that takes too much memory to read is one failed line") {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  SKIP("There is no memory cap under a sanitizer");
#endif
  const Workspace space;
  // A TGA of 8192x8192 texels, as runs of 128.
  std::string image("\0\0\12\0\0\0\0\0\0\0\0\0\0\40\0\40\30\0", 18);
  for (int run = 0; run < 8192 * 64; ++run) image += "\xFF\1\2\3";
  space.add("large.tga", image);
  space.add_with_material("large", "map_Kd large.tga");
  space.add("small.obj");
  const Outcome outcome = run(space, Workspace::command() + Words{"--parser-memory", "128MiB"});
  CHECK(outcome.status == 1);
  CHECK_THAT(error_of(space, "large.obj"), ContainsSubstring("more than 128 MiB to read; raise --parser-memory"));
  CHECK(space.manifest()["small.obj"]["status"] == "ok");
}

TEST_CASE("An asset that faults, crashes or hangs the device fails alone, and changes no other") {
  const auto [fault, cause] = GENERATE(Catch::Generators::table<const char*, const char*>(
      {{"fault", "illegal address"}, {"crash", "the renderer"}, {"hang", "made no progress"}}));
  const Workspace space;
  add_boxes(space, 4);
  space.add_with_material("01-lamp", "Ke 1 1 1");
  render_dataset(space.request("sound"));

  DatasetRequest request = space.request();
  request.timeout = 1.5;
  {
    const ScopedVariable planted("WARPATH_TEST_FAULT", fault);
    const DatasetResult result = render_dataset(request);
    CHECK((result.rendered == 4 && result.failed == 1));
  }
  CHECK_THAT(error_of(space, "01-lamp.obj"), ContainsSubstring(cause));
  CHECK(count_entries(space / "out/renders") == 4);

  const DatasetResult again = render_dataset(request);
  CHECK((again.rendered == 1 && again.skipped == 4));
  for (const auto& line : space.manifest()) CHECK(space.files_of(line.first) == space.files_of(line.first, "sound"));
}

TEST_CASE("A device that cannot be opened is an error of the run, not of its assets") {
  const Workspace space;
  space.add("a.obj");
  const Outcome outcome = run(space, Workspace::command() + Words{"--device", "cuda:63"});
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err, ContainsSubstring("--device cuda:63"));
  CHECK(!fs::exists(space / "out/manifest.jsonl"));
  CHECK(run(space, Workspace::command() + Words{"--spp", "3"}).status == 0);
}

TEST_CASE("After a signal or a full disk, running again gives the whole data set") {
  const Workspace space;
  add_boxes(space, 12);
  const Words heavier{"--size=48x48", "--spp=16", "--save-mesh", "--json"};
  REQUIRE(run(space, Workspace::command("whole") + heavier).status == 0);

  const int signal = GENERATE(SIGKILL, SIGTERM, 0);
  // With no signal, the manifest outgrows the disk after a few assets.
  Program first(space, Workspace::command() + heavier, signal == 0 ? 4000 : 1 << 30);
  if (signal != 0) {
    first.wait_for(space / "out/manifest.jsonl");
    first.signal(signal);
  }
  CHECK(first.wait().status == (signal == SIGKILL ? -SIGKILL : signal == SIGTERM ? 128 + SIGTERM : 3));
  for (const fs::directory_entry& folder : fs::directory_iterator(space / "out/renders"))
    CHECK(count_entries(folder) == 5);

  const Json second = run(space, Workspace::command() + heavier).json();
  CHECK((second["skipped"] > 0 && second["rendered"] > 0 && second["failed"] == 0));
  REQUIRE(space.manifest().size() == 12);
  for (const auto& line : space.manifest()) CHECK(space.files_of(line.first) == space.files_of(line.first, "whole"));
  CHECK(count_entries(space / "out/.drafts") == 0);
}

TEST_CASE("A picture that the disk cannot hold ends the run, and fails no asset") {
  const Workspace space;
  space.add("a.obj");
  const Outcome outcome =
      Program(space, Workspace::command() + Words{"--format", "npy", "--size", "32x32"}, 8000).wait();
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err, ContainsSubstring("free space"));
  CHECK(!fs::exists(space / "out/renders"));
}

TEST_CASE("A tar file that the disk cannot hold ends the run with the cause, and the next run packs it") {
  const Workspace space;
  add_boxes(space, 6);
  const Words packed = Workspace::command() + Words{"--webdataset=6", "--json"};
  const Outcome outcome = Program(space, packed, 8000).wait();
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err, ContainsSubstring("File too large"));
  CHECK(count_entries(space / "out/webdataset") == 0);
  CHECK(run(space, packed).json()["skipped"] == 6);
  CHECK(fs::exists(space / "out/webdataset/000000.tar"));
}

}  // namespace warpath::test
