// What every format shares: repairs, and files that are not models.
#include <limits>

#include "test/import/inputs.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
const std::string obj_corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

TEST_CASE("Collinear and point triangles are dropped and counted, and slivers kept") {
  const Scene scene = load({{"a.obj", obj_corners + "v 2 0 0\nv 0.5 1e-30 0\nf 1 2 3\nf 1 2 4\nf 1 1 1\nf 1 2 5\n"}});
  CHECK(triangles_of(scene).size() == 2);
  CHECK(scene.warnings == std::vector<std::string>{"degenerate (zero-area) triangles dropped: 2"});
  CHECK_THAT(refusal({{"a.obj", obj_corners + "f 1 1 2\n"}}), says("zero area"));
}

TEST_CASE("Triangles with a vertex that is not finite are dropped and counted") {
  for (const std::string number : {"nan", "-nan", "inf", "-1.#IND00", "1e39", "1e13"}) {
    INFO(number);
    const Scene scene = load({{"a.obj", replaced("v @ 0 0\n" + obj_corners + "f 2 3 4\nf 1 3 4\n", "@", number)}});
    CHECK(area_of(scene) == Double3{0, 0, 0.5});
    CHECK(first_primitive(scene).positions.size() == 3);
    CHECK_THAT(warnings_of(scene), says("not finite or lies beyond 1e12 dropped: 1"));
  }
}

TEST_CASE("Zero and NaN normals give flat shading and a warning, and others become unit") {
  const auto with_normal = [](const std::string& normal) {
    return load({{"a.obj", obj_corners + "vn " + normal + "\nf 1//1 2//1 3//1\n"}});
  };
  for (const char* normal : {"0 0 0", "nan 0 1"}) {
    CHECK(first_primitive(with_normal(normal)).normals.empty());
    CHECK_THAT(warnings_of(with_normal(normal)), says("normals replaced by flat shading: 3"));
  }
  CHECK(first_primitive(with_normal("0 0 7")).normals == std::vector<Float3>(3, {0, 0, 1}));
  CHECK_THAT(warnings_of(load({{"a.obj", obj_corners + "f 1/1/1 2/2/2 3/3/3\n"}})), says("normal 3 of 0"));
}

TEST_CASE("A singular instance is flattened into a mesh of its own, or dropped") {
  Gltf gltf;
  gltf.set("/nodes", R"([{"mesh": 0, "scale": [2, 2, 0]}, {"mesh": 0, "scale": [1, 0, 0]}])")
      .set("/scenes/0/nodes", "[0, 1]");
  const Scene scene = load(gltf.glb());
  REQUIRE(scene.instances.size() == 1);
  CHECK(scene.instances[0].to_world.rows == Transform{}.rows);
  CHECK(area_of(scene) == Double3{0, 0, 2});
  CHECK_THAT(warnings_of(scene), says("singular or non-finite transform dropped: 1"));
}

TEST_CASE("Values, colours, texture coordinates and texels are brought into range") {
  Gltf gltf;
  gltf.set("/materials/0/pbrMetallicRoughness", R"({"baseColorFactor": [255, -1, 0.5, 1], "roughnessFactor": 2})");
  gltf.set("/materials/0/pbrMetallicRoughness/baseColorTexture/index",
           gltf.texture("PF\n1 1\n-1\n" + bytes_of<float>({not_a_number, -1, 2})));
  gltf.set("@/attributes/TEXCOORD_0", gltf.floats("VEC2", {not_a_number, 1, 0, 0, 0, 0}));
  gltf.set("@/attributes/COLOR_0", gltf.floats("VEC3", {not_a_number, 0, 0, 0, 0, 0, 0, 0, 0}));
  gltf.set("/nodes/0/camera", "0").set("/cameras/0", R"({"name": "blind", "perspective": {"yfov": 0}})");
  const Scene scene = load(gltf.glb());
  CHECK((scene.materials.at(0).base_color == Float3{1, 0, 0.5} && scene.materials.at(0).roughness == 1));
  CHECK(std::get<std::vector<float>>(scene.bitmaps.at(0).texels) == std::vector<float>{0, 0, 2, 1});
  CHECK(first_primitive(scene).uvs[0].at(0) == Float2{});
  CHECK(first_primitive(scene).colors.at(0) == Float4{1, 0, 0, 1});
  CHECK(scene.cameras.empty());
  CHECK_THAT(warnings_of(scene), says("base colour, roughness out of range") && says("non-finite values set to 0: 2") &&
                                     says("texture coordinates") && says("vertex colours") && says("\"blind\""));
}

TEST_CASE("Names from a file become one line of UTF-8") {
  const std::string name = "caf\xE9 \x1B[2J";
  const Scene scene = load({{"a.obj", "mtllib a.mtl\nusemtl " + name + "\n" + obj_corners + "f 1 2 3\n"},
                            {"a.mtl", "newmtl " + name + "\nKd 2"}});
  CHECK_THAT(scene.materials.at(0).name, says("caf\uFFFD") && !says("\x1B"));
  CHECK_THAT(warnings_of(scene), says(scene.materials.at(0).name));
}

TEST_CASE("A file that is not a model is refused as what it is") {
  const std::vector<std::array<std::string, 3>> files{
      {"a.glb", "", "empty"},
      {"a.fbx", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
      {"a.obj", "\n<!DOCTYPE html>", "web page"},
      {"a.blend", "BLENDER-v304", "File > Export"},
      {"a.zip", "PK\3\4", "unpack"},
      {"a.glb", "\x1F\x8B\x08", "unpack"},
      {"a.usdz", "PK\3\4", ".usdz files are not read"},
      {"a.mtl", "newmtl paint", "give the OBJ"},
      {"a.png", png("rgba"), "not that of a known model format"},
      {"a.gltf", "{}", "not glTF"},
      {"a.obj", "Dear reader", "not an OBJ"},
      {"a.ply", "OFF\n", "not PLY"}};
  for (const auto& [name, contents, cause] : files) CHECK_THAT(refusal({{name, contents}}), says(cause));
  const ScratchFolder folder;
  CHECK_THROWS_WITH(load_scene(folder.path()), says("this is a folder"));
  CHECK_THROWS_WITH(load_scene(folder / "absent.glb"), says("absent.glb: cannot read it"));
}

}  // namespace
}  // namespace warpath::test
