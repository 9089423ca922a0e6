// PLY, STL, OFF, and the formats that Assimp reads directly.
#include <algorithm>
#include <clocale>
#include <cstdlib>

#include "test/import/zip_input.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

const std::string ply_header =
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n";
const std::string ply_vertices = "0 0 0\n0.5 0 0\n0.5 2 0\n0 2 0\n";
const std::string square_ply = ply_header + ply_vertices + "4 0 1 2 3\n";

const std::string stl =
    "solid vertex 1,2\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 0.5 0 0\nvertex 0 4 "
    "0\nendloop\nendfacet\nendsolid\n";

void check_unit_area(const std::string& name, const std::string& contents) {
  INFO(contents);
  const Scene scene = load({{name, contents}});
  CHECK(near(area_of(scene), {0, 0, 1}));
  CHECK(first_primitive(scene).normals.empty());
  CHECK(scene.materials.at(0).base_color == Float3{0.6F, 0.6F, 0.6F});
  CHECK(scene.warnings.empty());
}

TEST_CASE("Text PLY and STL give one scene however they were saved") {
  for (const auto& [name, text] : Files{{"a.PLY", square_ply}, {"a.STL", stl}}) {
    for (const auto& [from, to] : {std::pair{"\n", "\r\n"}, {"\n", "\n\n "}, {" ", "\t"}, {"0.5", ".5"}}) {
      check_unit_area(name, replaced(text, from, to));
    }
    check_unit_area(name, "\xEF\xBB\xBF" + text.substr(0, text.size() - 1));
    CHECK_THAT(refusal({{name, replaced(text, "0.5", "0,5")}}), says("decimal comma"));
    CHECK_THAT(refusal({{name, utf16(text)}}), says("UTF-16"));
    CHECK_THAT(refusal({{name, text.substr(0, text.size() - 9)}}), says("truncated"));
  }
}

TEST_CASE("Binary PLY is read in both byte orders, also if its data starts like a line's end") {
  // The bits of the first number begin with a line feed, and it is all but zero.
  std::string vertices = bytes({10, 0, 0, 0}) + bytes_of<float>({0, 0, 0.5, 0, 0, 0.5, 2, 0, 0, 2, 0});
  const std::string little = replaced(ply_header, "ascii", "binary_little_endian");
  const std::string data = vertices + '\4' + bytes_of({0, 1, 2, 3});
  check_unit_area("a.ply", little + data);
  check_unit_area("a.ply", replaced(little, "\n", "\r\n") + data);
  CHECK_THAT(refusal({{"a.ply", little + vertices}}), says("truncated"));
  for (auto word = vertices.begin(); word != vertices.end(); word += 4) std::reverse(word, word + 4);
  check_unit_area("a.ply",
                  replaced(replaced(little, "little", "big"), " int ", " uchar ") + vertices + bytes({4, 0, 1, 2, 3}));
}

TEST_CASE("PLY strips keep one winding") {
  check_unit_area("a.ply", replaced(ply_header, "face", "tristrips") + ply_vertices + "5 0 1 3 2 -1\n");
}

TEST_CASE("PLY keeps the colours and texture coordinates of vertices and of faces") {
  const std::string colour = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
  const std::string of_vertices = replaced(ply_header, "element face", colour + "element face") +
                                  replaced(ply_vertices, "\n", " 255 128 0\n") + "4 0 1 2 3\n";
  const std::string of_faces = replaced(ply_header, "end_", colour + "end_") + ply_vertices + "4 0 1 2 3 255 128 0\n";
  for (const std::string& text : {of_vertices, of_faces}) {
    const Scene scene = load({{"a.ply", text}});
    CHECK(near(first_primitive(scene).colors.at(3), {1, 0.2159, 0, 1}));
    CHECK(scene.materials.at(0).base_color == Float3{1, 1, 1});
  }
  const std::string more = "comment TextureFile a b.png\nproperty list uchar float texcoord\nend_";
  const Scene scene =
      load({{"a.ply", replaced(ply_header, "end_", more) + ply_vertices + "4 0 1 2 3 8 0 0 1 0 1 0.75 0 1\n"},
            {"a b.png", png("rgba")}});
  CHECK(first_primitive(scene).uvs[0].at(vertex_at(scene, {0.5, 2, 0})) == Float2{1, 0.25});
  CHECK(texels_of(scene, scene.materials.at(0).base_color_texture) == "rgba");
}

TEST_CASE("A PLY header that promises too much, or no faces, is refused") {
  CHECK_THAT(refusal({{"a.ply", replaced(square_ply, "vertex 4", "vertex 400000000")}}), says("truncated"));
  CHECK_THAT(refusal({{"a.ply", replaced(square_ply, "vertex 4", "vertex 4000000000")}}), says("past the limit"));
  CHECK_THAT(refusal({{"a.ply", replaced(square_ply, "face 1", "face 1000000000")}}), says("past the limit"));
  CHECK_THAT(refusal({{"a.ply", replaced(square_ply, "face 1", "face 0")}}), says("point cloud"));
  CHECK_THAT(refusal({{"a.ply", replaced(square_ply, "2 3", "2 4")}}), says("vertex 4 of 4"));
}

TEST_CASE("Binary STL is read although its header says solid, and shaded flat whatever its normals") {
  const std::string file = std::string("solid").append(75, ' ') + bytes_of({1}) +
                           bytes_of<float>({1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0}) + bytes({0, 0});
  check_unit_area("a.stl", file);
  check_unit_area("a.stl", file + "padding");
  CHECK_THAT(refusal({{"a.stl", file.substr(0, 120)}}), says("truncated (120 bytes of 134)"));
}

TEST_CASE("PLY colours may be named r, g and b, and may have alpha") {
  const auto with_colour = [](const std::string& properties, const std::string& values) {
    const std::string lines = replaced(properties, ";", "\nproperty ");
    return load({{"a.ply", replaced(ply_header, "\nelement face", lines + "\nelement face") +
                               replaced(ply_vertices, "\n", values + "\n") + "4 0 1 2 3\n"}});
  };
  for (const char* values : {" 1 0 0", " 255 0 0"}) {
    CHECK(first_primitive(with_colour(";float r;float g;float b", values)).colors.at(0) == Float4{1, 0, 0, 1});
  }
  CHECK(first_primitive(with_colour(";float r", " 0.5")).colors.empty());
  const std::string rgba = ";uchar red;uchar green;uchar blue;uchar alpha";
  const Scene clear = with_colour(rgba, " 255 0 0 51");
  CHECK(near(first_primitive(clear).colors.at(0), {1, 0, 0, 0.2}));
  CHECK(clear.materials.at(0).alpha_mode == AlphaMode::blend);
  for (const char* values : {" 255 0 0 255", " 255 0 0 0", " 255 0 0 1"}) {
    const Scene opaque = with_colour(rgba, values);
    CHECK((opaque.materials.at(0).alpha_mode == AlphaMode::opaque && opaque.corrections.empty()));
  }
}

TEST_CASE("Each PLY face gets the texture that its texnumber names") {
  const std::string more =
      "comment TextureFile a.png\ncomment TextureFile b.png\nproperty list uchar float texcoord\n"
      "property int texnumber\nend_";
  const std::string header = replaced(replaced(ply_header, "end_", more), "face 1", "face 3");
  const std::string faces = "3 0 1 2 6 0 0 1 0 1 1 1\n3 0 2 3 6 0 0 1 1 0 1 0\n3 0 1 3 0 -1\n";
  const Scene scene = load({{"a.ply", header + ply_vertices + faces}, {"a.png", png("aaaa")}, {"b.png", png("bbbb")}});
  REQUIRE(scene.materials.size() == 3);
  CHECK(texels_of(scene, scene.materials[0].base_color_texture) == "aaaa");
  CHECK(texels_of(scene, scene.materials[1].base_color_texture) == "bbbb");
  CHECK_FALSE(scene.materials[2].base_color_texture);
  CHECK(triangles_of(scene).at(0)[2] == Double3{0, 2, 0});
  CHECK(scene.warnings.empty());
}

TEST_CASE("STL colours follow the Magics convention if the header names a colour") {
  const auto colour_of = [](std::string header, std::uint16_t attribute) {
    header.resize(80, ' ');
    const std::string facet = bytes_of<float>({0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 2, 0}) + bytes_of({attribute});
    return first_primitive(load({{"a.stl", header + bytes_of({1}) + facet}})).colors.at(0);
  };
  const std::string magics = "COLOR=" + bytes({0, 255, 0, 255});
  CHECK(colour_of(magics, 31) == Float4{1, 0, 0, 1});
  CHECK(colour_of(magics, 0x8000 + 31) == Float4{0, 1, 0, 1});
  CHECK(colour_of(magics, 0) == Float4{0, 1, 0, 1});
  CHECK(colour_of("VisCAM", 0x8000 + 31) == Float4{0, 0, 1, 1});
}

TEST_CASE("OFF is read with any of its headers, and with the colours of vertices or faces") {
  const std::string body = "0 0 0\n1 0 0\n0 2 0\n";
  for (const char* header : {"OFF\n3 1 0\n", "OFF 3 1 0\n", "OFF3 1 0\n", "# note\n3 1 0\n", "nOFF\n3\n3 1 0\n"}) {
    check_unit_area("a.off", header + body + "3 0 1 2\n");
  }
  for (const auto& [header, values] : {std::pair<std::string, std::string>{"COFF", " 255 128 0 255\n"},
                                       {"COFF", " 1 0.50196 0\n"},
                                       {"CNOFF", " 0 0 1 255 128 0 255\n"},
                                       {"NCOFF", " 255 128 0 255 0 0 1\n"}}) {
    const Scene scene = load({{"a.off", header + "\n3 1 0\n" + replaced(body, "\n", values) + "3 0 1 2\n"}});
    CHECK(near(first_primitive(scene).colors.at(0), {1, 0.2159, 0, 1}));
    CHECK(first_primitive(scene).normals == std::vector<Float3>(header == "COFF" ? 0 : 3, {0, 0, 1}));
    CHECK(scene.materials.at(0).base_color == Float3{1, 1, 1});
  }
  const Scene scene = load({{"a.off", "OFF\n3 1 0\n" + body + "3 0 1 2 0 0 255\n"}});
  CHECK(first_primitive(scene).colors.at(0) == Float4{0, 0, 1, 1});
  CHECK_THAT(refusal({{"a.off", "OFF\n3 1 0\n" + body + "3 0 1 3\n"}}), says("vertex 3 of 3"));
  CHECK_THAT(refusal({{"a.off", "OFF\n3 2 0\n" + body + "3 0 1 2\n"}}), says("truncated"));
}

const std::string grey_3mf = R"(<model><resources>
    <basematerials id="1"><base name="a" displaycolor="#808080"/></basematerials>
    <object id="2" pid="1" pindex="0"><mesh><vertices>
    <vertex x="0" y="0" z="0"/><vertex x="1.75" y="0" z="0"/><vertex x="0" y="1" z="0"/></vertices>
    <triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object></resources>
    <build><item objectid="2"/></build></model>)";

TEST_CASE("A 3MF's colours are sRGB, and the other files of its archive get no warning") {
  const Scene scene = load(three_mf(grey_3mf));
  CHECK(near(scene.materials.at(0).base_color, {0.2159, 0.2159, 0.2159}));
  CHECK(scene.warnings.empty());
}

TEST_CASE("A 3MF's numbers are read alike in a locale with a decimal comma") {
  const ScratchFolder folder;
  // A locale of its own, since few machines have one installed. localedef fails for the categories that it lacks.
  folder.write("map", "<code_set_name> ASCII\nCHARMAP\n<U002C> \\x2c\nEND CHARMAP\n");
  folder.write("source", "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
  const std::string command = "cd '" + folder.path().string() + "' && localedef -c -f ./map -i ./source ./comma 2>log";
  [[maybe_unused]] const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
  setenv("LOCPATH", folder.path().c_str(), 1);
  const bool has_locale = std::setlocale(LC_NUMERIC, "comma") != nullptr;
  unsetenv("LOCPATH");
  if (!has_locale) SKIP("localedef is not installed");
  const double misread = std::strtod("1.75", nullptr);
  const Scene scene = load(three_mf(grey_3mf));
  std::setlocale(LC_NUMERIC, "C");
  CHECK(misread == 1);
  CHECK(triangles_of(scene).at(0)[1] == Double3{1.75, 0, 0});
}

TEST_CASE("An X3D texture is found, with or without a space in its name") {
  for (const std::string name : {"a.png", "a b c.png"}) {
    const std::string shape =
        "<Shape><Appearance><ImageTexture url='\"" + name + "\" \"other.png\"'/></Appearance><Box/></Shape>";
    const Scene scene = load({{"a.x3d", "<X3D><Scene>" + shape + "</Scene></X3D>"}, {name, png("rgba")}});
    CHECK(texels_of(scene, scene.materials.at(0).base_color_texture) == "rgba");
  }
}

TEST_CASE("Complete XML that cannot be read is not called truncated") {
  CHECK_THAT(refusal({{"a.irr", "<letter>Dear reader</letter>"}}), says("it is complete") && !says("truncated"));
  CHECK_THAT(refusal({{"a.x3d", "<X3D><Scene><Shape><Bo"}}), says("truncated"));
}

TEST_CASE("Other formats are read by Assimp alone") {
  CHECK(triangles_of(load({{"a.raw", "part\n0 0 0 1 0 0 0 2 0\n"}})).size() == 1);
  CHECK_THAT(refusal({{"a.3ds", "MM, and nothing that follows"}}), says("cannot be read"));
  const Scene scene = load({{"a.nff", "l 0 0 5\np 3\n0 0 0\n1 0 0\n0 2 0\n"}});
  CHECK(scene.lights.empty());
  CHECK_THAT(warnings_of(scene), says("lights ignored"));
}

TEST_CASE("Formats that Assimp would read in part are refused when cut short or saved as UTF-16") {
  const std::string face =
      "0\n3DFACE\n10\n0\n20\n0\n30\n0\n11\n1\n21\n0\n31\n0\n12\n0\n22\n2\n32\n0\n13\n0\n23\n2\n33\n0\n";
  const std::string dxf = "0\nSECTION\n2\nENTITIES\n" + face + face;
  CHECK(triangles_of(load({{"a.dxf", dxf + "0\nENDSEC\n0\nEOF\n"}})).size() == 2);
  CHECK_THAT(refusal({{"a.dxf", dxf}}), says("truncated"));
  CHECK_THAT(refusal({{"a.dxf", utf16(dxf + "0\nENDSEC\n0\nEOF\n")}}), says("UTF-16"));
  CHECK_THAT(refusal({{"a.cob", "Caligari V00.01BLH             \nPolH" + std::string(15, '\1')}}), says("truncated"));

  const std::string ac =
      "AC3Db\nOBJECT poly\nnumvert 3\n0 0 0\n1 0 0\n0 2 0\nnumsurf 1\nSURF 0x0\nrefs 3\n0 0 0\n1 0 0\n2 0 0\n";
  CHECK(triangles_of(load({{"a.ac", ac + "kids 0\n"}})).size() == 1);
  CHECK_THAT(refusal({{"a.ac", ac}}), says("truncated"));
}

TEST_CASE("The volumes of an AMF mesh that Assimp leaves out are counted") {
  const auto vertex = [](const std::string& place) {
    return "<vertex><coordinates>" + place + "<z>0</z></coordinates></vertex>";
  };
  const std::string volume = "<volume><triangle><v1>0</v1><v2>1</v2><v3>2</v3></triangle></volume>";
  const std::string amf = R"(<?xml version="1.0"?><amf><object id="1"><mesh><vertices>)" + vertex("<x>0</x><y>0</y>") +
                          vertex("<x>1</x><y>0</y>") + vertex("<x>0</x><y>1</y>") + "</vertices>" + volume +
                          "</mesh></object></amf>";
  CHECK(load({{"a.amf", amf}}).warnings.empty());
  const Scene scene = load({{"a.amf", replaced(amf, volume, volume + volume + volume)}});
  CHECK(triangles_of(scene).size() == 1);
  CHECK_THAT(warnings_of(scene), says("AMF volumes") && says(": 2\n"));
}

TEST_CASE("An MDL with no skin is grey, not black") {
  const std::string header =
      "MDL5" + bytes_of<float>({0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0}) + bytes_of({0, 0, 0, 3, 1, 1, 0, 0, 0});
  const std::string triangle = bytes_of<std::uint16_t>({0, 1, 2, 0, 0, 0});
  const std::string frame = std::string(28, '\0') + bytes({0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0});
  CHECK(load({{"a.mdl", header + triangle + frame}}).materials.at(0).base_color == Float3{0.6F, 0.6F, 0.6F});
}

TEST_CASE("A texture that is projected onto its mesh gets texture coordinates") {
  const Scene scene = load({{"a.nff", "f 1 1 1 1 0 0 0 1 a.png\ns 0 0 0 1\n"}, {"a.png", png("rgba")}});
  CHECK(scene.warnings.empty());
  CHECK(std::ranges::max(first_primitive(scene).uvs[0])[0] > 0.9F);
}

}  // namespace
}  // namespace warpath::test
