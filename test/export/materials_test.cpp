// The materials and textures of an export.
#include <numbers>

#include <catch2/matchers/catch_matchers_vector.hpp>

#include "test/export/fixture.h"

namespace warpath {
namespace {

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

TEST_CASE_METHOD(Export, "a mirrored image gets a normal map with its green reversed") {
  material().normal_texture.emplace();
  CHECK(to(Peer::mitsuba).texels("G") == std::vector<float>{1, 0});
  scene.instances[0].to_world = mirrored_at(0);
  CHECK(to(Peer::mitsuba).texels("G") == std::vector<float>{0, 1});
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

}  // namespace
}  // namespace warpath
