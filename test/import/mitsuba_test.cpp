// Mitsuba's scenes. The values that no formula gives are those of Mitsuba 3.9.1.
#include <numbers>

#include <catch2/matchers/catch_matchers.hpp>
#include <fmt/format.h>

#include <warpath/placement.h>
#include <warpath/scene_file.h>

#include "host/scene/transform.h"
#include "test/import/inputs.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

using std::numbers::pi;

const std::string rectangle = R"(<shape type="rectangle"/>)";

Files xml(const std::string& elements, Files beside = {}, const std::string& version = "3.0.0") {
  beside.insert(beside.begin(), {"a.xml", fmt::format("<scene version=\"{}\">\n{}</scene>", version, elements)});
  return beside;
}

Scene with_bsdf(const std::string& inside, const Files& beside = {}, const std::string& version = "3.0.0") {
  return load(xml(R"(<shape type="rectangle">)" + inside + "</shape>", beside, version));
}

Material material(const std::string& inside) { return with_bsdf(inside).materials.at(0); }

TEST_CASE("A Mitsuba scene brings its film, samples, filter, depth and lens") {
  const Files files = xml(R"(<default name="n" value="3"/><default name="nn" value="50"/>
      <integrator type="path"><integer name="max_depth" value="$n"/></integrator>
      <sensor type="thinlens">
        <float name="fov" value="90"/><float name="aperture_radius" value="0.2"/><float name="focus_distance" value="5"/>
        <transform name="to_world"><lookat origin="0, 0, 5" target="0, 0, 0" up="0, 1, 0"/></transform>
        <sampler type="independent"><integer name="sample_count" value="1$n"/></sampler>
        <film type="hdrfilm"><integer name="width" value="100"/><integer name="height" value="$nn"/>
          <integer name="crop_offset_x" value="10"/><integer name="crop_width" value="20"/><rfilter type="tent"/></film>
      </sensor>)" + rectangle);
  const auto [scene, setup] = load_with_setup(files);
  const Settings& settings = setup->settings;
  CHECK(warnings_of(scene).empty());
  CHECK(std::tuple(settings.width, settings.height, setup->samples, settings.max_bounces) ==
        std::tuple(100, 50, 13, 2));
  CHECK(std::tuple(settings.crop->left, settings.crop->width, settings.crop->height) == std::tuple(10, 20, 50));
  CHECK((settings.filter == PixelFilter::tent && near(settings.aperture, 0.2) && near(settings.focus_distance, 5)));
  CHECK(near(share_of_width(settings.camera, {5, 0, 0}), 1));
  CHECK(determinant(scene.instances.at(0).to_world) > 0);

  CHECK(load_with_setup(files, {.defines = {{"n", "7"}}}).setup->samples == 17);
  CHECK_THAT(refusal(files, {.defines = {{"m", "7"}}}), says("\"m\", which the scene does not use"));
  CHECK_THAT(refusal({{"a.pbrt", "WorldBegin"}}, {.defines = {{"n", "7"}}}),
             says("only Mitsuba scenes have parameters"));
}

TEST_CASE("Mirroring turns Mitsuba's sphere inside out, and keeps an instance's tangents right-handed") {
  const std::string mirror = R"(<transform name="to_world"><scale x="-1"/></transform>)";
  const Scene ball = load(xml(R"(<shape type="sphere">)" + mirror + "</shape>"));
  const Primitive& surface = ball.meshes.at(0).primitives.at(0);
  CHECK(dot(widen(surface.normals.at(0)), widen(surface.positions.at(0))) < 0);

  const std::string group = R"(<shape type="shapegroup" id="g"><shape type="rectangle"><bsdf type="normalmap">
      <texture type="checkerboard" name="normalmap"/><bsdf type="diffuse"/></bsdf></shape></shape>)";
  const Scene both = load(
      xml(fmt::format(R"({0}{1}</shape>{1}{2}</shape>)", group, R"(<shape type="instance"><ref id="g"/>)", mirror)));
  REQUIRE(both.instances.size() == 2);
  for (const Instance& instance : both.instances)
    CHECK(both.meshes[instance.mesh].primitives.at(0).tangents.at(0)[3] * determinant(instance.to_world) > 0);
}

TEST_CASE("Glass has its index relative to the liquid around it") {
  const Material glass = material(R"(<bsdf type="dielectric"><float name="int_ior" value="1.5"/>
      <float name="ext_ior" value="1.25"/></bsdf>)");
  CHECK((glass.relative_ior && near(glass.ior, 1.2)));
}

TEST_CASE("Mitsuba's fields of view follow their axis") {
  const auto camera = [](const std::string& inside, const char* type = "perspective") {
    return load(xml(fmt::format(R"(<sensor type="{}">{}</sensor>{})", type, inside, rectangle))).cameras.at(0);
  };
  const auto half_height = [&](const char* axis) {
    const std::string fov = R"(<float name="fov" value="90"/><string name="fov_axis" value="{}"/>)";
    return std::tan(camera(fmt::format(fmt::runtime(fov), axis)).fov * pi / 360);
  };
  CHECK(near(std::array{half_height("x"), half_height("y"), half_height("diagonal"), half_height("smaller")},
             {0.75, 1, 0.6, 1}));
  CHECK(near(std::tan(camera("").fov * pi / 360), 0.6 * std::hypot(36, 24) / 100));
  CHECK(near(
      camera(R"(<transform name="to_world"><scale x="4" y="4"/></transform>)", "orthographic").orthographic_height, 6));
}

TEST_CASE("References, includes and shape groups are followed") {
  const Scene scene =
      load(xml(R"(<path value="parts"/><include filename="b.xml"/><alias id="red" as="same"/>
      <shape type="instance"><ref id="group"/></shape>
      <shape type="instance"><ref id="group"/>
        <transform name="to_world"><translate x="1"/><rotate z="1" angle="90"/><scale value="2"/></transform></shape>
      <shape type="shapegroup" id="group"><shape type="cube"><ref id="same"/></shape></shape>)",
               {{"parts/b.xml", R"(<bsdf type="diffuse" id="red"><rgb name="reflectance" value="1, 0, 0"/></bsdf>)"}}));
  CHECK((scene.meshes.size() == 1 && scene.instances.size() == 2 && scene.materials.at(0).name == "red"));
  CHECK(near(bounding_box(scene).high, {2, 4, 2}));
  for (const auto& [a, b, c] : std::vector(triangles_of(load(xml(R"(<shape type="cube"/>)")))))
    CHECK(near(dot(a, cross(b, c)), 4));
  const BoundingBox rod = bounding_box(load(xml(R"(<shape type="cylinder"><point name="p0" x="1"/>
      <point name="p1" value="4, 0, 0"/><float name="radius" value="0.5"/></shape>)")));
  CHECK((near(rod.low, {1, -0.5, -0.5}) && near(rod.high, {4, 0.5, 0.5})));
}

TEST_CASE("Mitsuba's meshes are smooth unless they ask otherwise, and OBJ's v is flipped") {
  const Files beside{
      {"a.obj", "mtllib none.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0.25\nf 1/1 2/1 3/1\nf 1/1 4/1 2/1\n"}};
  const auto mesh = [&](const std::string& inside) {
    return load(xml(R"(<shape type="obj"><string name="filename" value="a.obj"/>
        <bsdf type="diffuse"><texture type="checkerboard" name="reflectance"/></bsdf>)" +
                        inside + "</shape>",
                    beside));
  };
  const Scene smooth = mesh("");
  CHECK(warnings_of(smooth).empty());
  CHECK(near(first_primitive(smooth).normals.at(vertex_at(smooth, {0, 0, 0})), unit({0, 1, 1})));
  CHECK(near(first_primitive(smooth).uvs[0].at(0), {0, 0.75}));
  CHECK(near(first_primitive(mesh(R"(<boolean name="flip_tex_coords" value="false"/>)")).uvs[0].at(0), {0, 0.25}));
  CHECK(first_primitive(mesh(R"(<boolean name="face_normals" value="true"/>)")).normals.empty());
  CHECK(near(area_of(mesh(R"(<boolean name="flip_normals" value="true"/>)")), {0, -0.5, -0.5}));
}

TEST_CASE("An edge whose vertices an OBJ repeats stays sharp, except in the old versions") {
  const Files split{{"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\nf 4 5 6\n"}};
  const auto first_normal = [&](const char* version) {
    const Scene scene =
        load(xml(R"(<shape type="obj"><string name="filename" value="a.obj"/></shape>)", split, version));
    return first_primitive(scene).normals.at(first_primitive(scene).triangles.at(0)[0]);
  };
  CHECK(near(first_normal("3.0.0"), {0, 0, 1}));
  CHECK(near(first_normal("0.5.0"), unit({0, 1, 1})));
}

TEST_CASE("A mesh attribute gives its vertices their colours") {
  const Files beside{{"a.ply",
                      "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
                      "property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\n"
                      "property list uchar int vertex_indices\nproperty float wear_0\nend_header\n"
                      "0 0 0 255 128 0\n1 0 0 0 0 0\n0 1 0 0 0 0\n3 0 1 2 0.25\n"}};
  const auto blended_by = [&](const char* name) {
    return load(xml(fmt::format(R"(<shape type="ply"><string name="filename" value="a.ply"/><bsdf type="blendbsdf">
        <texture type="mesh_attribute" name="weight"><string name="name" value="{}"/></texture>
        <bsdf type="diffuse"><rgb name="reflectance" value="0, 0, 1"/></bsdf>
        <bsdf type="diffuse"><rgb name="reflectance" value="1, 0, 0"/></bsdf></bsdf></shape>)",
                                name),
                    beside));
  };
  const Scene worn = blended_by("face_wear");
  CHECK((worn.warnings.empty() && worn.materials.at(0).base_color == Float3{1, 1, 1}));
  CHECK(near(first_primitive(worn).colors.at(0), {0.25, 0, 0.75, 1}));
  CHECK_THAT(warnings_of(blended_by("vertex_wear")), says("no attribute \"vertex_wear\""));
  const Scene painted = load(xml(R"(<shape type="ply"><string name="filename" value="a.ply"/><bsdf type="diffuse">
      <texture type="mesh_attribute" name="reflectance"><string name="name" value="vertex_color"/></texture>
      </bsdf></shape>)",
                                 beside));
  CHECK(near(first_primitive(painted).colors.at(0), {1, 0.2159, 0, 1}));
}

TEST_CASE("A serialized file gives the mesh of its index") {
  const std::string counts = bytes_of<std::uint64_t>({3, 1});
  const std::string corners = bytes_of<std::uint32_t>({0, 1, 2});
  for (const std::uint16_t version : {3, 4}) {
    const auto stream = [&](std::uint32_t flags, const std::string& positions) {
      const std::string name = version == 4 ? std::string("name", 5) : "";
      return bytes_of<std::uint16_t>({0x041C, version}) +
             deflated(fmt::format("{}{}{}{}{}", bytes_of({flags}), name, counts, positions, corners), false);
    };
    std::string file = stream(0x1000, bytes_of<float>({0, 0, 0, 1, 0, 0, 0, 1, 0}));
    const auto second = static_cast<std::uint32_t>(file.size());
    file += stream(0x2000, bytes_of<double>({0, 0, 0, 4, 0, 0, 0, 1, 0}));
    file += version == 4 ? bytes_of<std::uint32_t>({0, 0, second, 0, 2}) : bytes_of<std::uint32_t>({0, second, 2});
    const auto files = [&](int index) {
      return xml(fmt::format(R"(<shape type="serialized"><string name="filename" value="m"/>
          <integer name="shape_index" value="{}"/></shape>)",
                             index),
                 {{"m", file}});
    };
    CHECK(near(area_of(load(files(0))), {0, 0, 0.5}));
    CHECK(near(area_of(load(files(1))), {0, 0, 2}));
    CHECK_THAT(refusal(files(2)), says("line 2: \"m\": it holds 2 meshes"));
  }
}

TEST_CASE("Mitsuba's BSDFs map onto the one material") {
  CHECK(material(R"(<bsdf type="conductor"/>)").base_color == Float3{1, 1, 1});
  const std::string plastic = R"(<bsdf type="plastic"><float name="int_ior" value="1.5"/>)";
  CHECK(near(material(plastic + "</bsdf>").base_color[0], 0.5, 2e-3));
  CHECK(near(material(plastic + R"(<boolean name="nonlinear" value="true"/></bsdf>)").base_color[0], 0.202 / 0.702,
             2e-3));

  const Material water = material(R"(<bsdf type="roughdielectric"><string name="distribution" value="ggx"/>
      <float name="alpha" value="0.25"/><string name="int_ior" value="water"/><float name="ext_ior" value="1"/>
      <rgb name="specular_transmittance" value="0.5"/></bsdf>)");
  CHECK((water.solid && near(std::array{water.ior, water.roughness, water.base_color[0]}, {1.333, 0.5, 0.25})));

  const Material veil = material(R"(<bsdf type="blendbsdf"><float name="weight" value="0.25"/><bsdf type="null"/>
      <bsdf type="mask"><bsdf type="twosided"><bsdf type="conductor"/></bsdf></bsdf></bsdf>)");
  CHECK((veil.alpha_mode == AlphaMode::blend && near(veil.alpha, 0.125) && veil.metallic == 1));

  const Material disney = material(R"(<bsdf type="principled"><float name="metallic" value="0.3"/></bsdf>)");
  CHECK(near(std::array{disney.ior, disney.metallic, disney.roughness}, {1.5, 0.3, 0.5}));

  const Scene checked = with_bsdf(R"(<bsdf type="diffuse"><texture type="checkerboard" name="reflectance">
      <rgb name="color0" value="1"/><rgb name="color1" value="0"/>
      <transform name="to_uv"><scale x="2" y="2"/></transform></texture></bsdf>)");
  CHECK(texel_of(checked, checked.materials.at(0).base_color_texture, 0.1F, 0.1F)[0] == 1);
  CHECK(texel_of(checked, checked.materials.at(0).base_color_texture, 0.3F, 0.1F)[0] == 0);
}

TEST_CASE("A medium that is repeated inside each shape is one medium") {
  const auto cube_of = [](int extinction) {
    return fmt::format(R"(<shape type="cube"><bsdf type="null"/>
        <medium type="homogeneous" name="interior"><float name="sigma_t" value="{}"/></medium></shape>)",
                       extinction);
  };
  CHECK(load(xml(R"(<integrator type="volpath"/>)" + cube_of(1) + cube_of(2) + cube_of(1))).media.size() == 2);
}

TEST_CASE("An emitter's spectrum keeps Mitsuba's scale, and its shape is black") {
  const auto lamp = [](const char* values) {
    return material(fmt::format(R"(<emitter type="area"><spectrum name="radiance" value="{}"/></emitter>)", values));
  };
  CHECK(near(lamp("1").emission, {1.2048, 0.9483, 0.9089}, 1e-3));
  CHECK(near(lamp("400:0, 500:8, 600:15.6, 700:18.4").emission, {20.71, 10.85, 2.77}, 0.1));
  CHECK(lamp("1").base_color == Float3{});
}

TEST_CASE("The old versions' names and colours are read") {
  const Scene scene = with_bsdf(R"(<transform name="toWorld"><translate z="2"/></transform>
      <bsdf type="plastic"><float name="intIOR" value="2"/><float name="extIOR" value="1"/>
        <srgb name="diffuseReflectance" value="#ff8000"/></bsdf>
      <emitter type="area"><spectrum name="radiance" value="3"/></emitter>)",
                                {}, "0.5.0");
  const Material& only = scene.materials.at(0);
  CHECK(warnings_of(scene).empty());
  CHECK((only.ior == 2 && near(only.base_color, {1, 0.2159, 0}, 1e-3) && near(only.emission, {3, 3, 3})));
  CHECK(bounding_box(scene).low[2] == 2);
}

TEST_CASE("An environment map has its rows on the poles, and turns with its transform") {
  const auto sky = [](std::uint32_t width, const std::vector<float>& texels, const std::string& inside) {
    return load_with_setup(xml(R"(<emitter type="envmap"><string name="filename" value="s.pfm"/>)" + inside +
                                   "</emitter>" + rectangle,
                               {{"s.pfm", grey_pfm(width, texels)}}))
        .setup->lighting;
  };
  const Lighting ramp = sky(1, {0, 1, 2, 3, 4}, R"(<float name="scale" value="2"/>)");
  CHECK(near(sky_toward(ramp, {1, 1.05, 0}), 2, 0.15));
  const std::string turn = R"(<transform name="to_world"><rotate y="1" angle="90"/></transform>)";
  CHECK(near(sky_toward(sky(2, {1, 0, 1, 0}, ""), {1, 0, 0}), 1, 0.07));
  CHECK(near(sky_toward(sky(2, {1, 0, 1, 0}, turn), {0, 0, -1}), 1, 0.07));
}

TEST_CASE("A sun and sky become a sun with an angle, and an even sky") {
  const auto [scene, setup] = load_with_setup(xml(R"(<emitter type="sunsky">
      <vector name="sun_direction" value="0.866, 0, 0.5"/></emitter>)" +
                                                  rectangle));
  const Light& sun = scene.lights.at(0);
  CHECK((near(sun.direction, {-0.866, 0, -0.5}) && near(sun.angle, 0.5358 * pi / 180)));
  CHECK(near(sun.intensity, {1.39, 1.10, 0.73}, 0.02));
  CHECK((near(sky_toward(setup->lighting, {0, 0, 1}), 0.043, 0.005) && sky_toward(setup->lighting, {0, 0.1, -1}) == 0));
  const Scene afternoon = load(xml(R"(<emitter type="sunsky"/>)" + rectangle));
  CHECK(near(afternoon.lights.at(0).direction, {-0.051, -0.692, -0.720}, 0.02));
}

TEST_CASE("Substances, distributions and axes are read in any case") {
  const Scene scene =
      load(xml(R"(<sensor type="perspective"><float name="fov" value="50"/><string name="fov_axis" value="Y"/></sensor>
      <shape type="rectangle"><bsdf type="roughdielectric"><string name="distribution" value="GGX"/>
        <string name="int_ior" value="BK7"/><string name="ext_ior" value="Vacuum"/></bsdf></shape>)"));
  CHECK(warnings_of(scene).empty());
  CHECK((near(scene.cameras.at(0).fov, 50) && near(scene.materials.at(0).ior, 1.5046)));
}

TEST_CASE("A merge holds ordinary shapes") {
  const Scene scene = load(xml(R"(<shape type="merge"><shape type="cube"/>)" + rectangle + "</shape>"));
  CHECK((triangles_of(scene).size() == 14 && scene.warnings.empty()));
}

TEST_CASE("A shape's second BSDF is named in a warning, and so is a flatness unless it is 0") {
  CHECK_THAT(warnings_of(with_bsdf(R"(<bsdf type="diffuse" name="wood"/><bsdf type="conductor" name="steel"/>)")),
             says("\"steel\" of the shape") && !says("wood"));
  const std::string flat = R"(<bsdf type="principled"><float name="flatness" value=")";
  CHECK(warnings_of(with_bsdf(flat + R"(0"/></bsdf>)")).empty());
  CHECK_THAT(warnings_of(with_bsdf(flat + R"(1"/></bsdf>)")), says("flatness is left out"));
}

TEST_CASE("An integrator or a BSDF that warpath lacks is named in a warning") {
  const Scene scene = load(xml(R"(<integrator type="ptracer"/><shape type="cube"><bsdf type="hair"/></shape>)"));
  CHECK_THAT(warnings_of(scene), says("the integrator \"ptracer\"") && says("the bsdf \"hair\""));
}

TEST_CASE("A fault in a Mitsuba scene is refused with its line") {
  std::string deep;
  for (int i = 0; i < 64; ++i) deep = fmt::format(R"(<bsdf type="mask">{}</bsdf>)", deep);
  const std::pair<std::string, const char*> faults[] = {
      {"<shape type=cube/>", "the XML is truncated or damaged"},
      {"<shap/>", "<shap> is not an element"},
      {"<shape/>", "<shape> needs the attribute \"type\""},
      {R"(<shape type="$kind"/>)", "the parameter \"kind\" has no value"},
      {R"(<shape type="obj"/>)", "the shape \"obj\" needs \"filename\""},
      {R"(<shape type="cube"><ref id="a"/></shape>)", "nothing has the id \"a\""},
      {R"(<shape type="cube" id="a"/><bsdf type="null" id="a"/>)", "the id \"a\" is used twice"},
      {R"(<float name="a" value="0,5"/>)", "\"0,5\" has a comma"},
      {R"(<rgb name="a" value="0,5 0,5 0,5"/>)", "\"value\" has 6 numbers"},
      {R"(<shape type="sphere"><string name="radius" value="1"/></shape>)", "\"radius\" must be one number"},
      {R"(<shape type="cube"><bsdf type="mask" id="a"><ref id="a"/></bsdf></shape>)", "65 levels"},
      {deep, "65 levels"},
      {R"(<include filename="a.xml"/>)", "\"a.xml\" includes itself"}};
  for (const auto& [text, cause] : faults) CHECK_THAT(refusal(xml(text)), says(std::string(": line 2: ") + cause));
  CHECK_THAT(refusal(xml(R"(<include filename="b.xml"/>)", {{"b.xml", "\xEF\xBB\xBF<scene>\r\n\r\n<a/></scene>"}})),
             says("b.xml, line 3: "));

  CHECK_THAT(refusal({{"a.xml", R"(<shape type="obj"><string name="filename" value="$filename"/>)"}}),
             says("line 1: the XML is"));

  std::string doubling = R"(<default name="a0" value="text"/>)";
  for (int i = 0; i < 40; ++i) doubling += fmt::format(R"(<default name="a{1}" value="$a{0}$a{0}"/>)", i, i + 1);
  CHECK_THAT(refusal(xml(doubling)), says("bytes of values for $parameters are past the limit"));
}

TEST_CASE("A search path does not lead a confined Mitsuba scene outside") {
  const ScratchFolder folder;
  folder.write("b.xml", rectangle);
  const auto file = folder.write("in/a.xml", xml(R"(<path value=".."/><include filename="b.xml"/>)")[0].second);
  CHECK_NOTHROW(load_scene(file));
  CHECK_THROWS_WITH(load_scene_file(file, {.confine = folder / "in"}).scene, says("not found inside the folder"));
}

}  // namespace
}  // namespace warpath::test
