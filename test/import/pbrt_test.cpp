// pbrt-v4's scenes, and what its reader shares with Mitsuba's.
#include <numbers>
#include <set>

#include <catch2/matchers/catch_matchers.hpp>
#include <fmt/format.h>

#include <warpath/placement.h>
#include <warpath/scene_file.h>

#include "host/image/srgb.h"
#include "host/scene/transform.h"
#include "test/import/inputs.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

using std::numbers::pi;

const std::string pbrt_triangle = R"(Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0] )";
const std::string pbrt_ply =
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\nelement face 1\n"
    "property list uchar int vertex_indices\nend_header\n0 0 0\n2 0 0\n0 2 0\n3 0 1 2\n";

// Its camera mirrors nothing, so the world keeps the file's coordinates.
Files world(const std::string& statements, Files beside = {}) {
  beside.insert(beside.begin(), {"a.pbrt", "Scale -1 1 1 Camera \"perspective\" WorldBegin\n" + statements});
  return beside;
}

Scene with_pbrt_material(const std::string& statements, const Files& beside = {}) {
  return load(world(statements + '\n' + pbrt_triangle, beside));
}

Material pbrt_material(const std::string& statement) {
  return with_pbrt_material("Material " + statement).materials.at(0);
}

TEST_CASE("A pbrt scene brings its film, samples, filter, depth and lens") {
  const auto [scene, setup] = load_with_setup({{"a.pbrt", R"(
      Camera "perspective" "float fov" 60 "float lensradius" 0.1 "float focaldistance" 4 "float shutterclose" 0.5
      Film "rgb" "integer xresolution" 100 "integer yresolution" 200 "float cropwindow" [0.1 0.5 0 0.25] "float iso" 600
      Sampler "stratified" "integer xsamples" 3 "integer ysamples" 5
      PixelFilter "triangle" "float xradius" 1 "float yradius" 1
      Integrator "path" "integer maxdepth" 7
      WorldBegin LightSource "infinite" "rgb L" [1 2 3] )" + pbrt_triangle}});
  const Settings& settings = setup->settings;
  CHECK(warnings_of(scene).empty());
  CHECK(std::tuple(settings.width, settings.height, setup->samples, settings.max_bounces) ==
        std::tuple(100, 200, 15, 7));
  CHECK(std::tuple(settings.crop->left, settings.crop->width, settings.crop->height) == std::tuple(10, 40, 50));
  CHECK((settings.filter == PixelFilter::tent && settings.single_scatter));
  CHECK((near(settings.aperture, 0.1) && near(settings.focus_distance, 4)));
  CHECK(near(std::tan(settings.camera.fov * pi / 360), 2 * std::tan(pi / 6)));  // the angle is the shorter side's
  CHECK(near(setup->lighting.sky_radiance, {3, 6, 9}));

  const RenderSetup plain = *load_with_setup(world(pbrt_triangle)).setup;
  CHECK(std::tuple(plain.settings.width, plain.samples, plain.settings.max_bounces) == std::tuple(1280, 16, 5));
  CHECK(plain.settings.filter == PixelFilter::gaussian);
  CHECK(!load_with_setup({{"a.ply", pbrt_ply}}).setup);
}

TEST_CASE("A large sphere is closed, and is finest near the camera") {
  const Scene scene = load(world(R"(Translate 300 -400 1200 Shape "sphere" "float radius" 1299)"));
  std::map<std::array<Double3, 2>, int> edges;
  double nearest = HUGE_VAL;
  for (const auto& corners : triangles_of(scene)) {
    const Double3 middle = (corners[0] + corners[1] + corners[2]) * (1.0 / 3);
    nearest = std::min(nearest, length(middle));
    if (length(middle) < 30) CHECK(1299 - length(middle - Double3{300, -400, 1200}) < 3e-4 * length(middle));
    for (std::size_t i = 0; i < 3; ++i)
      ++edges[{std::min(corners[i], corners[(i + 1) % 3]), std::max(corners[i], corners[(i + 1) % 3])}];
  }
  CHECK(nearest < 3);
  CHECK(std::ranges::all_of(edges, [](const auto& edge) { return edge.second == 2; }));
}

TEST_CASE("A bilinear patch has its own coordinates and its whole power") {
  const Scene scene = load(world(R"(AreaLightSource "diffuse" "rgb L" [1 1 1] "float power" 10
      Texture "t" "spectrum" "checkerboard" Material "diffuse" "texture reflectance" "t"
      Shape "bilinearmesh" "point3 P" [0 0 0 2 0 0 0 2 0 2 2 0] "integer indices" [0 1 2 3])"));
  CHECK(near(scene.materials.at(0).emission[1], 10 / (4 * pi)));
  const Primitive& patch = scene.meshes.at(0).primitives.at(0);
  for (std::size_t i = 0; i < patch.positions.size(); ++i)
    CHECK(patch.uvs[0].at(i) == Float2{patch.positions[i][0] / 2, 1 - patch.positions[i][1] / 2});
}

TEST_CASE("A black light still counts as the scene's own, and a spot that cannot be honoured is named") {
  CHECK(!load_with_setup(world(pbrt_triangle)).setup->has_lights);
  for (const char* light : {R"(LightSource "infinite")", R"(AreaLightSource "diffuse")"})
    CHECK(load_with_setup(world(fmt::format(R"({} "rgb L" [0 0 0] {})", light, pbrt_triangle))).setup->has_lights);
  const Scene spot = with_pbrt_material(R"(Scale 2 1 1 LightSource "spot" "float coneangle" 150)");
  CHECK_THAT(warnings_of(spot), says("ends at 90 degrees") && says("does not stretch"));
}

TEST_CASE("pbrt's left-handed camera keeps its picture") {
  for (const auto& [before, is_right] : {std::pair("", false), {"Scale -1 1 1", true}}) {
    const Scene scene = load({{"a.pbrt", fmt::format(R"({} LookAt 0 0 5 0 0 0 0 1 0 Camera "perspective" WorldBegin
        LightSource "point" "point3 from" [1 0 0] {})",
                                                     before, pbrt_triangle)}});
    CHECK((share_of_width(scene.cameras.at(0), triangles_of(scene)[0][1]) > 0.5) == is_right);
    CHECK(near(scene.lights.at(0).position, triangles_of(scene)[0][1]));
  }
  const Scene shifted =
      load({{"a.pbrt", R"(Camera "perspective" "float screenwindow" [0 2 -1 1] WorldBegin )" + pbrt_triangle}});
  const Intrinsics own = shifted.cameras.at(0).intrinsics.value();
  CHECK(near(std::array{own.fx, own.fy, own.cx, own.cy}, {640, 360, 0, 360}));
}

TEST_CASE("pbrt's attributes, coordinate systems and objects place shapes") {
  const Scene scene = load(world(fmt::format(R"(
      ObjectInstance "early"
      AttributeBegin Translate 1 0 0 Rotate 90 0 0 1 CoordinateSystem "turned" NamedMaterial "red" {0} AttributeEnd
      ObjectBegin "early" Scale 2 2 2 {0} ObjectEnd
      CoordSysTransform "turned" ConcatTransform [1 0 0 0 0 1 0 0 0 0 1 0 0 0 7 1] ObjectInstance "early"
      MakeNamedMaterial "red" "string type" "diffuse" "rgb reflectance" [1 0 0])",
                                             pbrt_triangle)));
  const std::vector<Corners> all = triangles_of(scene);
  REQUIRE(all.size() == 3);
  CHECK(scene.meshes.size() == 2);
  CHECK(near(all[0][1], {1, 1, 0}));
  CHECK(near(all[1][1], {2, 0, 0}));
  CHECK(near(all[2][1], {1, 2, 7}));
  CHECK((scene.materials.at(0).name == "red" && scene.materials.at(1).base_color[0] == 0.5F));
}

TEST_CASE("An Include changes the graphics state, and an Import does not") {
  const Files part{
      {"parts/b.pbrt.gz", deflated(R"(Translate 0 0 3 Shape "plymesh" "string filename" "c.ply.gz")", true)},
      {"parts/c.ply.gz", deflated(pbrt_ply, true)}};
  for (const auto& [statement, z] : {std::pair("Include", 3.0), {"Import", 0.0}}) {
    const auto all =
        triangles_of(load(world(fmt::format(R"({} "parts/b.pbrt.gz" {})", statement, pbrt_triangle), part)));
    CHECK(near(all.at(0)[1], {2, 0, 3}));
    CHECK(near(all.at(1)[1], {1, 0, z}));
  }
}

TEST_CASE("Quadrics have their areas, face outwards, and share their meshes") {
  const auto area_and_volume = [](const std::string& shape) {
    std::array<double, 2> sums{};
    for (const auto& [a, b, c] : triangles_of(load(world(shape)))) {
      sums[0] += length(cross(b - a, c - a)) / 2;
      sums[1] += dot(a, cross(b, c)) / 6;
    }
    return sums;
  };
  CHECK(near(area_and_volume(R"(Shape "sphere")"), {4 * pi, 4 * pi / 3}, 0.01));
  CHECK(near(area_and_volume(R"(Shape "sphere" "float radius" 2 "float zmin" 1 "float phimax" 90)"), {pi, 2 * pi / 3},
             0.01));
  CHECK(near(area_and_volume(R"(Attribute "shape" "float height" 3 Shape "disk" "float innerradius" 0.5)"),
             {0.75 * pi, 0.75 * pi}, 0.01));
  CHECK(near(area_and_volume(R"(ReverseOrientation Shape "cylinder" "float radius" 0.5)"), {2 * pi, -pi / 3}, 0.01));
  const Scene two = load(world(R"(Shape "sphere" Translate 5 0 0 Shape "sphere" "float radius" 2)"));
  CHECK((two.meshes.size() == 1 && two.instances.size() == 2 && two.warnings.empty()));
  CHECK(near(bounding_box(two).high, {7, 2, 2}));
}

TEST_CASE("A mesh's normals decide which side emits") {
  CHECK(area_of(load(world(pbrt_triangle)))[2] > 0);
  CHECK(area_of(load(world(pbrt_triangle + R"("normal N" [0 0 -1 0 0 -1 0 0 -1])")))[2] < 0);
}

TEST_CASE("pbrt's materials map onto the one material") {
  const Material gold =
      pbrt_material(R"("conductor" "spectrum eta" "metal-Au-eta" "spectrum k" "metal-Au-k" "float roughness" 0.0625)");
  CHECK((gold.metallic == 1 && near(gold.roughness, 0.5) && near(gold.base_color, {0.96, 0.79, 0.32}, 0.04)));
  const Material brushed =
      pbrt_material(R"("conductor" "float uroughness" 0.04 "float vroughness" 0.28 "bool remaproughness" "false")");
  CHECK(near(std::array{brushed.roughness, brushed.anisotropy, brushed.anisotropy_rotation}, {0.2, 0.5, pi / 2}));

  // Diffuse light inside glass of index 1.5 is reflected back by 59.6%.
  const std::string coated = R"("coateddiffuse" "rgb reflectance" [1 0.5 0] )";
  CHECK(near(pbrt_material(coated + R"("float thickness" 0 "integer maxdepth" 200)").base_color, {1, 0.202 / 0.702, 0},
             2e-3));
  CHECK(pbrt_material(coated).base_color[0] < 0.9);

  const Material glass = pbrt_material(R"("dielectric" "spectrum eta" "glass-BK7")");
  CHECK((glass.solid && glass.transmission == 1 && near(glass.ior, 1.5168) && near(glass.dispersion, 0.3117)));
  const Material pane = pbrt_material(R"("thindielectric")");
  CHECK((!pane.solid && near(0.04 * pane.specular_color[0], 0.04 + 0.96 * 0.96 * 0.04 / (1 - 0.04 * 0.04))));
  const Scene bubble = with_pbrt_material(R"(Material "dielectric" "float eta" 0.5)");
  CHECK((bubble.materials.at(0).ior == 2 && area_of(bubble)[2] < 0 && bubble.warnings.empty()));

  const Material leaf =
      pbrt_material(R"("diffusetransmission" "rgb reflectance" [0.1 0.2 0] "rgb transmittance" [0.3 0.6 0])");
  CHECK(near(widen(leaf.base_color) * (1 - leaf.diffuse_transmission), {0.1, 0.2, 0}));
  CHECK(near(widen(leaf.diffuse_transmission_color) * leaf.diffuse_transmission, {0.3, 0.6, 0}));

  const Material mixed = with_pbrt_material(R"(MakeNamedMaterial "a" "string type" "diffuse"
      MakeNamedMaterial "b" "string type" "conductor" "rgb reflectance" [1 1 1] "float roughness" 0.0625
      Material "mix" "string materials" ["a" "b"] "float amount" 0.25)")
                             .materials.at(0);
  CHECK(near(std::array{mixed.metallic, mixed.roughness, mixed.base_color[0]}, {0.25, 0.5, 0.625}));
}

TEST_CASE("Spectra and blackbodies become RGB") {
  CHECK(near(pbrt_material(R"("diffuse" "spectrum reflectance" [300 0.4 900 0.4])").base_color, {0.4, 0.4, 0.4}));
  const Scene red = with_pbrt_material(R"(Material "diffuse" "spectrum reflectance" "red.spd")",
                                       {{"red.spd", "# nm\n300 0\n590 0\n600 1\n900 1\n"}});
  CHECK((red.materials.at(0).base_color[0] > 0.7 && red.materials.at(0).base_color[1] < 0.05));
  const auto glow = [](const std::string& radiance) {
    return with_pbrt_material(R"(AreaLightSource "diffuse" "float scale" 2 )" + radiance).materials.at(0).emission;
  };
  // Illuminant A is a blackbody of 2856 K.
  CHECK(near(glow(R"("spectrum L" "stdillum-A")"), {3.69, 1.652, 0.467}, 0.01));
  CHECK(near(glow(R"("blackbody L" 2856)"), {3.69, 1.652, 0.467}, 0.04));
  CHECK(near(glow(R"("float power" 5)"), Double3{1, 1, 1} * (2 * 5 / (0.5 * pi))));
}

TEST_CASE("Textures stay images where they can, and are baked where they cannot") {
  const Files image{{"t.pfm", grey_pfm(2, {0.2F, 0.4F, 0.6F, 0.8F})}};
  const std::string textures = R"(Texture "t" "spectrum" "imagemap" "string filename" "t.pfm" "float uscale" 2
      Texture "half" "spectrum" "scale" "texture tex" "t" "float scale" 0.5
      Texture "checks" "spectrum" "checkerboard" "rgb tex1" [1 0 0] "rgb tex2" [0 0 1] "float uscale" 4 "float vscale" 4
      Texture "both" "spectrum" "mix" "texture tex1" "t" "texture tex2" "checks" "float amount" 0.5
      Material "diffuse" "texture reflectance" )";
  const auto red_at = [&](const std::string& name, float u, float v_upwards) {
    const Scene scene = with_pbrt_material(textures + name, image);
    const Material& only = scene.materials.at(0);
    const float red = texel_of(scene, only.base_color_texture, u, 1 - v_upwards)[0];
    return only.base_color[0] * (name == R"("half")" ? red : linear_of_srgb(red));
  };
  CHECK(with_pbrt_material(textures + R"("half")", image).bitmaps.at(0).name.ends_with("t.pfm"));
  CHECK(near(red_at(R"("half")", 0.375F, 0.25F), 0.4));
  CHECK((red_at(R"("checks")", 0.1F, 0.1F) == 1 && red_at(R"("checks")", 0.3F, 0.1F) == 0));
  CHECK(near(red_at(R"("both")", 0.125F, 0.24F), 0.5 * 0.6 + 0.5, 0.01));

  const Scene cut = load(
      world(R"(Texture "t" "float" "imagemap" "string filename" "t.png" )" + pbrt_triangle + R"("texture alpha" "t")",
            {{"t.png", png(bytes({255, 255, 255, 51}))}}));
  CHECK(cut.materials.at(0).alpha_mode == AlphaMode::blend);
  CHECK(near(texel_of(cut, cut.materials[0].base_color_texture, 0, 0)[3], 0.2));
}

TEST_CASE("A material that is repeated for each shape is baked once, and one that differs is baked again") {
  const auto shape = [](int index, const char* of_texture, const char* of_material) {
    return fmt::format(R"(Texture "t{0}" "spectrum" "imagemap" "string filename" "t.pfm" {1}
        Material "coateddiffuse" "texture reflectance" "t{0}" {2} {3})",
                       index, of_texture, of_material, pbrt_triangle);
  };
  const auto textures = [](const std::string& statements) {
    const Scene scene = load(world(statements, {{"t.pfm", grey_pfm(2, {0.2F, 0.4F})}}));
    std::set<std::uint32_t> bitmaps;
    for (const Material& each : scene.materials) bitmaps.insert(each.base_color_texture.value().bitmap);
    return bitmaps.size();
  };
  const std::string first = shape(0, "", "");
  CHECK(textures(first + shape(1, "", "") + shape(2, "", "")) == 1);
  for (const char* change : {R"("float uscale" 2)", R"("float scale" 0.5)", R"("bool invert" true)"})
    CHECK(textures(first + shape(1, change, "")) == 2);
  for (const char* change : {R"("float eta" 2)", R"("float thickness" 0.5)", R"("float roughness" 0.5)"})
    CHECK(textures(first + shape(1, "", change)) == 2);
}

TEST_CASE("A bump map's slope follows the size of its surface") {
  for (const double size : {1.0, 4.0}) {
    const Scene scene = load(world(fmt::format(R"(Scale {0} {0} {0}
        Texture "h" "float" "imagemap" "string filename" "h.pfm" "float scale" 0.1
        Material "diffuse" "texture displacement" "h" {1} "point2 uv" [0 0 1 0 0 1])",
                                               size, pbrt_triangle),
                                   {{"h.pfm", grey_pfm(4, {0, 0.25F, 0.5F, 0.75F})}}));
    const Material& bumpy = scene.materials.at(0);
    const Float4 texel = texel_of(scene, bumpy.normal_texture, 0.4F, 0.5F);
    CHECK(near((2 * texel[0] - 1) * bumpy.normal_scale / (2 * texel[2] - 1), -0.1 / size));
    CHECK(near(first_primitive(scene).tangents.at(0), {1, 0, 0, 1}));
  }
}

TEST_CASE("An equal-area sky has +Z in its middle, and turns with its transform") {
  std::vector<float> texels(64);
  for (std::size_t i = 0; i < texels.size(); ++i) texels[i] = static_cast<float>(i);
  const auto sky = [&](const std::string& before) {
    return load_with_setup(world(before + R"( LightSource "infinite" "string filename" "s.pfm" )" + pbrt_triangle,
                                 {{"s.pfm", grey_pfm(8, texels)}}))
        .setup->lighting;
  };
  CHECK(sky_toward(sky(""), {0.1, 0.1, 1}) == 4 * 8 + 4);
  CHECK(sky_toward(sky(""), {1, -0.1, 0.1}) == 3 * 8 + 7);
  CHECK(sky_toward(sky(""), {-0.1, 0.1, -1}) == 7 * 8);
  CHECK(sky_toward(sky(R"(LightSource "infinite" Rotate 90 0 1 0)"), {1, 0.1, -0.1}) == 1 + 4 * 8 + 4);
  CHECK_THAT(refusal(world(R"(LightSource "infinite" "string filename" "s.pfm" )" + pbrt_triangle,
                           {{"s.pfm", grey_pfm(2, {1, 1})}})),
             says("line 2: the sky map is not an equal-area square"));
}

TEST_CASE("A spot light keeps its power under another falloff") {
  const Light spot =
      with_pbrt_material(R"(LightSource "spot" "point3 to" [0 -1 0] "float power" 10 "float conedeltaangle" 20)")
          .lights.at(0);
  const double inner = std::cos(spot.inner_cone);
  CHECK(near(spot.direction, {0, -1, 0}));
  CHECK(near(spot.outer_cone, pi / 6));
  CHECK(near(spot.intensity[0] * 2 * pi * (1 - inner + (inner - std::cos(spot.outer_cone)) / 3), 10, 1e-3));
}

TEST_CASE("What pbrt has and warpath lacks is named with its file and line") {
  const Scene scene = load(world(R"(Include "b.pbrt"
      MakeNamedMedium "smoke" "string type" "cloud"
      AttributeBegin MediumInterface "smoke" "" Material "interface" Shape "sphere" AttributeEnd
      Material "measured" "string filename" "a.bsdf"
      )" + pbrt_triangle + R"("float radios" 1)",
                                 {{"b.pbrt", "\nShape \"curve\"\nShape \"curve\""}}));
  CHECK(triangles_of(scene).size() == 1);
  CHECK_THAT(warnings_of(scene),
             says("b.pbrt, line 2 and 1 more: the shape \"curve\"") && says("a.pbrt, line 3: the medium \"cloud\"") &&
                 says("a.pbrt, line 5: the material \"measured\"") && says("a.pbrt, line 6: \"radios\" of the shape"));
}

TEST_CASE("Of a repeated parameter the last counts, as in pbrt") {
  const auto [scene, setup] = load_with_setup({{"a.pbrt", R"(Film "rgb" "integer xresolution" 8
      "integer xresolution" 16 WorldBegin )" + pbrt_triangle}});
  CHECK(setup->settings.width == 16);
  CHECK_THAT(warnings_of(scene), says("line 1: \"xresolution\" of the film"));
}

TEST_CASE("Only an option of pbrt that changes the picture gives a warning") {
  const auto warnings = [](const std::string& option) { return warnings_of(with_pbrt_material("Option " + option)); };
  CHECK_THAT(warnings(R"("bool forcediffuse" true)"), says("forcediffuse"));
  CHECK_THAT(warnings(R"("disablepixeljitter" true)"), says("disablepixeljitter"));
  CHECK(warnings(R"("forcediffuse" false)").empty());
  CHECK(warnings(R"("disabletexturefiltering" true)").empty());
}

TEST_CASE("A fault in a pbrt scene is refused with its line") {
  const std::pair<const char*, const char*> faults[] = {
      {"Shap", "\"Shap\" is not a statement"},
      {"Translate 1 2", "the file ends before a number"},
      {"Translate 0,5 0 0", "\"0,5\" has a comma"},
      {"Scale nan 1 1", "\"nan\" is not a finite number"},
      {"Shape \"sphere\n\"", "a string has no closing quote"},
      {R"(Shape "sphere" "radius" 1)", "\"radius\" is not a type and a name"},
      {R"(Shape "sphere" "float radius" [1 2])", "\"radius\" must be one number"},
      {R"(Shape "trianglemesh" "point3 P" [0 0 0] "integer indices" [0 0 1])", "\"indices\" uses vertex 1 of 1"},
      {R"(Shape "plymesh" "string filename" "b.ply")", "\"b.ply\" was not found"},
      {R"(NamedMaterial "a" Shape "disk")", "there is no material \"a\""},
      {R"(ObjectInstance "a")", "there is no object \"a\""},
      {"AttributeBegin\n", "AttributeBegin has no AttributeEnd"},
      {"AttributeBegin ObjectEnd", "ObjectEnd has no ObjectBegin"},
      {R"(Film "image")", "this is a scene for pbrt-v3"},
      {R"(Film "rgb" "integer xresolution" 65537)", "\"xresolution\" is 65537"},
      {R"(Include "a.pbrt")", "\"a.pbrt\" includes itself"},
      {R"(Texture "t" "float" "scale" "texture tex" "t" Shape "disk" "texture alpha" "t")", "65 levels"}};
  for (const auto& [text, cause] : faults) CHECK_THAT(refusal(world(text)), says(std::string(": line 2: ") + cause));
  CHECK_THAT(refusal(world(R"(Include "b.pbrt")", {{"b.pbrt", "\r\n\r\n]"}})), says("b.pbrt, line 3: "));
  const std::string packed = deflated(pbrt_ply, true);
  CHECK_THAT(
      refusal(world(R"(Shape "plymesh" "string filename" "b.gz")", {{"b.gz", packed.substr(0, packed.size() - 9)}})),
      says("line 2: \"b.gz\": its compressed data is truncated"));
  CHECK_THAT(refusal({{"a.pbrt", utf16(pbrt_triangle)}}), says("UTF-16"));
}

TEST_CASE("Includes and attributes nest only so far") {
  Files chain;
  for (int i = 0; i < 40; ++i) chain.emplace_back(fmt::format("{}.pbrt", i), fmt::format("Include \"{}.pbrt\"", i + 1));
  CHECK_THAT(refusal(chain), says("33 levels of included files are past the limit of 32"));
  std::string nested;
  for (int i = 0; i < 1025; ++i) nested += "AttributeBegin ";
  CHECK_THAT(refusal(world(nested)), says("past the limit of 1024"));
}

TEST_CASE("A pbrt scene saved on Windows gives the same triangles") {
  const Scene scene =
      load({{"a.pbrt", "\xEF\xBB\xBF# note\r\nShape \"plymesh\"\r\n\"string filename\" \"Meshes\\new.ply\"\r\n"},
            {"meshes/new.ply", pbrt_ply}});
  CHECK((near(area_of(scene), {0, 0, 2}) && scene.warnings.empty()));
}

TEST_CASE("A confined pbrt scene reads nothing outside its folder") {
  const ScratchFolder folder;
  folder.write("b.pbrt", pbrt_triangle);
  folder.write("b.ply", pbrt_ply);
  folder.write("b.spd", "400 1 700 1");
  folder.write("b.pfm", grey_pfm(1, {1}));
  const LoadOptions confined{.confine = folder / "in"};
  for (const std::string text : {R"(Include "../b.pbrt")", R"(Shape "plymesh" "string filename" "../b.ply")",
                                 R"(LightSource "point" "spectrum I" "../b.spd" Shape "disk")"}) {
    CHECK_NOTHROW(load_scene(folder.write("in/a.pbrt", text)));
    CHECK_THROWS_WITH(load_scene_file(folder / "in/a.pbrt", confined).scene, says("not found inside the folder"));
  }
  folder.write("in/a.pbrt", R"(LightSource "infinite" "string filename" "../b.pfm" Shape "disk")");
  CHECK(load_scene_file(folder / "in/a.pbrt").setup->lighting.sky_map);
  CHECK(!load_scene_file(folder / "in/a.pbrt", confined).setup->lighting.sky_map);
}

}  // namespace
}  // namespace warpath::test
