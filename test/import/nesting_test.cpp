// Cycles and deep hierarchies in the formats that Assimp reads by recursion.
#include <catch2/generators/catch_generators.hpp>
#include <fmt/format.h>

#include "test/import/zip_input.h"

namespace warpath::test {
namespace {

std::string repeated(const std::string& text, std::size_t count) {
  return replaced(std::string(count, '.'), ".", text);
}

// Object 1 is a triangle, and each later one is made of two others. The last is built.
Files nested_3mf(const std::vector<std::array<int, 2>>& objects, bool deflate) {
  std::string model = R"(<model><resources><object id="1"><mesh><vertices><vertex x="0" y="0" z="0"/>
    <vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="0"/></vertices>
    <triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object>)";
  int id = 1;
  for (const auto [first, second] : objects) {
    model += fmt::format(R"(<object name="id='9'>" id = '{}'><components><component objectid="{}"/>
      <component objectid="{}"/></components></object>)",
                         ++id, first, second);
  }
  model += fmt::format(R"(</resources><build><item objectid="{}"/></build></model>)", id);
  return three_mf(model, deflate);
}

Files x3d(const std::string& nodes) { return {{"a.x3d", "<X3D><Scene>" + nodes + "</Scene></X3D>"}}; }

TEST_CASE("3MF objects may repeat, and may not form a cycle or multiply past the limit") {
  const bool deflate = GENERATE(false, true);
  CHECK(triangles_of(load(nested_3mf({{1, 1}, {2, 2}}, deflate))).size() == 4);
  CHECK_THAT(refusal(nested_3mf({{1, 3}, {1, 2}}, deflate)), says("lies on a cycle"));
  std::vector<std::array<int, 2>> doubling(30);
  for (int id = 1; id <= 30; ++id) doubling[id - 1] = {id, id};
  CHECK_THAT(refusal(nested_3mf(doubling, deflate)), says("nodes are past the limit"));
}

TEST_CASE("A 3MF whose objects lie in other files of its archive is refused as such") {
  const std::string model = R"(<component p:path="/3D/Objects/b.model" objectid="1"/>)";
  CHECK_THAT(refusal({{"a.3mf", zip({{"3D/a.model", model}}, true)}}), says("lie in several files"));
}

TEST_CASE("An X3D group may be used again, but not inside itself") {
  const std::string group = R"(<Group DEF="a"><!-- <b> --><Shape class="x>y"><Box/></Shape>)";
  CHECK(triangles_of(load(x3d(group + R"(</Group><Group USE="a"/>)"))).size() == 24);
  CHECK_THAT(refusal(x3d(group + R"(<Group USE="a"/></Group>)")), says("node \"a\" lies on a cycle"));
}

TEST_CASE("X, AC3D and X3D files that nest too deeply are refused before Assimp runs out of stack") {
  const auto nested = [](std::size_t depth) -> std::vector<Files> {
    const std::string x_mesh = "Mesh {3;0;0;0;,1;0;0;,0;1;0;;1;3;0,1,2;;}\n";
    const std::string ac_mesh =
        "OBJECT poly\nnumvert 3\n0 0 0\n1 0 0\n0 2 0\nnumsurf 1\nSURF 0x0\nrefs 3\n0 0 0\n1 0 0\n2 0 0\nkids 0\n";
    return {{{"a.x", "xof 0303txt 0032\n" + repeated("Frame a {\n", depth) + x_mesh + repeated("}\n", depth)}},
            {{"a.ac", "AC3Db\n" + repeated("OBJECT group\nkids 1\n", depth) + ac_mesh}},
            {{"wide.ac", "AC3Db\n" + repeated("OBJECT group\nkids 1\n", depth) + "OBJECT group\nkids 1100\n" +
                             repeated("OBJECT group\nkids 1\n" + ac_mesh, 1100)}},
            x3d(repeated("<Group>", depth) + "<Shape><Box/></Shape>" + repeated("</Group>", depth))};
  };
  for (const Files& files : nested(20)) CHECK(!triangles_of(load(files)).empty());
  for (const Files& files : nested(40'000)) CHECK_THAT(refusal(files), says("levels of nested nodes"));
}

}  // namespace
}  // namespace warpath::test
