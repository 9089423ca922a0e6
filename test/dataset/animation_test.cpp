// Frames, flow and boxes in a data set.
#include <cstring>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "host/system/files.h"
#include "test/cli/sliding_triangle.h"
#include "test/dataset/workspace.h"

namespace warpath::test {

using Catch::Approx;

TEST_CASE("Each view is rendered in each frame, with its flow and its boxes") {
  const Workspace folder;
  folder.add("still.obj");
  write_sliding_triangle(folder, "models/sail");
  const Words command{"dataset", "models", "--views",   "2",    "--pattern", "ring", "--size",  "64x48",
                      "--spp",   "1",      "--gbuffer", "flow", "--fps",     "2",    "--boxes", "--json"};
  run(folder, command + Words{"-o", "out", "--frames", "all"}).json();
  CHECK(folder.transforms_of("still.obj")["frames"].size() == 2);
  const Json transforms = folder.transforms_of("sail.gltf");
  REQUIRE(transforms["frames"].size() == 6);
  CHECK(transforms["scale"] == 0.25);
  const Json& third = transforms["frames"][2];
  CHECK((third["frame"] == 1 && third["view"] == 0 && third["time"] == 0.5));

  const Files files = folder.files_of("sail.gltf");
  const Json first = Json::parse(files.at("000.boxes.json"))[0];
  const Json next = Json::parse(files.at(third["boxes_file_path"]))[0];
  CHECK((first["name"] == "sail" && first["instance"] == 1));
  CHECK(first["box_3d"]["center"] == Json{-0.375, 0, 0});
  CHECK(next["box_3d"]["center"] == Json{0, 0, 0});
  CHECK(next["box_3d"]["size"] == Json{0.25, 0.25, 0});

  // The first view looks along -Z, so the flow is the same at every pixel of the triangle.
  const double pixels_per_unit = transforms["fl_x"].get<double>() / third["transform_matrix"][2][3].get<double>();
  const std::array<std::size_t, 4> box = next["box_2d"];
  CHECK(static_cast<double>(box[0]) == Approx(32 - pixels_per_unit / 8).margin(0.5));
  CHECK(static_cast<double>(box[3]) == Approx(24 + pixels_per_unit / 8).margin(0.5));
  std::array<float, 2> flow{};
  std::memcpy(flow.data(), &files.at("002.flow.npy").at(128 + 8 * ((box[3] - 1) * 64 + box[0])), sizeof flow);
  CHECK(flow[0] == Approx(0.375 * pixels_per_unit).margin(0.01));
  CHECK(flow[1] == Approx(0).margin(0.01));

  run(folder, command + Words{"-o", "out", "--frames", "all", "--webdataset", "2"}).json();
  const Json sample =
      run(folder, {"-xOf", "out/webdataset/000000.tar", "sail/002.json"}, {.command = {"/bin/tar"}}).json();
  CHECK((sample["frame"] == 1 && sample["view"] == 0));

  run(folder, command + Words{"-o", "one", "--time", "0.5"}).json();
  CHECK(folder.files_of("sail.gltf", "one").at("001.png") == files.at("003.png"));
  CHECK(run(folder, command + Words{"-o", "out", "--frames", "0:1"}).refused_for("frames"));
}

}  // namespace warpath::test
