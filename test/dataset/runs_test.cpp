// Finding assets, naming their folders, running again, and whatever may go wrong on the way.
#include <csignal>
#include <list>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include "host/system/files.h"
#include "test/cli/browser.h"
#include "test/dataset/workspace.h"

namespace warpath::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

std::string error_of(const Workspace& space, const std::string& asset) {
  const Json line = space.manifest().at(asset);
  REQUIRE(line["status"] == "failed");
  CHECK(line["output"].is_null());
  return line["error"];
}

std::size_t count_entries(const fs::path& folder) { return std::distance(fs::directory_iterator(folder), {}); }

void add_boxes(const Workspace& space, int count) {
  for (int i = 0; i < count; ++i) space.add(fmt::format("{:02}.obj", i), box(1 + i));
}

struct PlantedFault {
  explicit PlantedFault(const char* kind) { setenv("WARPATH_TEST_FAULT", kind, 1); }
  ~PlantedFault() { unsetenv("WARPATH_TEST_FAULT"); }
};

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
    const PlantedFault planted(fault);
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

TEST_CASE("Assets of one name get folders of their own, in one run or in two") {
  const Workspace space;
  space.add_with_material("red/model", "Kd 1 0 0");
  space.add_with_material("blue/model", "Kd 0 0 1");
  DatasetRequest request = space.request();
  request.layout = GENERATE(DatasetLayout::standard, DatasetLayout::trellis, DatasetLayout::zero123);
  if (GENERATE(true, false)) {
    request.inputs = {space / "models/red"};
    render_dataset(request);
    request.inputs = {space / "models/blue"};
  }
  render_dataset(request);
  CHECK(space.files_of("red/model.obj")["000.png"] != space.files_of("blue/model.obj")["000.png"]);
  request.inputs = {space / "models"};
  CHECK(render_dataset(request).skipped == 2);
}

TEST_CASE("Assets of one name keep one folder each when they move, are spelled anew, or meet another") {
  const Workspace space;
  space.add("x/model.obj", box(1));
  DatasetRequest request = space.request();
  request.assets_per_tar = 1;
  SECTION("a changed asset meets another") {
    render_dataset(request);
    space.add("x/model.obj", box(3));
    space.add("y/model.obj", box(2));
    CHECK(render_dataset(request).rendered == 2);
  }
  SECTION("their folder moves") {
    space.add("y/model.obj", box(2));
    render_dataset(request);
    fs::create_directory(space / "moved");
    fs::rename(space / "models", space / "moved/models");
    request.inputs = {space / "moved/./models/"};
    CHECK(render_dataset(request).skipped == 2);
  }
  SECTION("they are named one by one, or found in two inputs, and move") {
    space.add("y/model.obj", box(2));
    const fs::path leaf = GENERATE("model.obj", "");
    request.inputs = {space / "models/x" / leaf, space / "models/y" / leaf};
    render_dataset(request);
    fs::create_directory(space / "moved");
    fs::rename(space / "models", space / "moved/models");
    request.inputs = {space / "moved/models/x" / leaf, space / "moved/models/y" / leaf};
    CHECK(render_dataset(request).skipped == 2);
  }
  SECTION("an asset whose folder is named by its contents changes") {
    request.layout = DatasetLayout::trellis;
    space.add("y/model.obj", box(2));
    render_dataset(request);
    space.add("x/model.obj", box(3.5));
    CHECK(render_dataset(request).rendered == 1);
  }
  CHECK(space.manifest().size() == 2);
  CHECK(count_entries(space / "out/renders") == 2);
  CHECK(count_entries(space / "out/webdataset") == 2 + 1);  // and the index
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

TEST_CASE("Names stay text, and lead nowhere else") {
  const Workspace space;
  const std::string markup = "<img src=x onerror=document.write(6*7)>\"'&";
  for (const std::string& name : {markup + ".obj", std::string("-o x\n$(y).obj"), std::string("caf\xE9.obj"),
                                  std::string("a..\\..\\b.obj"), std::string(250, 'n') + ".obj"})
    space.add(name);
  space.add(markup + ".glb", "no model");
  space.add("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 1e-9 0\nf 1 2 3\n");
  CHECK(run(space, Workspace::command()).status == 1);
  CHECK(count_entries(space / "out/renders") == 6);
  CHECK(count_entries(space.path()) == 2);
  CHECK(run(space, Workspace::command() + Words{"--json"}).out.find("\"skipped\": 6") != std::string::npos);

  const std::string page = read_file(space / "out/contact-sheet.html");
  CHECK_THAT(page, ContainsSubstring("7 assets: 1 failed, 1 suspect") && !ContainsSubstring("<img src=x"));
  CHECK(page.find("Failed:") < page.find("Blank:"));
  CHECK(page.find("Blank:") < page.find("class=\"ok\""));
  if (const auto shown = load_in_browser(space / "out/contact-sheet.html"))
    CHECK_THAT(*shown, ContainsSubstring("&lt;img src=x onerror=document.write(6*7)&gt;"));
}

TEST_CASE("An asset reads nothing outside its input folder") {
  const Workspace space;
  space.write("outside/red.mtl", "newmtl own\nKd 1 0 0\n");
  space.add("inside/red.mtl", "newmtl own\nKd 1 0 0\n");
  space.add("deep/far.obj", "mtllib ../../outside/red.mtl\nusemtl own\n" + box());
  space.add("deep/near.obj", "mtllib ../inside/red.mtl\nusemtl own\n" + box());
  fs::create_symlink(space.write("outside/other.obj", box()), space / "models/link.obj");
  fs::create_directory_symlink(space / "outside", space / "models/more");
  CHECK_THAT(render_dataset(space.request()).notes.at(0), ContainsSubstring("1 links to folders were not followed"));
  CHECK(space.manifest()["deep/near.obj"]["warnings"].empty());
  CHECK(!space.manifest()["deep/far.obj"]["warnings"].empty());
  CHECK_THAT(error_of(space, "link.obj"), ContainsSubstring("outside/other.obj, outside its input folder"));

  DatasetRequest named = space.request("named");
  named.inputs = {space / "models/deep/near.obj", space / "models/link.obj"};
  CHECK(render_dataset(named).rendered == 2);
  CHECK(!space.manifest("named")["deep/near.obj"]["warnings"].empty());
}

TEST_CASE("A folder is searched at any depth, but not its hidden files or an earlier output") {
  const Workspace space;
  for (const char* name : {"a.OBJ", "b/c/d.obj", "._a.obj", ".git/e.obj", "__MACOSX/f.obj", "g.blend", "notes.txt"})
    space.add(name);
  fs::create_directory_symlink(space / "models", space / "models/loop");
  DatasetRequest request = space.request("models/out");
  request.save_mesh = true;
  request.inputs.push_back(space / "models/b/../a.OBJ");
  render_dataset(request);
  const DatasetResult result = render_dataset(request);
  CHECK((result.assets == 2 && result.skipped == 2));
  CHECK(result.notes.size() == 3);
}

TEST_CASE("A list of paths is read as users save it") {
  const Workspace space;
  for (const char* name : {"a.obj", "b c.obj", "#d.obj", "e/f.obj", "g/h.obj"}) space.add(name);
  space.add("list.txt",
            "\xEF\xBB\xBF"
            "a.obj\r\n\r\n# a comment\r\n  \"models/b c.obj\" \r\n#d.obj\re\\f.obj\ng\nlost.obj");
  Words command = Workspace::command();
  command[1] = "models/list.txt";
  CHECK(run(space, command).status == 1);
  CHECK(space.manifest().size() == 6);
  CHECK(count_entries(space / "out/renders") == 5);
  CHECK_THAT(error_of(space, "lost.obj"), ContainsSubstring("cannot read it"));

  DatasetRequest piped = space.request("piped");
  piped.list = fmt::format("{0}/a.obj\r\n{0}/lost.obj\r\n", std::exchange(piped.inputs, {})[0].string());
  const DatasetResult result = render_dataset(piped);
  CHECK((result.rendered == 1 && result.failed == 1));

  space.write("a.obj", box());
  CHECK(run(space, command).refused_for("another in the current folder"));
  space.add("list.txt", std::string("\xFF\xFE"
                                    "a\0",
                                    4));
  CHECK(run(space, command).refused_for("UTF-16"));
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
