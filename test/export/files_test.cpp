// The files of an export: their syntax, their names, and what a failure leaves.
#include <pugixml.hpp>

#include "test/export/fixture.h"

namespace warpath {
namespace {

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
