// Reads exports back by the peers' own conventions. test/peers/ renders them.
#include <algorithm>
#include <iterator>
#include <numbers>
#include <sstream>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <catch2/matchers/catch_matchers_vector.hpp>
#include <fmt/ranges.h>
#include <pugixml.hpp>

#include <warpath/export.h>
#include <warpath/image.h>

#include "host/scene/transform.h"
#include "host/scene/voxel_grid.h"
#include "host/system/files.h"
#include "test/export/pbrt_syntax.h"
#include "test/support/scratch_folder.h"

namespace warpath {
namespace {

namespace fs = std::filesystem;
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::Equals;
using Numbers = std::vector<double>;

// A Lambertian triangle that faces +Z, with an image upright on it.
Scene one_triangle() {
  const Primitive triangle{.triangles = {{0, 1, 2}},
                           .positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}},
                           .uvs = {{{{0, 1}, {1, 1}, {0, 0}}, {}}}};
  return {.meshes = {{"triangle", {triangle}}},
          .instances = {{}},
          .materials = {{.name = "matte", .base_color = {0.5F, 0.25F, 1}, .metallic = 0, .specular = 0}},
          .bitmaps = {{"two", 2, 1, std::vector<std::uint8_t>{128, 255, 255, 0, 255, 0, 255, 255}}}};
}

struct Export {
  const Export& to(Peer peer) {
    const Exported exported = export_scene(scene, lighting, settings, samples, peer, folder.path());
    text = read_file(exported.file);
    warnings = fmt::format("{}", fmt::join(exported.warnings, "\n"));
    if (peer == Peer::pbrt) CHECK_THAT(test::find_pbrt_error(text, folder.path()), Equals(""));
    return *this;
  }

  // What follows `key` in the scene's file.
  std::istringstream after(const std::string& key) const {
    REQUIRE_THAT(text, ContainsSubstring(key));
    return std::istringstream(text.substr(text.find(key) + key.size()));
  }

  Numbers numbers(const std::string& key) const {
    std::istringstream rest = after(key);
    return {std::istream_iterator<double>(rest), {}};
  }

  // The first file of `subfolder` that is named after `key`.
  fs::path file(const std::string& subfolder, const std::string& key = {}) const {
    const std::string rest = after(key).str();
    const std::size_t start = rest.find(subfolder + "/");
    REQUIRE(start != std::string::npos);
    return folder / rest.substr(start, rest.find('"', start) - start);
  }

  std::size_t count(const std::string& key) const {
    std::size_t found = 0;
    for (std::size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) ++found;
    return found;
  }

  std::vector<float> texels(const char* channel, const std::string& key = {}) const {
    return read_image(file("textures", key)).find(channel)->values;
  }

  Primitive mesh(const std::string& key = {}) const {
    return load_scene(file("meshes", key)).meshes.at(0).primitives.at(0);
  }
  Material& material() { return scene.materials[0]; }
  Primitive& triangle() { return scene.meshes[0].primitives[0]; }

  Scene scene = one_triangle();
  Lighting lighting;
  Settings settings{.width = 40, .height = 80};
  std::uint64_t samples = 7;
  test::ScratchFolder folder;
  std::string text;
  std::string warnings;
};

Double3 front_of(const Primitive& mesh, std::size_t triangle = 0) {
  const auto corner = [&](int i) { return widen(mesh.positions[mesh.triangles.at(triangle)[i]]); };
  return unit(cross(corner(1) - corner(0), corner(2) - corner(0)));
}

Transform mirrored_at(double x) { return from_columns({-1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {x, 0, 0}); }

TEST_CASE_METHOD(Export, "the camera, the depth and the sample count are stated in each peer's terms") {
  settings.camera = {.eye = {1, 2, 3}, .forward = {2, 0, 0}, .up = {1, 1, 0}, .fov = 60};
  settings.max_bounces = 3;
  settings.crop = {1, 2, 10, 20};
  to(Peer::mitsuba);
  // The columns are left, up, forward and the eye.
  CHECK(numbers("<matrix value=\"") == Numbers{0, 0, 1, 1, 0, 1, 0, 2, -1, 0, 0, 3, 0, 0, 0, 1});
  CHECK(numbers(R"("fov" value=")") == Numbers{60});
  CHECK(count(R"("fov_axis" value="y")") == 1);
  CHECK(numbers(R"("max_depth" value=")") == Numbers{4});
  CHECK(numbers(R"("sample_count" value=")") == Numbers{7});
  CHECK(numbers(R"("crop_offset_y" value=")") == Numbers{2});
  CHECK(warnings.empty());

  to(Peer::pbrt);
  CHECK(numbers("Scale -1 1 1\nLookAt") == Numbers{0, 0, 0, 1, 0, 0, 0, 1, 0});
  CHECK(numbers("Translate") == Numbers{-1, -2, -3});
  CHECK(numbers("screenwindow\" [") == Numbers{-0.5, 0.5, -1, 1});
  CHECK(numbers("maxdepth\"") == Numbers{3});
  CHECK(numbers("pixelsamples\"") == Numbers{7});
  CHECK(numbers("pixelbounds\" [") == Numbers{1, 11, 2, 22});
}

TEST_CASE_METHOD(Export, "a mirrored mesh keeps its front, and its normals are turned to it") {
  scene.instances[0].to_world = mirrored_at(5);
  triangle().normals = {{0.6F, 0, -0.8F}, {0, 0, -1}, {0, 0, -1}};
  const Primitive written = to(GENERATE(Peer::mitsuba, Peer::pbrt)).mesh();
  CHECK(front_of(written) == Double3{0, 0, 1});
  const std::uint32_t first = written.triangles[0][0];
  CHECK(written.positions[first] == Float3{5, 0, 0});
  CHECK(written.normals.at(first)[0] == Approx(0.6));
  CHECK(written.normals.at(first)[2] == Approx(0.8));
}

TEST_CASE_METHOD(Export, "a repeated mesh stays an instance unless it emits") {
  scene.instances.push_back({0, mirrored_at(5)});
  CHECK(to(Peer::mitsuba).count(R"(type="instance")") == 2);
  CHECK(to(Peer::pbrt).count("ObjectInstance") == 2);
  CHECK(count("ConcatTransform [-1 0 0 0 0 1 0 0 0 0 1 0 5 0 0 1]") == 1);
  CHECK(mesh().triangles.size() == 1);

  material().emission = {1, 2, 3};
  CHECK(to(Peer::pbrt).count("ObjectInstance") == 0);
  CHECK(count(R"("rgb L" [1 2 3] "bool twosided" false)") == 1);
  CHECK(mesh().triangles.size() == 2);
  CHECK(front_of(mesh(), 1) == Double3{0, 0, 1});
}

TEST_CASE_METHOD(Export, "a two-sided emitter gets a back in Mitsuba") {
  material().emission = {1, 1, 1};
  material().double_sided = true;
  CHECK(to(Peer::mitsuba).count(R"(<emitter type="area")") == 2);
  CHECK(front_of(mesh()) == Double3{0, 0, -1});
  CHECK(mesh().positions[0][2] < 0);
  CHECK(front_of(mesh("</shape>")) == Double3{0, 0, 1});
}

TEST_CASE_METHOD(Export, "materials take the peers' exact forms where there are any") {
  const auto check = [&](const Material& given, const char* in_mitsuba, const char* in_pbrt) {
    material() = given;
    CHECK_THAT(to(Peer::mitsuba).text, ContainsSubstring(in_mitsuba));
    CHECK_THAT(to(Peer::pbrt).text, ContainsSubstring(in_pbrt));
  };
  check(material(), R"("reflectance" value="0.5, 0.25, 1")", R"("diffuse" "rgb reflectance" [0.5 0.25 1])");
  check({.roughness = 0}, R"(type="conductor")", R"("conductor" "rgb reflectance" [1 1 1] "float roughness" 0 )");
  check({.roughness = 0.5F}, R"("alpha" value="0.25")", R"("float roughness" 0.25 "bool remaproughness" false)");
  CHECK_THAT(warnings, ContainsSubstring("`Settings::single_scatter`"));
  check({.metallic = 0}, R"("specular" value="0.5)", "coateddiffuse");
  CHECK_THAT(warnings, ContainsSubstring("lobes differ: \"material 0\""));

  Material glass{.base_color = {0.25F, 1, 1}, .metallic = 0, .roughness = 0, .transmission = 1, .solid = true};
  check(glass, R"("specular_transmittance" value="0.5, 1, 1")", R"("dielectric" "float eta" 1.5)");
  CHECK(to(Peer::mitsuba).warnings.empty());
  glass.attenuation_color = {0.5F, 1, 1};
  glass.attenuation_distance = 0.25F;
  check(glass, R"("sigma_t" value="1, 0, 0")", "MediumInterface");
  CHECK(numbers("sigma_a\" [").at(0) == Approx(4 * std::numbers::ln2));
  CHECK(to(Peer::mitsuba).numbers(R"("scale" value=")").at(0) == Approx(4 * std::numbers::ln2));
}

TEST_CASE_METHOD(Export, "a texture is linear, holds its factor, and leaves its transform in the mesh") {
  material().base_color_texture = {.uv_transform = {2, 0, 0, 0, 1, 0.25F}};
  const Peer peer = GENERATE(Peer::mitsuba, Peer::pbrt);
  const std::vector<float> red = to(peer).texels("R");
  CHECK(red.at(0) == Approx(0.5 * 0.21586).epsilon(1e-4));
  CHECK(red.at(1) == Approx(0.5));

  // The file ends with the last vertex's v, then one face. pbrt's v runs up the image, and Mitsuba's down.
  const std::string ply = read_file(file("meshes"));
  float v = 0;
  ply.copy(reinterpret_cast<char*>(&v), sizeof v, ply.size() - 13 - sizeof v);
  CHECK(v == (peer == Peer::mitsuba ? 0.25F : 0.75F));
}

TEST_CASE_METHOD(Export, "a mask is cut where its filtered alpha meets the cutoff") {
  material().base_color_texture.emplace();
  material().alpha_mode = AlphaMode::mask;
  material().alpha_cutoff = 0.3F;
  const std::vector<float> ends = to(Peer::mitsuba).texels("R", R"(name="opacity")");
  CHECK(std::lerp(ends.at(0), ends.at(1), 0.299F) <= 0);
  CHECK(std::lerp(ends.at(0), ends.at(1), 0.301F) >= 1);
  CHECK(count(R"(type="volpath")") == 1);
}

TEST_CASE_METHOD(Export, "pbrt gets a 3x3 mask at a size that it does not resample, with the same cut") {
  std::vector<std::uint8_t> dot(36);
  dot[4 * 4 + 3] = 255;
  scene.bitmaps[0] = {"dot", 3, 3, dot};
  material().base_color_texture.emplace();
  material().alpha_mode = AlphaMode::mask;
  const std::vector<float> ramp = to(Peer::pbrt).texels("R", R"("float" "imagemap")");
  REQUIRE(ramp.size() == std::size_t{256} * 256);
  // Where (1 - |x|)(1 - |y|) is above a half, x and y being in texels from the centre.
  const auto kept = static_cast<double>(std::ranges::count_if(ramp, [](float value) { return value >= 1; }));
  CHECK(9 * kept / (256 * 256) == Approx(2 - 2 * std::numbers::ln2).epsilon(0.01));
  CHECK(std::ranges::min(ramp) < -1000);
}

TEST_CASE_METHOD(Export, "a constant normal map is kept") {
  scene.bitmaps[0] = {"tilted", 1, 1, std::vector<std::uint8_t>{204, 51, 255, 255}};
  material().normal_texture.emplace();
  const std::vector<float> red = to(GENERATE(Peer::mitsuba, Peer::pbrt)).texels("R", "normalmap");
  REQUIRE(red.size() == 4);  // Mitsuba's smallest bitmap
  CHECK(red[3] == Approx(0.8));
}

TEST_CASE_METHOD(Export, "an emitter's alpha dims it in Mitsuba, and is warned of for pbrt") {
  material().emission = {4, 4, 4};
  material().alpha_mode = AlphaMode::blend;
  material().alpha = 0.25F;
  CHECK(to(Peer::mitsuba).count(R"("radiance" value="1, 1, 1")") == 1);
  CHECK(warnings.empty());
  CHECK_THAT(to(Peer::pbrt).warnings, ContainsSubstring("alpha twice"));
  material().alpha = 0;
  CHECK(to(Peer::pbrt).count("AreaLightSource") == 0);
}

TEST_CASE_METHOD(Export, "every kind of statement for pbrt follows its syntax, and a wrong one is noticed") {
  const Texture texture{.wrap_u = Wrap::clamp, .nearest = true};
  scene.materials = {{.base_color_texture = texture,
                      .alpha_mode = AlphaMode::blend,
                      .metallic = 0.5F,
                      .metallic_roughness_texture = texture,
                      .normal_texture = texture,
                      .emission = {1, 1, 1},
                      .emission_texture = texture,
                      .transmission = 0.5F}};
  scene.lights = {{.kind = Light::Kind::spot}, {.kind = Light::Kind::directional}};
  lighting.sky_radiance = {1, 1, 1};
  settings.camera.orthographic_height = GENERATE(0, 2);
  settings.aperture = 0.1;
  settings.filter = PixelFilter::gaussian;
  settings.clamp = 10;
  settings.layers = {Layer::albedo};
  CHECK(to(Peer::pbrt).count("thindielectric") == 1);

  const auto [right, wrong] = GENERATE(table<std::string, std::string>({{"Option \"", "Option \"bool "},
                                                                        {"float sigma", "float stddev"},
                                                                        {"integer maxdepth", "float maxdepth"},
                                                                        {"AttributeEnd", ""}}));
  CHECK(!test::find_pbrt_error(text.replace(text.find(right), right.size(), wrong), folder.path()).empty());
}

TEST_CASE_METHOD(Export, "an area light and a sun's angle are left out, with warnings") {
  const Peer peer = GENERATE(Peer::mitsuba, Peer::pbrt);
  scene.lights = {{.kind = Light::Kind::directional}};
  const std::string sharp = to(peer).text;
  scene.lights = {{.kind = Light::Kind::directional, .angle = 0.1F}, {.kind = Light::Kind::area}};
  CHECK(to(peer).text == sharp);
  CHECK_THAT(warnings, ContainsSubstring("an area light is left out") && ContainsSubstring("sun's angle is left out"));
}

TEST_CASE_METHOD(Export, "media, null surfaces, sphere lights and edge tints come back from an export") {
  const Peer peer = GENERATE(Peer::mitsuba, Peer::pbrt);
  const Transform box = from_columns({2, 0, 0}, {0, 1, 0}, {0, 0, 1}, {4, 0, 0});
  scene.media = {{.extinction = {1, 2, 4}, .albedo = {0.5F, 0.25F, 1}, .anisotropy = 0.5F},
                 {.extinction = {3, 3, 3}, .box = box, .extinction_grid = VoxelGrid{{2, 1, 1}, 1, {0, 2}}},
                 {.albedo = {0.5F, 0.5F, 0.5F}, .emission = {1, 2, 3}, .box = box},
                 {.extinction = {5, 5, 5}, .albedo = {0.9F, 0.5F, 0.1F}, .subsurface = true}};
  scene.camera_medium = 0;
  scene.materials = {{.media = MediumInterface{1, 2}, .null_surface = true},
                     {.base_color = {0.9F, 0.6F, 0.5F}, .roughness = 0, .edge_tint = {0.9F, 0.95F, 0.8F}},
                     {.metallic = 0, .diffuse_transmission = 1, .media = MediumInterface{3, 0}}};
  for (const std::uint32_t index : {1, 2})
    scene.meshes[0].primitives.emplace_back(Primitive(triangle())).material = index;
  scene.lights = {{.kind = Light::Kind::sphere, .intensity = {1, 2, 3}, .position = {0, 5, 0}, .radius = 0.5F}};
  CHECK_THAT(to(peer).warnings, ContainsSubstring(peer == Peer::pbrt ? "outer half voxel" : "emission is left out"));

  const Scene back = load_scene(folder / (peer == Peer::pbrt ? "scene.pbrt" : "scene.xml"));
  const auto same = [](const Double3& found, const Double3& wanted) { return length(found - wanted) < 2e-3; };
  const auto material_with = [&](const auto& trait) {
    const auto found = std::ranges::find_if(back.materials, trait);
    REQUIRE(found != back.materials.end());
    return *found;
  };
  const Medium& fog = back.media.at(back.camera_medium.value());
  CHECK((same(widen(fog.extinction), {1, 2, 4}) && same(widen(fog.albedo), {0.5, 0.25, 1}) && fog.anisotropy == 0.5F));
  const MediumInterface sides = material_with(&Material::null_surface).media.value();
  const Medium& smoke = back.media.at(sides.inside.value());
  CHECK(same(map_point(smoke.box.value(), {0.5, 0.5, 0.5}), {5, 0.5, 0.5}));
  CHECK(same(sample_grid(smoke.extinction_grid.value(), {0.5, 0.5, 0.5}) * smoke.extinction[0], {3, 3, 3}));
  if (const Medium& fire = back.media.at(sides.outside.value()); peer == Peer::pbrt)
    CHECK(same(sample_grid(fire.emission_grid.value(), {0.5, 0.5, 0.5}) * fire.emission[0], {1, 2, 3}));
  const Material metal = material_with([](const Material& each) { return each.metallic == 1; });
  CHECK((same(widen(metal.base_color), {0.9, 0.6, 0.5}) && same(widen(metal.edge_tint), {0.9, 0.95, 0.8})));
  const Material skin = material_with([](const Material& each) { return each.diffuse_transmission == 1; });
  CHECK(same(widen(back.media.at(skin.media.value().inside.value()).albedo), {0.9, 0.5, 0.1}));
  CHECK((back.lights.at(0).radius == 0.5F && back.lights[0].intensity == Float3{1, 2, 3}));
}

TEST_CASE_METHOD(Export, "a sphere light reflects as the mesh just inside it does, and is black without one") {
  const Peer peer = GENERATE(Peer::mitsuba, Peer::pbrt);
  const std::string matte = peer == Peer::pbrt ? "[0.5 0.25 1]" : "0.5, 0.25, 1";
  scene.lights = {{.kind = Light::Kind::sphere, .position = {0.5F, 0.5F, 0}, .radius = 0.7075F}};
  CHECK(to(peer).count(matte) == 2);
  CHECK_THAT(warnings, !ContainsSubstring("sphere"));
  scene.lights[0].radius = 0.8F;
  CHECK(to(peer).count(matte) == 1);
  CHECK_THAT(warnings, ContainsSubstring("a black sphere"));
}

TEST_CASE_METHOD(Export, "vertex colours that a peer cannot take become a texture that interpolates them linearly") {
  triangle().colors = {{0.2F, 1, 1, 1}, {0.8F, 1, 1, 1}, {0.4F, 1, 1, 1}};
  CHECK(to(Peer::mitsuba).count("vertex_color") == 1);
  const Peer peer = GENERATE(Peer::mitsuba, Peer::pbrt);
  material().unlit = peer == Peer::mitsuba;
  CHECK_THAT(to(peer).warnings, !ContainsSubstring("vertex colours"));
  CHECK_THAT(texels("R"), Catch::Matchers::Approx(std::vector{0.2F, 0.1F, 0.4F, 0.3F}));

  const Scene back = load_scene(folder / (peer == Peer::pbrt ? "scene.pbrt" : "scene.xml"));
  const Primitive& read = back.meshes.at(0).primitives.at(0);
  const auto rightmost = std::ranges::max_element(read.positions) - read.positions.begin();
  CHECK(read.uvs[0].at(rightmost) == Float2{0.25F, 0.75F});  // the texel of 0.4

  material().base_color_texture.emplace();
  CHECK_THAT(to(peer).warnings, ContainsSubstring("vertex colours are left out"));
}

TEST_CASE_METHOD(Export, "the alpha of vertex colours becomes an opacity") {
  material().alpha_mode = AlphaMode::blend;
  triangle().colors = {{1, 1, 1, 0.5F}, {1, 1, 1, 0.25F}, {1, 1, 1, 1}};
  CHECK(to(Peer::mitsuba).texels("R", R"(name="opacity")") == std::vector{0.5F, 0.25F, 1.0F, 0.75F});
  CHECK(warnings.empty());
}

TEST_CASE_METHOD(Export, "an animated scene is exported in its pose at the settings' time") {
  scene.animation.emplace().nodes.emplace_back().tracks = {
      {.property = AnimationTrack::Property::translation, .times = {0, 1}, .values = {0, 0, 0, 4, 0, 0}}};
  scene.instances[0] = {.dynamic = true, .node = 0};
  settings.camera.node = 0;
  settings.time = 0.5;
  settings.shutter = 0.25;
  CHECK(std::ranges::max(to(Peer::pbrt).mesh().positions)[0] == 3);
  CHECK(numbers("Translate") == Numbers{-2, 0, 0});
  CHECK_THAT(warnings, ContainsSubstring("motion blur is left out"));
}

TEST_CASE_METHOD(Export, "a mirrored image gets a normal map with its green reversed") {
  material().normal_texture.emplace();
  CHECK(to(Peer::mitsuba).texels("G") == std::vector<float>{1, 0});
  scene.instances[0].to_world = mirrored_at(0);
  CHECK(to(Peer::mitsuba).texels("G") == std::vector<float>{0, 1});
}

TEST_CASE_METHOD(Export, "the sky map is laid out as each peer reads it") {
  // Red is the top half. Green is the first half of a turn, which is +X.
  std::vector<float> map;
  for (int i = 0; i < 32; ++i) map.insert(map.end(), {i < 16 ? 1.0F : 0, i % 8 < 4 ? 1.0F : 0, 1, 1});
  lighting = {.sky_map = Bitmap{"sky", 8, 4, map}, .sky_scale = 2, .sky_rotation = 30};

  const std::vector<float> rows = to(Peer::mitsuba).texels("R");
  REQUIRE(rows.size() == 72);
  for (std::size_t y = 0; y < 9; ++y) CHECK(rows[8 * y] == (y < 4 ? 2 : y == 4 ? 1 : 0));
  CHECK(numbers(R"(<rotate y="1" angle=")") == Numbers{30});

  // The square's centre is +Z, and its axes are X and Y.
  const std::vector<float> red = to(Peer::pbrt).texels("R");
  const std::vector<float> green = texels("G");
  const auto quarter = static_cast<std::size_t>(std::sqrt(red.size())) / 4;
  const auto at = [&](std::size_t x, std::size_t y) { return (4 * quarter * y + x) * quarter; };
  CHECK(red.at(at(2, 3)) == Approx(2));
  CHECK(red.at(at(2, 1)) == 0);
  CHECK(green.at(at(3, 2)) == Approx(2));
  CHECK(green.at(at(1, 2)) == 0);
  CHECK(numbers("Rotate") == Numbers{30, 0, 1, 0});
}

TEST_CASE_METHOD(Export, "lights are scaled, and what is left out is named") {
  scene.lights = {{.name = "bulb", .intensity = {1, 2, 3}, .range = 5}, {.intensity = {0, 0, 0}}};
  lighting.light_scale = 2;
  settings.clamp = 10;
  CHECK(to(Peer::mitsuba).count("<emitter") == 1);
  CHECK(count(R"("intensity" value="2, 4, 6")") == 1);
  CHECK(warnings == "`Settings::clamp` is left out\na light's range is left out: \"bulb\"");
  CHECK(to(Peer::pbrt).count(R"("point" "rgb I" [2 4 6])") == 1);
}

TEST_CASE_METHOD(Export, "what neither peer can carry is warned of, and only where it is used") {
  const Peer peer = GENERATE(Peer::mitsuba, Peer::pbrt);
  const auto check = [&](const char* warning, const auto& change) {
    CHECK_THAT(to(peer).warnings, !ContainsSubstring(warning));
    change();
    CHECK_THAT(to(peer).warnings, ContainsSubstring(warning));
  };
  check("back faces", [&] { material().cull_back_faces = true; });
  check("iridescence", [&] { material().iridescence = 1; });
  check("diffuse transmission", [&] { material().diffuse_transmission = 0.5F; });
  material() = {.metallic = 0, .roughness = 0, .transmission = 1, .dispersion = 1};
  check("through thin glass", [&] { scene.lights = {{}}; });
  check("dispersion", [&] { material().solid = true; });
  check("solids touch", [&] {
    scene.materials.push_back(Material(material()));
    scene.meshes[0].primitives.emplace_back(Primitive(triangle())).material = 1;
  });
}

TEST_CASE_METHOD(Export, "clipping planes reach Mitsuba, and are warned of for pbrt") {
  CHECK_THAT(to(Peer::pbrt).warnings, !ContainsSubstring("clipping"));
  settings.camera.znear = 0.5;
  settings.camera.zfar = 40;
  CHECK(to(Peer::mitsuba).numbers(R"("near_clip" value=")") == Numbers{0.5});
  CHECK(numbers(R"("far_clip" value=")") == Numbers{40});
  CHECK_THAT(to(Peer::pbrt).warnings, ContainsSubstring("clipping planes are left out"));
}

TEST_CASE_METHOD(Export, "a scene far from zero is exported as it would be at zero") {
  const Peer peer = GENERATE(Peer::mitsuba, Peer::pbrt);
  scene.lights = {{.position = {0.125F, 0.25F, 1}}};
  settings.camera.eye = {0.125, 0, 2};
  const std::string at_zero = to(peer).text;
  scene.origin = scene.lights[0].offset = {5e8, 0, -4e9};
  scene.instances[0].to_world = from_columns({1, 0, 0}, {0, 1, 0}, {0, 0, 1}, scene.origin);
  settings.camera.eye = settings.camera.eye + scene.origin;
  CHECK(to(peer).text == at_zero);  // a mesh's name is a hash of its contents
}

TEST_CASE_METHOD(Export, "names from a scene cannot become markup, statements or paths") {
  material().name = scene.meshes[0].name = "../\"/><a $b\nWorldBegin\xff";
  scene.instances.push_back({0, mirrored_at(5)});
  pugi::xml_document document;
  REQUIRE(document.load_string(to(Peer::mitsuba).text.c_str()));
  CHECK(document.child("scene").child("bsdf").attribute("id").value() ==
        std::string("material-0-_______a__b_WorldBegin_"));
  CHECK(count("$") == 0);
  CHECK(to(Peer::pbrt).count("\nWorldBegin") == 1);
  CHECK(file("meshes").parent_path() == folder / "meshes");
  CHECK(fs::exists(file("meshes")));
}

TEST_CASE_METHOD(Export, "a failed export leaves the one before it whole") {
  const std::string before = to(Peer::mitsuba).text;
  triangle().positions[1][0] = 2;
  material().base_color_texture.emplace();
  folder.write("textures", "in the way");
  CHECK_THROWS_WITH(to(Peer::mitsuba), ContainsSubstring("textures: cannot make this folder"));
  CHECK(read_file(folder / "scene.xml") == before);
  CHECK(std::ranges::max(mesh().positions)[0] == 1);
}

TEST_CASE_METHOD(Export, "what cannot be exported is refused before anything is written") {
  samples = GENERATE(0U, 1U << 31U);
  CHECK_THROWS_WITH(to(Peer::pbrt), ContainsSubstring("`Plan::samples`"));
  samples = 1;
  triangle().triangles[0][2] = 3;
  CHECK_THROWS_WITH(to(Peer::pbrt), ContainsSubstring("vertex that does not exist"));
  CHECK(fs::is_empty(folder.path()));
}

}  // namespace
}  // namespace warpath
