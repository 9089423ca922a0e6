// The media, subsurface materials and sphere lights of pbrt's and Mitsuba's scenes.
#include <numbers>

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/scene_file.h>

#include "host/import/description/sources.h"
#include "host/import/description/transforms.h"
#include "host/import/pbrt/nanovdb.h"
#include "host/scene/lights.h"
#include "host/scene/transform.h"
#include "host/system/files.h"
#include "test/import/inputs.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

const std::string one_triangle = R"( Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0] )";

// Its camera mirrors nothing.
Files pbrt(const std::string& statements, Files beside = {}) {
  beside.insert(beside.begin(), {"a.pbrt", "Scale -1 1 1 Camera \"perspective\" WorldBegin\n" + statements});
  return beside;
}

Files pbrt_medium(const std::string& parameters, const Files& beside = {}) {
  return pbrt(R"(Translate 10 0 0 MakeNamedMedium "m" "string type" )" + parameters +
                  R"( MediumInterface "m" "" Material "interface")" + one_triangle,
              beside);
}

Files media_xml(const std::string& elements, Files beside = {}, const char* version = "3.0.0") {
  beside.insert(beside.begin(), {"a.xml", fmt::format(R"(<scene version="{}"><integrator type="volpath"/>{}</scene>)",
                                                      version, elements)});
  return beside;
}

Files xml_grid(const std::string& file, const std::string& in_volume = "") {
  return media_xml(R"(<shape type="cube"><bsdf type="null"/><medium type="heterogeneous" name="interior">
      <float name="scale" value="3"/><volume type="gridvolume" name="sigma_t"><string name="filename" value="a.vol"/>)" +
                       in_volume + "</volume></medium></shape>",
                   {{"a.vol", file}});
}

std::string vol_header(std::uint32_t x, std::uint32_t y, std::uint32_t z, std::uint32_t channels = 1) {
  return "VOL\3" + bytes_of<std::uint32_t>({1, x, y, z, channels}) + bytes_of<float>({0, 0, 0, 4, 2, 1});
}

// A factor times its grid, at a point of the world.
Double3 value_at(const Medium& medium, const Float3& factor, const std::optional<VoxelGrid>& grid, const Double3& at) {
  const Double3 value = sample_grid(grid.value(), map_point(import::inverse(medium.box.value()), at));
  return {factor[0] * value[0], factor[1] * value[1], factor[2] * value[2]};
}

Double3 extinction_at(const Medium& medium, const Double3& at) {
  return value_at(medium, medium.extinction, medium.extinction_grid, at);
}

// NanoVDB 32.3 wrote it with ZIP. Voxel (x, y, z) lies at (1, 2, 3) + (x, y, z) / 2. "density" is x + 3 + 100 y + 1000
// z from (-2, 1, 3) to (9, 2, 5), and "temperature" is 3000 at (0, 1, 3).
std::string cloud_file() { return read_file(WARPATH_SEEDS "/nanovdb/cloud.nvdb"); }

TEST_CASE("pbrt's media lie on the sides that MediumInterface names, and around the camera") {
  const std::string text = R"(
      MakeNamedMedium "fog" "string type" "homogeneous" "rgb sigma_a" [1 0 0] "rgb sigma_s" [1 3 0] "float scale" 2
        "float g" 0.25 "rgb Le" [1 2 3] "float Lescale" 2
      MakeNamedMedium "milk" "string type" "homogeneous" "string preset" "Wholemilk"
      MediumInterface "fog" Camera "perspective" WorldBegin)" +
                           one_triangle + R"(Material "interface")" + one_triangle + R"(MediumInterface "milk" "fog")" +
                           one_triangle + R"(Material "dielectric" "float eta" 0.5)" + one_triangle;
  const Scene scene = load({{"a.pbrt", text}});
  CHECK(warnings_of(scene).empty());
  REQUIRE((scene.media.size() == 2 && scene.materials.size() == 3 && scene.camera_medium == 0U));
  const Medium& fog = scene.media[0];
  CHECK((near(fog.extinction, {4, 6, 0}) && near(fog.albedo, {0.5, 1, 0}) && near(fog.emission, {2, 4, 6})));
  CHECK((fog.anisotropy == 0.25F && !fog.box));
  CHECK(near(scene.media[1].extinction, {2.5511, 3.2124, 3.784}));
  CHECK(!scene.materials[0].media);
  const Material& boundary = scene.materials[1];
  CHECK((boundary.null_surface && boundary.media->inside == 1U && boundary.media->outside == 0U));
  const Material& bubble = scene.materials[2];  // it is turned inside out
  CHECK((bubble.relative_ior && bubble.media->inside == 0U && bubble.media->outside == 1U));
  CHECK(load({{"a.pbrt", R"(Integrator "path")" + text}}).media.empty());
}

TEST_CASE("pbrt's grids have their values at voxel centres, and half of them at the faces") {
  const std::string grid = R"("uniformgrid" "integer nx" 2 "float density" [2 6] "point3 p1" [4 1 1] )";
  const Medium smoke = load(pbrt_medium(grid + R"("rgb sigma_a" [0 1 2])")).media.at(0);
  CHECK(near(extinction_at(smoke, {11, 0.5, 0.5}), {2, 4, 6}));
  CHECK(near(extinction_at(smoke, {12, 0.5, 0.5})[0], 4));
  CHECK(near(extinction_at(smoke, {14, 0.5, 0.5})[0], 3));

  Files mirrored = pbrt_medium(grid);
  mirrored[0].second = replaced(mirrored[0].second, "Scale -1 1 1", "");
  CHECK(near(extinction_at(load(mirrored).media.at(0), {-13, 0.5, 0.5})[0], 12));

  const Medium ink = load(pbrt_medium(R"("rgbgrid" "integer nz" 2 "rgb sigma_a" [1 2 3 0 0 0]
      "rgb sigma_s" [3 2 1 0 0 0] "float scale" 2)"))
                         .media.at(0);
  CHECK(near(extinction_at(ink, {10.5, 0.5, 0.5}), {4, 4, 4}));
  CHECK(near(value_at(ink, ink.albedo, ink.albedo_grid, {10.5, 0.5, 0.5}), {0.75, 0.5, 0.25}));
}

TEST_CASE("A temperature glows as a blackbody whose peak is 1, on the scale of pbrt's film") {
  const Medium fire = load(pbrt_medium(R"("uniformgrid" "integer nx" 2 "float density" [1 1] "float Lescale" [2 2]
      "float temperature" [3600 1040] "float temperatureoffset" 1000 "float temperaturescale" 2)"))
                          .media.at(0);
  // At 5200 K the peak is at 557 nm, and Planck's law is about 1.5% below it over the luminous curve.
  const Double3 hot = value_at(fire, fire.emission, fire.emission_grid, {10.25, 0.5, 0.5});
  CHECK((near(dot(hot, {0.2126, 0.7152, 0.0722}) / (2 * 106.857), 0.985, 0.01) && hot[0] > hot[2]));
  CHECK(near(value_at(fire, fire.emission, fire.emission_grid, {10.75, 0.5, 0.5}), {0, 0, 0}));
}

TEST_CASE("A NanoVDB file gives its densities and temperatures in their places") {
  const std::string medium = R"("nanovdb" "string filename" "a.nvdb" "rgb sigma_a" [0 0 0] )";
  const Medium cloud = load(pbrt_medium(medium, {{"a.nvdb", cloud_file()}})).media.at(0);
  const auto voxel = [](double x, double y, double z) { return Double3{11 + x / 2, 2 + y / 2, 3 + z / 2}; };
  CHECK(near(extinction_at(cloud, voxel(-2, 1, 3))[0], 3101));
  CHECK(near(extinction_at(cloud, voxel(9, 2, 5))[0], 5212));
  CHECK(near(extinction_at(cloud, voxel(7.5, 2, 4))[0], 4210.5));
  CHECK(near(extinction_at(cloud, voxel(10, 2, 5))[0], 0));
  CHECK(value_at(cloud, cloud.emission, cloud.emission_grid, voxel(0, 1, 3))[0] > 1);
  CHECK(near(value_at(cloud, cloud.emission, cloud.emission_grid, voxel(1, 1, 3))[0], 0));
  CHECK_THAT(refusal(pbrt_medium(medium + R"("string gridname" "soot")", {{"a.nvdb", cloud_file()}})),
             says("no grid \"soot\""));
  CHECK_THAT(refusal(pbrt_medium(medium, {{"a.nvdb", cloud_file().substr(0, 500)}})), says("truncated"));
  CHECK_THAT(refusal(pbrt_medium(medium, {{"a.nvdb", " BDV"}})), says("not a NanoVDB file"));
}

TEST_CASE("A NanoVDB file without compression is read, and one with a wrong offset is refused") {
  const std::string packed = cloud_file();
  constexpr std::size_t record_end = 16 + 176 + sizeof "density";
  const std::string grid = import::decompress(packed.substr(packed.find("\x78\x9C")));
  std::string file = packed.substr(0, record_end) + grid;
  file.replace(12, 4, bytes_of<std::uint16_t>({1, 0}));
  file.replace(24, 8, bytes_of<std::uint64_t>({grid.size()}));
  const auto values = [](const std::string& bytes) {
    return import::pbrt::read_nanovdb(bytes, "density")->grid.values;
  };
  CHECK(values(file) == values(packed));

  constexpr std::size_t root = record_end + 672 + 64;
  const auto with = [&](std::size_t at, const std::string& part) {
    return std::string(file).replace(at, part.size(), part);
  };
  for (const std::size_t offset : {root - 40, root + 24, root + 72})
    CHECK_THROWS_WITH(values(with(offset, bytes_of<std::uint64_t>({0x7FFFFFFF}))), says("truncated"));
  CHECK_THROWS_WITH(values(with(root + 12, bytes_of<std::int32_t>({2000, 2000, 2000}))), says("past the limit"));
}

TEST_CASE("A subsurface material is a translucent boundary over a medium that has its reflectance") {
  const auto under = [](const std::string& parameters) {
    const Scene scene = load(pbrt(R"(Material "subsurface" )" + parameters + one_triangle));
    const Material& boundary = scene.materials.at(0);
    CHECK((boundary.diffuse_transmission == 1 && !boundary.solid && boundary.media->inside == 0U));
    CHECK((scene.media.at(0).subsurface && scene.warnings.empty()));
    return scene.media[0];
  };
  // Chandrasekhar's half space reflects 0.342 of diffuse light at an albedo of 0.8.
  const Medium wax = under(R"("rgb reflectance" [1 0.342 0] "rgb mfp" [1 2 4] "float scale" 0.5 "float eta" 1)");
  CHECK((near(wax.extinction, {2, 1, 0.5}) && near(wax.albedo, {1, 0.8, 0}, 0.015)));
  const Medium skin = under(R"("string name" "Skin1" "float scale" 10)");
  CHECK((near(skin.extinction, {7.72, 10.5, 14.9}) && skin.albedo[0] > skin.albedo[1]));
  CHECK(under(R"("rgb sigma_a" [0.032 0.17 0.48] "rgb sigma_s" [0.74 0.88 1.01])").albedo == skin.albedo);
  CHECK_THAT(refusal(pbrt(R"(Material "subsurface" "string name" "Cheese")" + one_triangle)),
             says("measured substance"));
}

TEST_CASE("Mitsuba's media lie inside and outside shapes, and around the sensor") {
  const Files files = media_xml(R"(<medium type="homogeneous" id="fog"><rgb name="sigma_t" value="1, 0.5, 0"/>
      <float name="scale" value="4"/><phase type="hg"/></medium>
      <sensor type="perspective"><ref id="fog"/></sensor>
      <shape type="cube"><bsdf type="dielectric"/><ref name="exterior" id="fog"/></shape>
      <shape type="cube"><bsdf type="null"/><medium type="heterogeneous" name="interior">
        <volume type="constvolume" name="sigma_t"><float name="value" value="2"/>
        <transform name="to_world"><scale value="3"/></transform></volume></medium></shape>)");
  const Scene scene = load(files);
  CHECK(warnings_of(scene).empty());
  REQUIRE((scene.media.size() == 2 && scene.camera_medium == 0U));
  const Medium& fog = scene.media[0];
  CHECK((near(fog.extinction, {4, 2, 0}) && fog.albedo[0] == 0.75F && fog.anisotropy == 0.8F && !fog.box));
  CHECK((!scene.materials[0].media->inside && scene.materials[0].media->outside == 0U));
  CHECK((scene.materials[1].null_surface && scene.materials[1].media->inside == 1U));
  CHECK((scene.media[1].extinction[0] == 2 && near(map_point(scene.media[1].box.value(), {1, 1, 1}), {3, 3, 3})));

  const Scene plain = load({{"a.xml", replaced(files[0].second, "volpath", "path")}});
  CHECK((plain.media.empty() && plain.instances.size() == 1));
  const Scene old = load(media_xml(R"(<shape type="cube"><medium type="homogeneous" name="interior">
      <spectrum name="sigmaA" value="1"/><spectrum name="sigmaS" value="3"/></medium></shape>)",
                                   {}, "0.6.0"));
  CHECK((old.materials.at(0).null_surface && old.media.at(0).extinction[0] == 4 && old.media[0].albedo[0] == 0.75F));
}

TEST_CASE("A .vol grid is placed by its transform, and by its own box if the scene asks") {
  const std::string file = vol_header(2, 1, 1) + bytes_of<float>({1, 5});
  const std::string moved = R"(<transform name="to_world"><translate x="10"/></transform>)";
  CHECK(near(extinction_at(load(xml_grid(file, moved)).media.at(0), {10.5, 0.5, 0.5})[0], 9));
  const Scene boxed = load(xml_grid(file, moved + R"(<boolean name="use_grid_bbox" value="true"/>)"));
  CHECK(near(extinction_at(boxed.media.at(0), {13, 1, 0.5})[0], 15));

  const Scene clamped = load(xml_grid(vol_header(2, 1, 1) + bytes_of<float>({-1, NAN})));
  CHECK(clamped.media.at(0).extinction_grid->values == std::vector<float>{0, 0});
  CHECK_THAT(warnings_of(clamped), says("out of range"));
}

TEST_CASE("A grid that is too large, too short or outside the confining folder is refused") {
  CHECK_THAT(refusal(xml_grid(vol_header(1024, 1024, 1025))), says("past the limit of 1073741824"));
  CHECK_THAT(refusal(xml_grid(vol_header(1024, 1024, 1024))), says("\"a.vol\"") && says("truncated"));
  CHECK_THAT(refusal(xml_grid(vol_header(1, 0, 1))), says("no voxels"));
  CHECK_THAT(refusal(xml_grid(vol_header(1, 1, 1, 6))), says("6 channels"));
  const std::string grid = R"("uniformgrid" "float density" [1] "integer nx" 2000 )";
  CHECK_THAT(refusal(pbrt_medium(grid)), says("must be 2000 numbers"));
  CHECK_THAT(refusal(pbrt_medium(grid + R"("integer ny" 2000 "integer nz" 2000)")), says("past the limit"));
  CHECK_THAT(refusal(pbrt_medium(R"("uniformgrid" "float density" [1] "point3 p1" [1 0 1])")), says("flat"));

  const ScratchFolder folder;
  folder.write("a.vol", vol_header(1, 1, 1) + bytes_of<float>({1}));
  folder.write("a.nvdb", cloud_file());
  folder.write("in/a.xml", replaced(xml_grid("")[0].second, "a.vol", "../a.vol"));
  folder.write("in/a.pbrt", pbrt_medium(R"("nanovdb" "string filename" "../a.nvdb")")[0].second);
  for (const char* name : {"in/a.xml", "in/a.pbrt"}) {
    CHECK(load_scene(folder / name).media.size() == 1);
    CHECK_THROWS_WITH(load_scene_file(folder / name, {.confine = folder / "in"}).scene, says("LoadOptions::confine"));
  }
}

TEST_CASE("A round sphere that emits outwards is a light around a dark mesh, unless there are many") {
  const std::string lamp = R"(AreaLightSource "diffuse" "rgb L" [1 2 3] )";
  const Scene scene = load(pbrt(lamp + R"("float power" 8 Translate 1 2 3 Shape "sphere" "float radius" 2)"));
  const Light& light = scene.lights.at(0);
  CHECK((light.kind == Light::Kind::sphere && light.radius == 2 && near(light.position, {1, 2, 3})));
  CHECK(near(light.intensity[1], 2 * 8 / (16 * std::numbers::pi * std::numbers::pi)));
  CHECK((scene.materials.at(0).emission == Float3{} && scene.materials[0].base_color[0] == 0.5F));
  const double radius = length(column(scene.instances.at(0).to_world, 0));
  CHECK((radius < 2 && radius > 1.998));

  std::string many;
  for (int i = 0; i < 16; ++i) many += R"(Translate 3 0 0 Shape "sphere" )";
  for (const std::string& other : {many, std::string("Scale 1 2 1"), std::string("ReverseOrientation"),
                                   std::string(R"("bool twosided" true)"), std::string(R"(Material "dielectric")")}) {
    const Scene kept = load(pbrt(lamp + other + R"( Shape "sphere")"));
    CHECK((kept.lights.empty() && kept.materials.at(0).emission == Float3{1, 2, 3}));
  }
}

TEST_CASE("Mitsuba's sun is sampled as a disc") {
  const Scene scene = load(media_xml(R"(<emitter type="sunsky"/><shape type="cube"/>)"));
  CHECK((is_sized(scene.lights.at(0)) && near(scene.lights[0].angle, 0.00935)));
}

TEST_CASE("A conductor has its Fresnel term's values head on and at 82 degrees") {
  const Material metal =
      load(pbrt(R"(Material "conductor" "rgb eta" [1.5 1 1] "rgb k" [7 7 7])" + one_triangle)).materials.at(0);
  CHECK(near(metal.base_color[0], 49.25 / 55.25));
  CHECK(near(std::lerp(metal.base_color[0], 1, std::pow(6.0 / 7, 5)) * metal.edge_tint[0], 0.8161, 1e-3));
}

}  // namespace
}  // namespace warpath::test
