// Reading transforms.json and COLMAP's text models.
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/cameras.h>

#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using Numbers = std::array<double, 6>;

Numbers numbers_of(const Camera& camera) {
  const Intrinsics& own = *camera.intrinsics;
  return {1.0 * own.width, 1.0 * own.height, own.fx, own.fy, own.cx, own.cy};
}

const std::string identity = R"("transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])";

std::vector<Camera> from_json(const std::string& top, const std::string& frame = identity) {
  const ScratchFolder folder;
  return load_poses(folder.write("a.json", "{" + top + R"(, "frames": [{)" + frame + "}]}"));
}

std::vector<Camera> from_colmap(const std::string& cameras, const std::string& images = "1 1 0 0 0 0 0 0 1 a.png\n\n") {
  const ScratchFolder folder;
  folder.write("sparse/0/cameras.txt", cameras);
  folder.write("sparse/0/images.txt", images);
  return load_poses(folder.path());
}

}  // namespace

TEST_CASE("A frame of transforms.json has its own values, and else the file's") {
  const ScratchFolder folder;
  folder.write("transforms.json",
               "\xEF\xBB\xBF"
               R"({"fl_x": 50, "fl_y": 60, "cx": 30.5, "cy": 20, "w": 64.0, "h": 48,
    "camera_angle_x": 1, "k1": 0.1, "p2": 0.01, "k4": 0, "camera_model": "OPENCV", "frames": [
    {"file_path": "b.png", "transform_matrix": [[0, 0, 1, 4], [0, 1, 0, 5], [-1, 0, 0, 6]]},
    {"w": 32, "fl_x": 25, "distortion_params": [1, 2, 3, 0, 5, 6], )" +
                   identity + "}]}");
  const std::vector<Camera> cameras = load_poses(folder.path());
  REQUIRE(cameras.size() == 2);
  CHECK(cameras[0].name == "b.png");
  CHECK(std::array{cameras[0].eye, cameras[0].forward, cameras[0].up} ==
        std::array<Double3, 3>{{{4, 5, 6}, {-1, 0, 0}, {0, 1, 0}}});
  CHECK(numbers_of(cameras[0]) == Numbers{64, 48, 50, 60, 30.5, 20});
  CHECK(cameras[0].intrinsics->distortion == Distortion{0.1, 0, 0, 0.01});
  CHECK(numbers_of(cameras[1]) == Numbers{32, 48, 25, 60, 30.5, 20});
  CHECK(cameras[1].intrinsics->distortion == Distortion{1, 2, 5, 6, 3});
}

TEST_CASE("A transforms.json with only an angle takes its size from the caller or from its first image") {
  const ScratchFolder folder;
  const auto file = folder.write(
      "a.json", R"({"camera_angle_x": 1.5707963267948966, "frames": [{"file_path": "./t/r_0", )" + identity + "}]}");
  CHECK_THROWS_WITH(load_poses(file), ContainsSubstring("`Settings::width/height`"));
  folder.write("t/r_0.png", "Pf\n4 2\n-1\n" + std::string(32, '\0'));
  const Intrinsics own = *load_poses(file)[0].intrinsics;
  CHECK((own.width == 4 && own.height == 2 && own.fx == Approx(2) && own.fy == own.fx && own.cy == 1));
  CHECK(load_poses(file, {{10, 10}})[0].intrinsics->fy == Approx(5));
}

TEST_CASE("Intrinsics in pixels without w and h refer to the image, or else to a size that can hold them") {
  const ScratchFolder folder;
  const auto file =
      folder.write("a.json", R"({"fl_x": 8, "cx": 3, "cy": 1, "frames": [{"file_path": "r", )" + identity + "}]}");
  CHECK(numbers_of(load_poses(file, {{6, 3}})[0]) == Numbers{6, 3, 8, 8, 3, 1});
  CHECK_THROWS_WITH(load_poses(file, {{2, 2}}), ContainsSubstring("3,1 lies outside 2x2; add w and h"));
  folder.write("r.jpeg", "Pf\n4 2\n-1\n" + std::string(32, '\0'));
  CHECK(numbers_of(load_poses(file, {{2, 2}})[0]) == Numbers{4, 2, 8, 8, 3, 1});
}

TEST_CASE("Of Instant NGP's lenses, only the pinhole is read") {
  const std::string lens = R"("fl_x": 9, "w": 8, "h": 8, )";
  CHECK(from_json(lens + R"("is_fisheye": false, "latlong": 0)").size() == 1);
  CHECK_THROWS_WITH(from_json(lens + R"("is_fisheye": 1)"), ContainsSubstring("model fisheye"));
  CHECK_THROWS_WITH(from_json(lens + R"("latlong": true)"), ContainsSubstring("model latlong"));
  CHECK_THROWS_WITH(from_json(lens + R"("equirectangular": true)"), ContainsSubstring("model equirectangular"));
  CHECK_THROWS_WITH(from_json(lens + R"("ftheta_p0": 0, "ftheta_p1": 1e-3)"), ContainsSubstring("model f-theta"));
}

TEST_CASE("A COLMAP model is found by any of its files, and past a list of photographs") {
  const ScratchFolder folder;
  folder.write("images.txt", "a.png\n");
  folder.write("sparse/0/cameras.txt", "1 PINHOLE 8 6 9 7 4 3\n");
  folder.write("sparse/0/images.txt", "1 1 0 0 0 0 0 0 1 a.png\n\n");
  CHECK(load_poses(folder.path())[0].name == "a.png");
  CHECK(load_poses(folder.write("sparse/0/rigs.txt", "1 1 CAMERA 1\n"))[0].name == "a.png");
}

TEST_CASE("Each of COLMAP's pinhole models gives OpenCV's parameters") {
  const auto check = [](const std::string& line, double fy, const Distortion& distortion) {
    const Camera camera = from_colmap("# a comment\n1 " + line)[0];
    CHECK(numbers_of(camera) == Numbers{8, 6, 9, fy, 4, 3});
    CHECK(camera.intrinsics->distortion == distortion);
  };
  check("SIMPLE_PINHOLE 8 6 9 4 3", 9, {});
  check("PINHOLE 8 6 9 7 4 3", 7, {});
  check("SIMPLE_RADIAL 8 6 9 4 3 1e-2", 9, {0.01});
  check("RADIAL 8 6 9 4 3 1 2", 9, {1, 2});
  check("OPENCV 8 6 9 7 4 3 1 2 3 4", 7, {1, 2, 3, 4});
  check("FULL_OPENCV 8 6 9 7 4 3 1 2 3 4 5 6 7 8", 7, {1, 2, 3, 4, 5, 6, 7, 8});
}

TEST_CASE("COLMAP's images come by id, with or without their lines of points") {
  const std::string points = GENERATE("", "\r\n", "1.5 2 -1 3 4 7 5 6 -1 7 8 -1\r\n");
  const std::vector<Camera> cameras =
      from_colmap("1 PINHOLE 8 6 9 7 4 3\r\n",
                  "9 1 0 1 0 1 2 3 1 my photo.jpg\r\n" + points + "2\t1 0 0 0 0 0 0 1 1 2 b\r\n" + points);
  REQUIRE(cameras.size() == 2);
  CHECK(std::pair(cameras[0].name, cameras[1].name) == std::pair<std::string, std::string>("1 2 b", "my photo.jpg"));
  CHECK(std::array{cameras[1].eye, cameras[1].forward, cameras[1].up} ==
        std::array<Double3, 3>{{{3, -2, -1}, {-1, 0, 0}, {0, -1, 0}}});
}

TEST_CASE("A file of poses that cannot be rendered is refused, with the place and the cause") {
  const std::string lens = R"("fl_x": 9, "w": 8, "h": 8)";
  CHECK_THROWS_WITH(from_json(lens + ", \"k1\": NaN"), ContainsSubstring("a.json: it is not JSON"));
  CHECK_THROWS_WITH(from_json(lens + ", \"k1\": \"0\""), ContainsSubstring("frame 0: k1"));
  CHECK_THROWS_WITH(from_json(lens + ", \"k4\": 1"), ContainsSubstring("nerfstudio's k4"));
  CHECK_THROWS_WITH(from_json(lens + ", \"is_fisheye\": true"), ContainsSubstring("fisheye"));
  CHECK_THROWS_WITH(from_json(lens + R"(, "camera_model": "EQUIRECTANGULAR")"), ContainsSubstring("EQUIRECTANGULAR"));
  CHECK_THROWS_WITH(from_json(lens, R"("transform_matrix": [1, 2, 3])"), ContainsSubstring("transform_matrix"));
  CHECK_THROWS_WITH(from_json(R"("w": 8, "h": 8)"), ContainsSubstring("no focal length"));
  CHECK_THROWS_WITH(from_json(R"("w": 8, "h": 8, "camera_angle_x": 40)"), ContainsSubstring("radians"));
  CHECK_THROWS_WITH(from_json(R"("w": -8, "h": 8, "fl_x": 9)"), ContainsSubstring("w is -8"));

  const std::string pinhole = "1 PINHOLE 8 6 9 7 4 3";
  CHECK_THROWS_WITH(from_colmap("\n1 OPENCV_FISHEYE 8 6"), ContainsSubstring("cameras.txt: line 2: the camera model"));
  CHECK_THROWS_WITH(from_colmap("1 PINHOLE 8 6 9 7 4"), ContainsSubstring("4 parameters"));
  CHECK_THROWS_WITH(from_colmap("1 PINHOLE 8 6 9,5 7 4 3"), ContainsSubstring("\"9,5\" is not a number"));
  CHECK_THROWS_WITH(from_colmap(pinhole, "1 1 0 0 0 0 0 0 2 a"), ContainsSubstring("no camera 2"));
  CHECK_THROWS_WITH(from_colmap(pinhole, "1 1 0 0 0 nan 0 0 1 a"), ContainsSubstring("not finite"));
  CHECK_THROWS_WITH(from_colmap(pinhole, "1 1 0 0 0"), ContainsSubstring("an image needs"));
  CHECK_THROWS_WITH(from_colmap(pinhole, "# none"), ContainsSubstring("no images"));

  const ScratchFolder folder;
  CHECK_THROWS_WITH(load_poses(folder / "none"), ContainsSubstring("no such file"));
  CHECK_THROWS_WITH(load_poses(folder.write("b.json", "[]")), ContainsSubstring("no frames"));
  folder.write("images.bin", "x");
  CHECK_THROWS_WITH(load_poses(folder.path()), ContainsSubstring("model_converter"));
}

}  // namespace warpath::test
