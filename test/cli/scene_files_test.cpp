// Rendering pbrt's and Mitsuba's scenes: the file's settings, the options that win over them, and round trips.
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <nlohmann/json.hpp>

#include "test/cli/program.h"

namespace warpath::test {
namespace {

constexpr const char* grey_wall = R"(<scene version="3.0.0">
  <default name="spp" value="3"/>
  <integrator type="path"><integer name="max_depth" value="4"/></integrator>
  <sensor type="perspective">
    <transform name="to_world"><lookat origin="0,0,1" target="0,0,0" up="0,1,0"/></transform>
    <sampler type="independent"><integer name="sample_count" value="$spp"/></sampler>
    <film type="hdrfilm"><integer name="width" value="6"/><integer name="height" value="4"/><rfilter type="tent"/></film>
  </sensor>
  <emitter type="constant"><rgb name="radiance" value="2"/></emitter>
  <shape type="rectangle"/>
</scene>)";

// Textures, a normal map, a mask, plastic, metal, absorbing glass, instances, a lamp and a sun.
constexpr const char* still_life = R"(
  LookAt 1 3 6  0 0.3 0  0 1 0
  Camera "perspective" "float fov" 35
  Film "rgb" "integer xresolution" 32 "integer yresolution" 32
  Sampler "halton" "integer pixelsamples" 64
  PixelFilter "triangle" "float xradius" 1 "float yradius" 1
  WorldBegin
  LightSource "distant" "point3 from" [2 3 1] "point3 to" [0 0 0]
  Texture "checks" "spectrum" "checkerboard" "rgb tex1" [0.8 0.2 0.1] "rgb tex2" [0.1 0.3 0.8] "float uscale" 4
  Texture "holes" "float" "checkerboard" "float uscale" 2 "float vscale" 2
  MakeNamedMedium "tea" "string type" "homogeneous" "rgb sigma_a" [0.2 1 2] "rgb sigma_s" [0 0 0]
  ObjectBegin "card"
    Material "diffuse" "string normalmap" "tilt.pfm"
    Shape "bilinearmesh" "point3 P" [0 0 0  1 0 0  0 1 0  1 1 0] "texture alpha" "holes"
  ObjectEnd
  ObjectInstance "card"
  AttributeBegin Translate 0.6 1 -1 ObjectInstance "card" AttributeEnd
  Material "conductor" "rgb reflectance" [0.9 0.6 0.2] "float roughness" 0.05
  Shape "bilinearmesh" "point3 P" [-2 0 -1  0 0 -2  -2 2 -1  0 2 -2]
  AttributeBegin
    Material "dielectric" MediumInterface "tea" "" Translate -1 0.6 1 Shape "sphere" "float radius" 0.5
  AttributeEnd
  Material "coateddiffuse" "rgb reflectance" [0.2 0.7 0.3] "float roughness" 0.02
  Shape "bilinearmesh" "point3 P" [0.3 0.1 2.5  2 0.1 2.5  0.3 0.1 0.5  2 0.1 0.5]
  Material "diffuse" "texture reflectance" "checks"
  Shape "bilinearmesh" "point3 P" [-3 0 3  3 0 3  -3 0 -3  3 0 -3]
  AreaLightSource "diffuse" "rgb L" [3 3 3]
  Shape "bilinearmesh" "point3 P" [-1 3 -1  1 3 -1  -1 3 1  1 3 1])";

// Coloured fog around the camera, a grid in a null sphere, a medium in glass, copper, and a sphere light.
constexpr const char* misty = R"(
  MakeNamedMedium "mist" "string type" "homogeneous" "rgb sigma_a" [0.01 0.02 0.04] "rgb sigma_s" [0.05 0.05 0.05]
    "float g" 0.4
  MediumInterface "mist"
  LookAt 0 2 6  0 0.6 0  0 1 0
  Camera "perspective" "float fov" 35
  Film "rgb" "integer xresolution" 24 "integer yresolution" 24
  Sampler "halton" "integer pixelsamples" 64
  PixelFilter "box"
  WorldBegin
  MakeNamedMedium "smoke" "string type" "uniformgrid" "integer nx" 2 "integer ny" 2 "float density" [1 9 4 0]
    "point3 p0" [0 0 -1] "point3 p1" [2 2 1] "rgb sigma_a" [0.1 0.3 0.5]
  MakeNamedMedium "milk" "string type" "homogeneous" "string preset" "Skimmilk"
  Shape "bilinearmesh" "point3 P" [-3 0 3  3 0 3  -3 0 -3  3 0 -3]
  Material "conductor" "float roughness" 0.05
  Shape "bilinearmesh" "point3 P" [-2 0 -1  0 0 -2  -2 2 -1  0 2 -2]
  AttributeBegin Material "interface" MediumInterface "smoke" "mist" Translate 1 1.1 0 Shape "sphere" AttributeEnd
  AttributeBegin
    Material "dielectric" MediumInterface "milk" "mist" Translate -1 0.6 1 Shape "sphere" "float radius" 0.5
  AttributeEnd
  Material "diffuse" "rgb reflectance" [0 0 0]
  AreaLightSource "diffuse" "rgb L" [9 9 9]
  Translate -1 4 1 Shape "sphere")";

}  // namespace

TEST_CASE("A scene's file gives the settings that no option gives") {
  const ScratchFolder folder;
  folder.write("a.xml", grey_wall);
  const auto made = [&](const Words& options) {
    CHECK(run(folder, Words{"render", "a.xml", "-o", "a.exr"} + options).status == 0);
    return run(folder, {"info", "a.exr", "--json"}).json();
  };
  const nlohmann::json own = made({});
  CHECK((own["width"] == 6 && own["spp"] == 3 && own["mean_radiance"] == Catch::Approx(1).epsilon(1e-3)));
  CHECK((own["settings"]["filter"] == "tent" && own["settings"]["max-bounces"] == "3"));
  CHECK(own["settings"]["single-scatter"] == "on");

  // Each of these but the size and the sky names warpath's own default.
  const nlohmann::json given =
      made({"--spp=256", "--filter=box", "--max-bounces=1024", "--single-scatter=false", "--size=2x2", "--env=4,4,4"});
  CHECK((given["width"] == 2 && given["spp"] == 256 && given["mean_radiance"] == Catch::Approx(2).epsilon(1e-3)));
  CHECK((given["settings"]["filter"] == "box" && given["settings"]["max-bounces"] == "1024"));
  CHECK(given["settings"]["single-scatter"] == "off");
  CHECK(made({"--env-scale=3"})["mean_radiance"] == Catch::Approx(3).epsilon(1e-3));

  const nlohmann::json longer = made({"-D", "spp=5"});
  CHECK(longer["spp"] == 5);
  made({"--checkpoint-every=100"});
  CHECK(made({"-Dspp=5", "--resume"})["pixel_hash"] == longer["pixel_hash"]);
  CHECK(run(folder, {"info", "a.xml", "--json", "-D", "spp=9"}).json()["setup"]["spp"] == 9);
  CHECK(run(folder, {"info", "a.xml", "-D", "spp"}).refused_for("NAME=VALUE"));
  CHECK(run(folder, {"info", "a.xml", "-D", "ssp=1"}).refused_for("-D sets \"ssp\""));
}

TEST_CASE("Glass inside closed glass refracts by the index that the file gives it") {
  const ScratchFolder folder;
  folder.write("a.xml", R"(<scene version="3.0.0">
    <sensor type="perspective">
      <float name="fov" value="0.1"/>
      <transform name="to_world"><lookat origin="0.2,0.1,5" target="0.2,0.1,0" up="0,1,0"/></transform>
    </sensor>
    <shape type="cube"><bsdf type="dielectric"><float name="int_ior" value="2"/></bsdf></shape>
    <shape type="cube">
      <transform name="to_world"><scale value="0.5"/></transform>
      <bsdf type="dielectric"><float name="int_ior" value="4"/><float name="ext_ior" value="2"/></bsdf>
    </shape>
    <shape type="rectangle"><transform name="to_world"><translate z="-2"/></transform><emitter type="area"/></shape>
  </scene>)");
  REQUIRE(run(folder, {"render", "a.xml", "-o", "a.exr", "--size=4x4", "--spp=1024"}).status == 0);
  // Four faces that each reflect R = 1/9 pass 1 / (1 + 4 R / (1 - R)). The outer two alone would pass 0.8.
  CHECK(run(folder, {"info", "a.exr", "--json"}).json()["mean_radiance"] == Catch::Approx(2.0 / 3).margin(0.02));
}

TEST_CASE("An export gives the same picture when it is imported") {
  const auto [peer, file] = GENERATE(std::pair("pbrt", "out/scene.pbrt"), std::pair("mitsuba", "out/scene.xml"));
  CAPTURE(peer);
  const ScratchFolder folder;
  constexpr std::array tilted{0.7F, 0.8F, 0.9F};
  folder.write("tilt.pfm", "PF\n1 1\n-1\n" + std::string(reinterpret_cast<const char*>(tilted.data()), sizeof tilted));
  folder.write("a.pbrt", still_life);
  const Words sky{"--env=studio", "--env-rotate=40"};
  REQUIRE(run(folder, Words{"render", "a.pbrt", "-o", "a.exr", "--strict"} + sky).status == 0);
  REQUIRE(run(folder, Words{"export", "a.pbrt", "out", "--to", peer} + sky).status == 0);
  const auto verdict = [&](const Words& options) {
    REQUIRE(run(folder, Words{"render", file, "-o", "b.exr", "--seed=1"} + options).status == 0);
    return nlohmann::json::parse(run(folder, {"compare", "b.exr", "a.exr", "--no-flip", "--json"}).out)["verdict"];
  };
  CHECK(verdict({}) == "noise");
  CHECK(verdict({"--env-rotate=90"}) == "different");
}

TEST_CASE("An export with media gives the same picture when it is imported") {
  const auto [peer, file] = GENERATE(std::pair("pbrt", "out/scene.pbrt"), std::pair("mitsuba", "out/scene.xml"));
  CAPTURE(peer);
  const ScratchFolder folder;
  folder.write("a.pbrt", misty);
  folder.write("clear.pbrt", std::string(R"(Integrator "path")") + misty);
  REQUIRE(run(folder, {"export", "a.pbrt", "out", "--to", peer}).status == 0);
  REQUIRE(run(folder, {"render", file, "-o", "b.exr", "--seed=1"}).status == 0);
  const auto verdict = [&](const char* original) {
    REQUIRE(run(folder, {"render", original, "-o", "a.exr", "--strict"}).status == 0);
    return nlohmann::json::parse(run(folder, {"compare", "b.exr", "a.exr", "--no-flip", "--json"}).out)["verdict"];
  };
  CHECK(verdict("a.pbrt") == "noise");
  CHECK(verdict("clear.pbrt") == "different");
}

}  // namespace warpath::test
