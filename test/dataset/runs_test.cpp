// Running again, in shards, and with other settings.
#include <list>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "host/system/files.h"
#include "test/dataset/workspace.h"

namespace warpath::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

}  // namespace

TEST_CASE("Running again does only what is missing or has changed") {
  const Workspace space;
  add_boxes(space, 3);
  render_dataset(space.request());
  const Files before = space.files_of("01.obj");
  std::uint64_t rendered = 0;
  SECTION("nothing") {}
  SECTION("a lost manifest") { fs::remove(space / "out/manifest.jsonl"); }
  SECTION("a manifest cut short") { fs::resize_file(space / "out/manifest.jsonl", 900); }
  SECTION("a model saved again") { space.add("01.obj", box(2)); }
  SECTION("a removed folder") {
    fs::remove_all(space.folder_of("01.obj"));
    rendered = 1;
  }
  SECTION("a changed model") {
    space.add("02.obj", box(7.5));
    rendered = 1;
  }
  DatasetRequest request = space.request();
  SECTION("moved models") {
    fs::create_directory(space / "moved");
    fs::rename(space / "models", request.inputs[0] = space / "moved/models");
  }
  const DatasetResult result = render_dataset(request);
  CHECK((result.rendered == rendered && result.skipped == 3 - rendered));
  CHECK(space.manifest().size() == 3);
  CHECK(count_entries(space / "out/renders") == 3);
  CHECK(space.files_of("01.obj") == before);
}

TEST_CASE("Listed models may arrive late, and be deleted once they are rendered") {
  const Workspace space;
  add_boxes(space, 2);
  fs::create_directories(space / "linked");
  fs::create_directory_symlink(space / "models", space / "linked/models");
  DatasetRequest request = space.request();
  request.inputs = {space.write("list.txt", "models/00.obj\nlinked/models/01.obj\nlinked/models/02.obj\n")};
  CHECK(render_dataset(request).failed == 1);

  for (const char* name : {"models/00.obj", "models/01.obj"}) fs::remove(space / name);
  space.add("02.obj", box(3));
  const DatasetResult result = render_dataset(request);
  CHECK((result.skipped == 2 && result.rendered == 1 && result.failed == 0));
  CHECK(space.manifest().size() == 3);
  for (const auto& line : space.manifest()) CHECK(line.second.at("status") == "ok");
}

TEST_CASE("An asset is rendered again if another has taken its folder") {
  const Workspace space;
  space.add("x/model.obj", box(1));
  space.add("y/model.obj", box(3));
  DatasetRequest request = space.request();
  request.inputs = {space / "models/x"};
  render_dataset(request);
  const Files before = space.files_of("x/model.obj");
  fs::remove_all(space.folder_of("x/model.obj"));
  request.inputs = {space / "models/y"};
  render_dataset(request);

  CHECK(render_dataset(space.request()).rendered == 1);
  CHECK(space.files_of("x/model.obj") == before);
  CHECK(space.files_of("y/model.obj") != before);
}

TEST_CASE("Other settings are refused by name, and change nothing") {
  const Workspace space;
  space.add("a.obj");
  REQUIRE(run(space, Workspace::command()).status == 0);
  const std::string manifest = read_file(space / "out/manifest.jsonl");
  CHECK(run(space, Workspace::command() + Words{"--spp", "3"}).refused_for("spp is 2 there and 3 here"));
  for (const std::string option :
       {"--seed=1", "--env=1,1,1", "--clay", "--gbuffer=depth", "--fov=30:50", "--format=exr", "--background=white",
        "--max-texture-size=64", "--tonemap=aces", "--up-axis=z"}) {
    CAPTURE(option);
    CHECK(
        run(space, Workspace::command() + Words{option}).refused_for(option.substr(2, option.find('=') - 2) + " is "));
  }
  CHECK(read_file(space / "out/manifest.jsonl") == manifest);
  CHECK(run(space, Workspace::command() + Words{"--timeout=9", "--threads=1", "--json"}).json()["skipped"] == 1);

  fs::remove(space / "out/dataset.json");
  CHECK(run(space, Workspace::command()).refused_for("dataset.json"));
}

TEST_CASE("Shards, devices, order and names change no pixel, and the seed does") {
  const Workspace space;
  add_boxes(space, 5);
  space.add("copy/other.obj", box(1));
  const Words random{"--pattern=random", "--radius=2:3", "--fov=30:50", "--random-env-rotate"};
  REQUIRE(run(space, Workspace::command() + random).status == 0);
  REQUIRE(run(space, Workspace::command("two") + random + Words{"--device=cpu,cpu", "--parsers=3"}).status == 0);
  REQUIRE(run(space, Workspace::command("seed") + random + Words{"--seed=1"}).status == 0);
  std::list<Program> shards;
  for (const char* shard : {"2/3", "0/3", "1/3"})
    shards.emplace_back(space, Workspace::command("shards") + random + Words{"--shard", shard, "--json"});
  for (Program& shard : shards) CHECK(shard.wait().json()["rendered"] == 2);

  for (const auto& [asset, line] : space.manifest()) {
    CHECK(space.files_of(asset) == space.files_of(asset, "two"));
    CHECK(space.files_of(asset) == space.files_of(asset, "shards"));
    CHECK(space.files_of(asset)["000.png"] != space.files_of(asset, "seed")["000.png"]);
  }
  CHECK(space.files_of("00.obj") == space.files_of("copy/other.obj"));
  CHECK(space.transforms_of("00.obj")["frames"] != space.transforms_of("01.obj")["frames"]);
}

TEST_CASE("Of the runs that share a folder, the last to end makes the contact sheet") {
  const Workspace space;
  add_boxes(space, 2);
  DatasetRequest first = space.request();
  first.shards = 2;
  DatasetRequest second = first;
  second.shard = 1;
  render_dataset(first,
                 {.on_asset = [&](const AssetResult&) { CHECK(!fs::exists(render_dataset(second).contact_sheet)); }});
  CHECK_THAT(read_file(space / "out/contact-sheet.html"), ContainsSubstring("2 assets: 0 failed"));
}

TEST_CASE("Wrong options are refused before anything is written") {
  const Workspace space;
  space.add("a.obj");
  fs::create_directory(space / "empty");
  const std::pair<Words, const char*> cases[] = {{{"--views=0"}, "--views"},
                                                 {{"--fov=50:30"}, "lower value first"},
                                                 {{"--radius=1,5"}, "--radius"},
                                                 {{"--elevation=0:91"}, "--elevation"},
                                                 {{"--shard=2/2"}, "--shard"},
                                                 {{"--format=png,png16"}, "same file name"},
                                                 {{"--format=jpeg", "--size=65536x1"}, "JPEG's limit"},
                                                 {{"--background=255,255,255"}, "--background"},
                                                 {{"--exposure=auto"}, "--exposure"},
                                                 {{"--crop=9,9,9,9"}, "--crop"},
                                                 {{"--env=empty"}, "no sky map"},
                                                 {{"--env=lost.exr"}, "lost.exr"},
                                                 {{"--poses=lost.json"}, "--poses"},
                                                 {{"--timeout=0"}, "--timeout"},
                                                 {{"lost"}, "no such file"}};
  for (const auto& [words, cause] : cases) {
    CAPTURE(words);
    CHECK(run(space, Workspace::command() + words).refused_for(cause));
    CHECK(!fs::exists(space / "out"));
  }
  CHECK(run(space, {"dataset", "empty", "-o", "out"}).refused_for("no model was found"));
  space.write("out/manifest.jsonl", "another program's");
  CHECK(run(space, Workspace::command()).refused_for("would be replaced"));
}

}  // namespace warpath::test
