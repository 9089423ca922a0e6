// --poses, --normalize, --gbuffer, and the cameras and bounds in reports, through the program.
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>

#include <warpath/image.h>

#include "test/cli/program.h"

namespace warpath::test {
namespace {

using Catch::Approx;
using Json = nlohmann::json;

// Two triangles side by side at z = 2, from x = 0 to 8. The left one has the file's last material.
Words render_triangles(const ScratchFolder& folder) {
  folder.write("a.gltf", R"({"asset": {"version": "2.0"},
    "nodes": [{"mesh": 0, "translation": [0, 0, 2]}, {"mesh": 1, "translation": [4, 0, 2]}],
    "materials": [{"name": "right"}, {"name": "unused"}, {"name": "left"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 2}]},
               {"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": "a.bin"}]})");
  const std::array<float, 9> corners{0, 0, 0, 4, 0, 0, 0, 4, 0};
  folder.write("a.bin", {reinterpret_cast<const char*>(corners.data()), sizeof corners});
  return {"render", "a.gltf", "--spp", "4", "--json"};
}

// Looks along -Z, and the centre of the pixel 5,4 lies on its axis.
Json frame_at(double x, double y, double z) {
  return {{"file_path", "photo.png"}, {"transform_matrix", {{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, z}, {0, 0, 0, 1}}}};
}

Words poses(const ScratchFolder& folder, const std::vector<Json>& frames) {
  const Json file{{"fl_x", 10}, {"fl_y", 12}, {"cx", 5.5},  {"cy", 4.5},
                  {"w", 12},    {"h", 8},     {"k1", 0.05}, {"frames", frames}};
  folder.write("transforms.json", file.dump());
  return {"--poses", "transforms.json"};
}

constexpr std::size_t on_axis = 4 * 12 + 5;

}  // namespace

TEST_CASE("View i of --poses has the bits of that view alone with the seed + i, and reports its camera") {
  const ScratchFolder folder;
  const Words render = render_triangles(folder) + Words{"-o", "a.exr"};
  Json other_size = frame_at(1, 1, 7);
  other_size["w"] = 9;
  const Json views =
      run(folder, render + poses(folder, {frame_at(1, 1, 5), frame_at(5, 1, 6), other_size}) + Words{"--seed", "7"})
          .json()["views"];
  REQUIRE(views.size() == 3);
  CHECK((views[1]["seed"] == 8 && views[1]["views_in_batch"] == 2 && views[2]["width"] == 9));
  const Json& camera = views[1]["camera"];
  CHECK(Json{camera["fx"], camera["fy"], camera["cx"], camera["cy"], camera["distortion"][0]} ==
        Json{10, 12, 5.5, 4.5, 0.05});
  CHECK(camera["name"] == "photo.png");
  CHECK(camera["transform_matrix"] == frame_at(5, 1, 6)["transform_matrix"]);
  CHECK(camera["world_to_camera"] == Json{{1, 0, 0, -5}, {0, -1, 0, 1}, {0, 0, -1, 6}, {0, 0, 0, 1}});

  const Words alone = render + poses(folder, {frame_at(5, 1, 6)});
  CHECK(run(folder, alone + Words{"--seed", "8"}).json()["views"][0]["pixel_hash"] == views[1]["pixel_hash"]);
  CHECK(run(folder, alone + Words{"--size", "24x16"}).json()["views"][0]["camera"]["cx"] == 11);
  CHECK(run(folder, alone + Words{"--fov", "30"}).refused_for("--fov and --poses"));
  CHECK(run(folder, alone + Words{"--turntable", "3"}).refused_for("--turntable and --poses"));
  REQUIRE(run(folder, alone + Words{"--time-limit", "9"}).status == 0);
  Json zoomed = frame_at(5, 1, 6);
  zoomed["fl_x"] = 11;
  CHECK(run(folder, render + poses(folder, {zoomed}) + Words{"--resume"}).refused_for("intrinsics"));
}

TEST_CASE("A view by hand reports its intrinsics for the whole frame") {
  const ScratchFolder folder;
  const Words view{"--eye",  "0,0,9", "--target", "0,0,0",   "--fov", "90",
                   "--size", "12x8",  "--crop",   "1,1,2,2", "-o",    "a.png"};
  const Json camera = run(folder, render_triangles(folder) + view).json()["camera"];
  CHECK(camera["fx"].get<double>() == Approx(4));
  CHECK((camera["cx"] == 6 && camera["projection"] == "perspective"));
  CHECK(camera["transform_matrix"] == frame_at(0, 0, 9)["transform_matrix"]);
}

TEST_CASE("The G-buffer's channels hold depths and the file's ids, which merging keeps") {
  const ScratchFolder folder;
  const Words render = render_triangles(folder) + poses(folder, {frame_at(1, 1, 5), frame_at(5, 1, 6)}) +
                       Words{"--gbuffer", "depth,material", "--gbuffer", "instance"};
  REQUIRE(run(folder, render + Words{"--shard", "0/2", "-o", "a.exr"}).status == 0);
  REQUIRE(run(folder, render + Words{"--shard", "1/2", "-o", "b.exr"}).status == 0);
  REQUIRE(run(folder, {"merge", "a.0001.exr", "b.0001.exr", "-o", "c.exr"}).status == 0);
  const Image left = read_image(folder / "a.0000.exr");
  const Image right = read_image(folder / "c.exr");
  CHECK(left.find("GBuffer.depth")->values[on_axis] == Approx(3));
  CHECK(right.find("GBuffer.depth")->values[on_axis] == Approx(4));
  CHECK(left.find("GBuffer.material")->ids.at(on_axis) == 3);
  CHECK(right.find("GBuffer.material")->ids.at(on_axis) == 1);
  CHECK(right.find("GBuffer.instance")->values[on_axis] == 2);
  CHECK(run(folder, render + Words{"-o", "a.png"}).refused_for("--gbuffer needs an EXR"));
  CHECK(run(folder, render + Words{"--gbuffer", "colour", "-o", "a.exr"}).refused_for("camera_normal"));
}

TEST_CASE("info gives the bounds, and --normalize moves them before poses count") {
  const ScratchFolder folder;
  const Words render = render_triangles(folder) + poses(folder, {frame_at(0.1, -0.2, 3)});
  const Json info = run(folder, {"info", "a.gltf", "--json"}).json();
  CHECK(info["bounds"] == Json{{"low", {0, 0, 2}}, {"high", {8, 4, 2}}});
  CHECK(info["material_ids"] == Json{3, 1});
  REQUIRE(run(folder, render + Words{"--normalize", "--gbuffer", "depth,instance", "-o", "a.exr"}).status == 0);
  const Image image = read_image(folder / "a.0000.exr");
  CHECK(image.find("GBuffer.depth")->values[on_axis] == Approx(3));
  CHECK(image.find("GBuffer.instance")->ids.at(on_axis) == 2);
}

}  // namespace warpath::test
