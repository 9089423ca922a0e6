// The colours and textures on a 3MF's triangles.
#include <algorithm>

#include "test/import/zip_input.h"

namespace warpath::test {
namespace {

// A square of two triangles, placed twice, with these attributes on the object and on each triangle.
Files square(const std::string& object, const std::string& first, const std::string& second) {
  const std::string model = R"(<model><resources>
    <basematerials id="1"><base name="r" displaycolor="#FF0000"/><base name="g" displaycolor="#00FF00FF"/>
      <base name="b" displaycolor="#0000FF"/><base name="k" displaycolor="#000000"/></basematerials>
    <m:colorgroup id="2"><m:color color="#FF0000"/><m:color color="#00FF00FF"/><m:color color="#0000FF"/>
      <m:color color="#000000"/></m:colorgroup>
    <m:texture2d id="3" path="/3D/Textures/a.png" contenttype="image/png" tilestyleu="clamp"/>
    <m:texture2dgroup id="4" texid="3"><m:tex2coord u="0.25" v="0"/><m:tex2coord u="0.5" v="1"/></m:texture2dgroup>
    <object id="7" OBJECT><mesh><vertices>
    <vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="1" y="1" z="0"/><vertex x="0" y="1" z="0"/>
    </vertices><triangles><triangle v1="0" v2="1" v3="2" FIRST/><triangle v1="0" v2="2" v3="3" SECOND/></triangles>
    </mesh></object></resources>
    <build><item objectid="7"/><item objectid="7" transform="1 0 0 0 1 0 0 0 1 0 0 5"/></build></model>)";
  return three_mf(replaced(replaced(replaced(model, "OBJECT", object), "FIRST", first), "SECOND", second), true,
                  {{"3D/Textures/a.png", png("rgba")}});
}

// A letter for each corner: red, green, blue, black (k), or - for any other.
std::string colours_of(const Files& files) {
  const Scene scene = load(files);
  CHECK(scene.warnings.empty());
  CHECK(area_of(scene) == Double3{0, 0, 2});
  std::string letters;
  for (const Primitive& part : scene.meshes.at(0).primitives) {
    for (const auto& corners : part.triangles) {
      for (const std::uint32_t corner : corners) {
        Float3 colour = scene.materials.at(part.material).base_color;
        for (std::size_t i = 0; i < 3 && !part.colors.empty(); ++i) colour[i] *= part.colors[corner][i];
        const std::array<Float3, 4> known{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};
        letters += "rgbk-"[std::ranges::find(known, colour) - known.begin()];
      }
    }
  }
  return letters;
}

TEST_CASE("Each corner of a 3MF's triangles has its own colour") {
  for (const std::string pid : {"pid='1' ", "pid='2' "}) {
    INFO(pid);
    const std::string blue = pid + "pindex='2'";
    CHECK(colours_of(square(blue, "", "")) == "bbbbbb");
    CHECK(colours_of(square(blue, pid + "p1='0'", pid + "p1='1'")) == "rrrggg");
    CHECK(colours_of(square(blue, "p1='0'", "")) == "rrrbbb");
    CHECK(colours_of(square(blue, "p1='0' p2='1'", "p1='1' p3='3'")) == "rgrggk");
    CHECK(colours_of(square(blue, pid + "p1='0' p2='0' p3='0'", pid + "p1='1' p2='1' p3='1'")) == "rrrggg");
    CHECK(colours_of(square(blue, pid + "p1='0' p2='1' p3='2'", pid + "p1='0' p2='2' p3='1'")) == "rgbrbg");
    CHECK(colours_of(square("", pid + "p1='3'", "")) == "kkk---");
    CHECK_THAT(refusal(square(blue, pid + "p1='4'", "")), says("property 4 of 4"));
    CHECK_THAT(refusal(square(pid + "pindex='-1'", "", "")), says("property -1 of 4"));
  }
  CHECK(colours_of(square("pid='1' pindex='0'", "", "pid='2' p1='1'")) == "rrrggg");
  CHECK(colours_of(square("", "", "")) == "------");
  CHECK_THAT(warnings_of(load(square("", "pid='9' p1='0'", ""))), says("3MF properties"));
}

TEST_CASE("A 3MF's object may have a seam in its texture, or both a texture and colours") {
  const Scene seam = load(square("pid='4' pindex='0'", "", "pid='4' p1='1' p2='1' p3='1'"));
  const Primitive& part = first_primitive(seam);
  for (std::size_t k = 0; k < 3; ++k) {
    CHECK(part.uvs[0].at(part.triangles.at(0)[k]) == Float2{0.25, 1});
    CHECK(part.uvs[0].at(part.triangles.at(1)[k]) == Float2{0.5, 0});
  }
  const Files mixed = square("pid='2' pindex='1'", "pid='4' p1='0' p2='1' p3='1'", "");
  CHECK(colours_of(mixed) == "---ggg");
  const Scene scene = load(mixed);
  const std::optional<Texture> texture = scene.materials.at(first_primitive(scene).material).base_color_texture;
  CHECK(texels_of(scene, texture) == "rgba");
  CHECK(texture.value().wrap_u == Wrap::clamp);
}

}  // namespace
}  // namespace warpath::test
