// What an asset's files hold. test/peers/check_dataset.py gives them to the programs that they are for.
#include <cstring>
#include <numbers>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <fmt/format.h>

#include <warpath/cameras.h>
#include <warpath/scene_file.h>

#include "host/dataset/views.h"
#include "host/image/srgb.h"
#include "host/import/textures/shrink.h"
#include "host/scene/transform.h"
#include "host/system/files.h"
#include "test/dataset/workspace.h"

namespace warpath::test {
namespace {

namespace fs = std::filesystem;
using Catch::Approx;

constexpr std::size_t pixels = 16 * 12;

template <typename Value = float>
std::vector<Value> read_npy(const fs::path& file, const std::string& shape) {
  const std::string bytes = read_file(file);
  REQUIRE(bytes.starts_with(std::string("\x93NUMPY\1\0v\0{", 11)));
  REQUIRE(bytes.find(fmt::format("'<{}4', 'fortran_order': False, 'shape': ({})", std::is_integral_v<Value> ? 'i' : 'f',
                                 shape)) < 128);
  std::vector<Value> values((bytes.size() - 128) / 4);
  std::memcpy(values.data(), &bytes[128], 4 * values.size());
  return values;
}

template <typename Value = std::uint8_t>
std::vector<Value> texels_of(const fs::path& file) {
  return std::get<std::vector<Value>>(load_bitmap(file).texels);
}

std::vector<Double3> eyes_of(const DatasetRequest& request, std::uint64_t seed) {
  std::vector<Double3> eyes;
  for (const dataset::View& view : dataset::ViewSampler(request).views(seed))
    eyes.push_back({view.pose[0][3], view.pose[1][3], view.pose[2][3]});
  return eyes;
}

}  // namespace

TEST_CASE("An asset is normalised and seen whole, and `render` gives each view's bits again") {
  const Workspace space;
  space.add("a.obj");
  const DatasetResult result = render_dataset(space.request());
  CHECK((result.rendered == 1 && result.suspect == 0 && result.trace_seconds > 0));
  const Json line = space.manifest()["a.obj"];
  CHECK((line["output"] == "renders/a" && line["error"].is_null() && line["flags"].empty() && line["triangles"] == 12));
  CHECK(line["bounds"] == Json{{"low", {1, 2, 3}}, {"high", {3, 3, 3.5}}});
  const Json transforms = space.transforms_of("a.obj");
  CHECK((transforms["w"] == 16 && transforms["h"] == 12 && transforms["cx"] == 8 && transforms["cy"] == 6));
  CHECK(transforms["fl_y"].get<double>() == Approx(6 / std::tan(std::numbers::pi / 9)));
  CHECK(transforms["scale"] == 0.5);
  CHECK(transforms["offset"] == Json{-1, -1.25, -1.625});

  REQUIRE(run(space, {"render", "models/a.obj", "--normalize", "--poses=out/renders/a/transforms.json", "--spp=2",
                      "--transparent", "--exposure=0", "--tonemap=linear", "-o", "###.png", "--seed",
                      transforms["seed"].dump()})
              .status == 0);
  for (const char* name : {"000.png", "001.png"}) CHECK(read_file(space / name) == space.files_of("a.obj")[name]);

  DatasetRequest again = space.request("posed");
  again.views.poses = space / "out/renders/a/transforms.json";
  render_dataset(again);
  CHECK(space.files_of("a.obj", "posed")["001.png"] == space.files_of("a.obj")["001.png"]);
}

TEST_CASE("Depth, positions, poses and the mesh agree in either world") {
  const Workspace space;
  space.add("a.obj");
  DatasetRequest request = space.request();
  request.z_up_world = GENERATE(false, true);
  request.views = {.count = 3, .radius = Interval{1, 1.5}, .fov = {40, 60}};
  request.settings.gbuffer = {GBufferLayer::depth, GBufferLayer::position, GBufferLayer::instance};
  request.settings.crop = {2, 1, 13, 10};
  request.save_mesh = request.colmap = true;
  render_dataset(request);
  const fs::path folder = space.folder_of("a.obj");
  const Double3 corner = request.z_up_world ? Double3{0.5, 0.125, 0.25} : Double3{0.5, 0.25, 0.125};
  CHECK(bounding_box(load_scene(folder / "mesh.ply")).high == corner);
  const Json transforms = space.transforms_of("a.obj");
  CHECK((!transforms.contains("fl_x") && transforms["cx"] == 6));

  const std::vector<Camera> cameras = load_poses(folder / GENERATE("transforms.json", "sparse/0"));
  REQUIRE(cameras.size() == 3);
  for (std::size_t view = 0; view < 3; ++view) {
    const auto depth = read_npy(folder / transforms["frames"][view]["depth_file_path"].get<std::string>(), "10, 13");
    const auto position = read_npy(folder / fmt::format("00{}.position.npy", view), "10, 13, 3");
    const auto ids = read_npy<std::int32_t>(folder / fmt::format("00{}.instance.npy", view), "10, 13");
    const Intrinsics& k = *cameras[view].intrinsics;
    const Double4x4 pose = camera_to_world(cameras[view], CameraAxes::opencv);
    CHECK(std::ranges::count(ids, 1) > 5);
    for (std::size_t pixel = 0; pixel < depth.size(); ++pixel) {
      REQUIRE((depth[pixel] > 0) == (ids[pixel] == 1));
      if (depth[pixel] == 0) continue;
      const std::size_t row = pixel / 13;
      const Double3 ray{(pixel % 13 + 0.5 - k.cx) / k.fx, (row + 0.5 - k.cy) / k.fy, 1};
      const Double3 point = map_point({{pose[0], pose[1], pose[2]}}, ray * depth[pixel]);
      CHECK(length(point - Double3{position[3 * pixel], position[3 * pixel + 1], position[3 * pixel + 2]}) < 1e-5);
      CHECK(std::max({std::abs(point[0]) - corner[0], std::abs(point[1]) - corner[1],
                      std::abs(point[2]) - corner[2]}) == Approx(0).margin(1e-5));
    }
  }
}

TEST_CASE("The top of transforms.json has a distortion only if all frames share the whole of it") {
  const Workspace space;
  space.add("a.obj");
  const double second_k1 = GENERATE(0.1, 0.2);
  space.write("poses/cameras.txt",
              fmt::format("1 SIMPLE_RADIAL 16 12 20 8 6 0.1\n2 SIMPLE_RADIAL 16 12 21 8 6 {}\n", second_k1));
  space.write("poses/images.txt", "1 1 0 0 0 0 0 3 1 a\n\n2 1 0 0 0 0 0 3 2 b\n\n");
  DatasetRequest request = space.request();
  request.views.poses = space / "poses";
  render_dataset(request);
  const Json transforms = space.transforms_of("a.obj");
  for (const char* key : {"k1", "k2", "k3", "p1", "p2"}) CHECK(transforms.contains(key) == (second_k1 == 0.1));
  CHECK(transforms["frames"][1]["k1"] == second_k1);
}

TEST_CASE("Every format holds the same picture") {
  const Workspace space;
  space.add_with_material("a", "Kd 0.8 0.4 0.1");
  const Words near{"--radius=1.2", "--spp=8"};
  for (const auto& [output, options] :
       std::map<std::string, Words>{{"out", {"--format=png,jpeg,npy,exr", "--aov=alpha"}},
                                    {"deep", {"--format=png16"}},
                                    {"over", {"--background=0.2,0,1"}},
                                    {"sky", {"--background=sky", "--aov=alpha"}}})
    REQUIRE(run(space, Workspace::command(output) + near + options).status == 0);
  const fs::path folder = space.folder_of("a.obj");
  const auto radiance = read_npy(folder / "001.radiance.npy", "12, 16, 4");
  const auto alpha = read_npy(folder / "001.aov_alpha.npy", "12, 16");
  const auto png = texels_of(folder / "001.png");
  const auto jpeg = texels_of(folder / "001.jpg");
  const auto deep = texels_of<std::uint16_t>(space.folder_of("a.obj", "deep") / "001.png");
  const auto over = texels_of(space.folder_of("a.obj", "over") / "001.png");
  const auto sky = texels_of(space.folder_of("a.obj", "sky") / "001.png");
  const Image exr = read_image(folder / "001.exr");
  CHECK((std::ranges::count(alpha, 0) > 20 && std::ranges::count(alpha, 1) > 10));
  for (std::size_t at = 0; at < 4 * pixels; ++at) {
    const float coverage = alpha[at / 4];
    CHECK(exr.find(std::string(1, "RGBA"[at % 4]))->values[at / 4] == Approx(radiance[at]).margin(1e-3));
    CHECK(deep[at] / 257.0 == Approx(png[at]).margin(0.51));
    if (at % 4 == 3) {
      CHECK((radiance[at] == coverage && over[at] == 255 && sky[at] == 255));
      continue;
    }
    const float straight = coverage > 0 ? srgb_of_linear(std::min(radiance[at] / coverage, 1.0F)) : 0;
    CHECK(deep[at] == Approx(65535 * straight).margin(0.6));
    CHECK(jpeg[at] == Approx(255 * std::lerp(1, straight, coverage)).margin(20));
    CHECK(over[at] == Approx(255 * std::lerp(std::array{0.2F, 0.0F, 1.0F}.at(at % 4), straight, coverage)).margin(1.5));
    CHECK((coverage < 1 ? sky[at] > 0 : sky[at] == png[at]));
  }
}

TEST_CASE("Blank, black and clipped views are flagged") {
  const Workspace space;
  space.add("a.obj");
  space.add("b.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n");
  const Words level{"--pattern=ring", "--views=4", GENERATE("--transparent", "--background=sky")};
  REQUIRE(run(space, Workspace::command() + level + Words{"--radius=2", "--size=12x24"}).status == 0);
  CHECK(space.manifest()["a.obj"]["clipped_views"] == Json{0, 2});
  CHECK(space.manifest()["b.obj"]["blank_views"] == Json{0, 1, 2, 3});
  CHECK(run(space, Workspace::command("dark") + level + Words{"--env=0,0,0", "--json"}).json()["suspect"] == 2);
  CHECK(space.manifest("dark")["a.obj"]["flags"] == Json{"black"});
}

TEST_CASE("Clay has half the radiance of a white sky, and an asset loses its own lights unless it keeps them") {
  const Workspace space;
  space.add_with_material("a", "Kd 1 0 0\nKe 0 5 0");
  REQUIRE(run(space, Workspace::command() + Words{"--clay", "--env=1,1,1", "--format=npy", "--radius=1.5"}).status ==
          0);
  const auto radiance = read_npy(space.folder_of("a.obj") / "000.radiance.npy", "12, 16, 4");
  CHECK(std::ranges::count(radiance, 1) > 5);
  for (std::size_t at = 0; at < radiance.size(); ++at)
    CHECK(radiance[at] == Approx(radiance[at | 3] * (at % 4 == 3 ? 1 : 0.5)).margin(1e-3));
  CHECK(space.files_of("a.obj").contains("preview.png"));

  Json lit = Json::parse(read_file(WARPATH_ASSETS "/still-life.gltf"));
  lit["extensions"]["KHR_lights_punctual"]["lights"] = {{{"type", "directional"}, {"intensity", 50}}};
  lit["scenes"][0]["nodes"].push_back(lit["nodes"].size());
  lit["nodes"].push_back({{"rotation", {-0.6, 0, 0, 0.8}}, {"extensions", {{"KHR_lights_punctual", {{"light", 0}}}}}});
  space.add("a.gltf", lit.dump());
  space.add("still-life.bin", read_file(WARPATH_ASSETS "/still-life.bin"));
  const auto black_views = [&](const std::string& output, const Words& options) {
    REQUIRE(
        run(space, Workspace::command(output) + options + Words{"--clay", "--env=0,0,0", "--elevation=45"}).status ==
        0);
    return space.manifest(output)["a.gltf"]["black_views"].size();
  };
  CHECK(black_views("lost", {}) == 2);
  CHECK(black_views("kept", {"--keep-lights"}) == 0);
}

TEST_CASE("Each asset draws a sky from a folder, and a rotation") {
  const Workspace space;
  for (int i = 0; i < 8; ++i) space.add(fmt::format("{}.obj", i), box(1 + 0.1 * i));
  for (const auto& [name, colour] : {std::pair{"red", Float3{1, 0, 0}}, std::pair{"more/blue", Float3{0, 0, 1}}}) {
    const std::string texel(reinterpret_cast<const char*>(colour.data()), sizeof colour);
    space.write(fmt::format("skies/{}.pfm", name), fmt::format("PF\n2 1\n-1\n{0}{0}", texel));
  }
  space.write("skies/preview.jpg", "not a map");
  REQUIRE(run(space, Workspace::command() + Words{"--env=skies", "--background=sky"}).status == 0);
  std::set<Json> skies;
  std::set<Json> rotations;
  for (const auto& [asset, line] : space.manifest()) {
    skies.insert(line["sky"]);
    rotations.insert(line["sky_rotation"]);
    CHECK(texels_of(space.folder_of(asset) / "000.png")[0] == (line["sky"] == "red.pfm" ? 255 : 0));
  }
  CHECK(skies == std::set<Json>{"red.pfm", "more/blue.pfm"});
  CHECK(rotations.size() == 8);

  space.write("skies/damaged.hdr", "not a map");
  CHECK(run(space, Workspace::command("new") + Words{"--env=skies"}).refused_for("damaged.hdr"));
  CHECK(!fs::exists(space / "new"));
}

TEST_CASE("The patterns cover what they promise") {
  DatasetRequest request{.views = {.count = 4096, .radius = Interval{1, 1}}};
  const auto share = [&](const auto& holds) {
    return static_cast<double>(std::ranges::count_if(eyes_of(request, 7), holds)) / request.views.count;
  };
  const auto in_octant = [](const Double3& eye) { return std::ranges::min(eye) > 0; };
  const auto in_cap = [](const Double3& eye) { return eye[1] > 0.8; };
  CHECK(share(in_octant) == Approx(0.125).margin(0.002));
  CHECK(share(in_cap) == Approx(0.1).margin(0.001));
  request.views.pattern = ViewPattern::random;
  CHECK(share(in_octant) == Approx(0.125).margin(0.021));  // four standard errors
  CHECK(share(in_cap) == Approx(0.1).margin(0.019));
  request.views.pattern = ViewPattern::hammersley_upper;
  CHECK(share([](const Double3& eye) { return eye[1] > 0; }) == Approx(0.75).margin(0.001));

  request.views.elevation = {10, 30};
  request.views.radius = {2, 3};
  request.views.pattern =
      GENERATE(ViewPattern::hammersley, ViewPattern::random, ViewPattern::ring, ViewPattern::random_cube);
  CHECK(share([](const Double3& eye) { return unit(eye)[1] >= 0.1736 && unit(eye)[1] <= 0.5; }) == 1);
  CHECK(share([](const Double3& eye) { return length(eye) >= 2 && length(eye) < 2.25; }) == Approx(0.25).margin(0.028));
}

TEST_CASE("The presets write their projects' layouts") {
  const Workspace space;
  space.add("uid.obj");
  REQUIRE(run(space, Workspace::command() + Words{"--preset=trellis"}).status == 0);
  const std::string sha256 = "9c9567cb8e0b22e1c4dc1503f3383cded5844e7a07f148cc086356e62ca117c9";  // by sha256sum
  CHECK(space.folder_of("uid.obj") == space / "out/renders" / sha256);
  CHECK(read_file(space / "out/rendered_0.csv") == "sha256,rendered\n" + sha256 + ",True\n");
  CHECK(space.files_of("uid.obj").contains("mesh.ply"));
  CHECK(space.manifest()["uid.obj"]["black_views"].size() < 2);
  for (const Camera& camera : load_poses(space.folder_of("uid.obj") / "transforms.json")) {
    CHECK(length(camera.eye - camera.forward * -2) == Approx(0).margin(1e-12));
    CHECK((camera.up[2] > 0 && std::abs(cross(camera.forward, camera.up)[2]) < 1e-12));
  }

  REQUIRE(run(space, Workspace::command("zero") + Words{"--preset=zero123"}).status == 0);
  CHECK(Json::parse(read_file(space / "zero/valid_paths.json")) == Json{"uid"});
  const auto pose = read_npy(space / "zero/uid/001.npy", "3, 4");
  const Json frame = space.transforms_of("uid.obj", "zero")["frames"][1];
  for (std::size_t i = 0; i < 9; ++i)
    CHECK(pose[i / 3 * 4 + i % 3] == Approx(frame["transform_matrix"][i % 3][i / 3].get<double>()).margin(1e-6));
  CHECK((pose[11] <= -1.5 && pose[11] >= -2.2));
}

TEST_CASE("Each view lies in one tar file, whichever runs packed it") {
  const Workspace space;
  for (const char* name : {"a.v1.obj", "b.obj", "c.obj", "d.obj", "e.obj"}) space.add(name);
  const Words packed = Workspace::command() + Words{"--gbuffer=depth", "--webdataset=2"};
  REQUIRE(run(space, packed + Words{"--shard=0/2"}).status == 0);
  space.add("c.obj", box(5.5));
  REQUIRE(run(space, packed).status == 0);
  REQUIRE(run(space, packed + Words{"--shard=1/3"}).status == 0);

  const Starter tar{.command = {"/bin/tar"}};
  std::string listing;
  for (const char* file : {"000000.tar", "000001.tar", "000002.tar"})
    listing += run(space, {"-xvf", fmt::format("out/webdataset/{}", file)}, tar).out;
  CHECK(!fs::exists(space / "out/webdataset/000003.tar"));
  CHECK(listing.starts_with("a_v1/000.json\na_v1/000.depth.npy\na_v1/000.png\na_v1/001.json\n"));
  CHECK(std::ranges::count(listing, '\n') == 5 * 2 * 3);
  CHECK(read_file(space / "c/001.png") == space.files_of("c.obj")["001.png"]);
  CHECK(Json::parse(read_file(space / "c/001.json"))["transform_matrix"] ==
        space.transforms_of("c.obj")["frames"][1]["transform_matrix"]);

  fs::remove_all(space.folder_of("a.v1.obj"));
  fs::remove(space / "models/a.v1.obj");
  space.add("c.obj", box(6.25));
  REQUIRE(run(space, packed).status == 0);
  CHECK(run(space, {"-tf", "out/webdataset/000000.tar"}, tar).out.starts_with("c/000.json\n"));
}

TEST_CASE("Denoising changes the colours, and keeps the masks") {
  const Workspace space;
  space.add("a.obj");
  REQUIRE(run(space, Workspace::command() + Words{"--format=npy"}).status == 0);
  REQUIRE(run(space, Workspace::command("denoised") + Words{"--format=npy", "--denoise"}).status == 0);
  const auto noisy = read_npy(space.folder_of("a.obj") / "000.radiance.npy", "12, 16, 4");
  const auto denoised = read_npy(space.folder_of("a.obj", "denoised") / "000.radiance.npy", "12, 16, 4");
  CHECK(noisy != denoised);
  for (std::size_t at = 0; at < noisy.size(); ++at) {
    if (at % 4 == 3 || noisy[at | 3] == 0) CHECK(denoised[at] == noisy[at]);
  }
}

TEST_CASE("Shrinking a texture keeps its mean and its layout") {
  Bitmap ramp{.width = 5, .height = 2, .texels = std::vector<float>(40)};
  for (std::size_t at = 0; at < 40; ++at)
    std::get<std::vector<float>>(ramp.texels)[at] = static_cast<float>(at / 4 % 5 + at % 4);
  import::shrink_to(3, ramp);
  REQUIRE((ramp.width == 3 && ramp.height == 1));
  for (std::size_t at = 0; at < 12; ++at)
    CHECK(std::get<std::vector<float>>(ramp.texels)[at] == Approx(std::array{0.4, 2.0, 3.6}.at(at / 4) + at % 4));

  const Workspace space;
  space.add("white.tga", std::string("\0\0\2\0\0\0\0\0\0\0\0\0\11\0\4\0\30\0", 18) + std::string(9 * 4 * 3, '\xFF'));
  space.add("a.mtl", "newmtl own\nmap_Kd white.tga\n");
  const fs::path model =
      space.add("a.obj", "mtllib a.mtl\nusemtl own\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  const Bitmap loaded = load_scene_file(model, {.max_texture_size = 4}).scene.bitmaps.at(0);
  CHECK((loaded.width == 3 && loaded.height == 1));
  CHECK(std::get<std::vector<std::uint8_t>>(loaded.texels) == std::vector<std::uint8_t>(12, 255));
}

}  // namespace warpath::test
