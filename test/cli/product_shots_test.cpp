// The options of docs/product-shots.md.
#include <catch2/catch_test_macros.hpp>

#include <warpath/bitmap.h>
#include <warpath/image.h>
#include <warpath/picture.h>

#include "host/system/files.h"
#include "test/cli/program.h"

namespace warpath::test {
namespace {

// A tetrahedron from above, so that the corners of the picture show the floor.
Words product_on(const ScratchFolder& folder, const std::string& command = "render") {
  folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nv 0 1 0\nf 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n");
  return {command, "a.obj", "--size", "16x16", "--spp", "4", "--orbit", "45,60", "--zoom", "0.3"};
}

}  // namespace

TEST_CASE("A backdrop gives one picture from render, merge and tonemap") {
  const ScratchFolder folder;
  const Words shot = product_on(folder) + Words{"--shadow-catcher", "--transparent-glass"};
  const Words look{"--backdrop", "1,0.2,0", "--tonemap", "agx", "--white-balance", "5000"};
  REQUIRE(run(folder, shot + look + Words{"-o", "a.png", "-o", "a.exr", "-o", "a.jpg"}).status == 0);
  CHECK(read_file(folder / "a.jpg").starts_with("\xFF\xD8"));
  CHECK(read_image(folder / "a.exr").find("A")->values[0] < 0.1F);
  CHECK(std::get<std::vector<std::uint8_t>>(load_bitmap(folder / "a.png").texels)[0] > 240);

  REQUIRE(run(folder, shot + Words{"--shard", "0/2", "-o", "0.exr"}).status == 0);
  REQUIRE(run(folder, shot + Words{"--shard", "1/2", "-o", "1.exr"}).status == 0);
  REQUIRE(run(folder, Words{"merge", "0.exr", "1.exr", "-o", "b.png"} + look).status == 0);
  REQUIRE(run(folder, Words{"tonemap", "a.exr", "-o", "c.png"} + look).status == 0);
  CHECK((read_file(folder / "b.png") == read_file(folder / "a.png")));
  CHECK((read_file(folder / "c.png") == read_file(folder / "a.png")));
  CHECK(run(folder, shot + Words{"--backdrop", "a.png", "-o", "a.png"}).refused_for("also an input"));
}

TEST_CASE("A picture too wide for a JPEG is refused before it is rendered") {
  const ScratchFolder folder;
  folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  const Words wide{"render", "a.obj", "--size", "65501x1", "--spp", "1", "-o", "a.exr", "-o", "a.jpg"};
  CHECK(run(folder, wide).refused_for("65500 pixels a side"));
  CHECK(!std::filesystem::exists(folder / "a.exr"));
  CHECK(run(folder, wide + Words{"--crop", "1,0,65500,1"}).status == 0);
  CHECK(run(folder, {"tonemap", "a.exr", "--crop", "1,0,32751,1", "--zoom", "2", "-o", "b.jpg"})
            .refused_for("65502x2 is past"));
}

TEST_CASE("A photograph as a backdrop is turned as its Exif data say") {
  using namespace std::string_literals;
  const ScratchFolder folder;
  // Of 16x8 pixels. Its quarters have the greys 0 and 80 above, and 160 and 240 below.
  Picture photograph{16, 8};
  for (int at = 0; at < 16 * 8 * 3; ++at) photograph.texels.push_back(80 * (at / 24 % 2) + 160 * (at / 192));
  write_picture(photograph, folder / "plain.jpg");
  const std::string jpeg = read_file(folder / "plain.jpg");
  REQUIRE(run(folder, product_on(folder) + Words{"--transparent", "-o", "a.exr"}).status == 0);

  // For each orientation, the quarters that show at the top left and the top right.
  const std::array<std::array<int, 2>, 8> quarters{{{0, 1}, {1, 0}, {3, 2}, {2, 3}, {0, 2}, {2, 0}, {3, 1}, {1, 3}}};
  for (char orientation = 1; orientation <= 8; ++orientation) {
    const std::string tiff = orientation % 2 == 0 ? "MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0"s + orientation + "\0\0"s
                                                  : "II*\0\10\0\0\0\1\0\22\1\3\0\1\0\0\0"s + orientation + "\0\0\0"s;
    folder.write("turned.jpg", "\377\330\377\341\0\42Exif\0\0"s + tiff + "\0\0\0\0"s + jpeg.substr(2));
    REQUIRE(run(folder, {"tonemap", "a.exr", "--backdrop", "turned.jpg", "-o", "a.png"}).status == 0);
    const auto texels = std::get<std::vector<std::uint8_t>>(load_bitmap(folder / "a.png").texels);
    CHECK(std::array{(texels[0] + 40) / 80, (texels[60] + 40) / 80} == quarters.at(orientation - 1));
  }
  CHECK(run(folder, {"tonemap", "a.exr", "--backdrop", "white", "-o", "a.png"}).refused_for("R,G,B from 0 to 1"));
}

TEST_CASE("compare takes a white balance only for a figure") {
  const ScratchFolder folder;
  CHECK(run(folder, {"compare", "a.exr", "b.exr", "--white-balance", "5000"}).refused_for("is for a figure"));
}

TEST_CASE("The ground has the colour that it is given") {
  const ScratchFolder folder;
  const Words shot = product_on(folder) + Words{"--ground-color", "0.25,0.5,1", "--aov", "albedo", "-o", "a.exr"};
  REQUIRE(run(folder, shot).status == 0);
  CHECK(read_image(folder / "a.exr").find("Albedo.R")->values[0] == 0.25F);
  CHECK(run(folder, shot + Words{"--ground-roughness", "2"}).refused_for("--ground-roughness 2"));
}

TEST_CASE("An export warns that it leaves out the shadow catcher and transparent glass") {
  const ScratchFolder folder;
  const Outcome outcome = run(folder, product_on(folder, "export") +
                                          Words{"--shadow-catcher", "--transparent-glass", "--to", "mitsuba", "out"});
  REQUIRE(outcome.status == 0);
  CHECK(outcome.err.find("--shadow-catcher is left out") != std::string::npos);
  CHECK(outcome.err.find("--transparent-glass is left out") != std::string::npos);
}

TEST_CASE("A half-float EXR says that it cannot be resumed or merged") {
  const ScratchFolder folder;
  const Words shot = product_on(folder) + Words{"-o", "a.exr"};
  REQUIRE(run(folder, shot + Words{"--half", "--shadow-catcher"}).status == 0);
  CHECK(read_image(folder / "a.exr").channels.size() == 4);
  CHECK(run(folder, shot + Words{"--resume"}).refused_for("--half"));
  CHECK(run(folder, shot + Words{"--half", "--shard", "0/2"}).refused_for("--half"));
  CHECK(run(folder, {"merge", "a.exr", "-o", "b.exr"}).refused_for("--half"));
  CHECK(run(folder, product_on(folder) + Words{"--half", "-o", "a.png"}).refused_for("only for an EXR"));
}

}  // namespace warpath::test
