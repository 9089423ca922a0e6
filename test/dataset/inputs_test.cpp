// Finding assets, and naming their folders.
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

}  // namespace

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

}  // namespace warpath::test
