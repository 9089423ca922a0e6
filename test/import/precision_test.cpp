// Models far from the origin.
#include "host/scene/transform.h"
#include "test/import/inputs.h"

namespace warpath::test {
namespace {

const std::string map_corners = "431250.01 6210400.02 35\n431250.11 6210400.02 35\n431250.01 6210400.22 35\n";

TEST_CASE("A model in map coordinates keeps its shape and its position") {
  const auto prefixed = [](const std::string& keyword) { return replaced(map_corners, "431250", keyword + " 431250"); };
  const std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 3\nproperty double x\nproperty double y\nproperty double z\n"
      "element face 1\nproperty list uchar int vertex_indices\nend_header\n";
  for (const auto& file : Files{{"a.obj", prefixed("v") + "v 0 0 0\nf 1 2 3\n"},
                                {"a.ply", ply + map_corners + "3 0 1 2\n"},
                                {"a.off", "OFF\n3 1 0\n" + map_corners + "3 0 1 2\n"},
                                {"a.stl", "solid\n" + prefixed("vertex") + "endsolid\n"}}) {
    INFO(file.first);
    const Scene scene = load({file});
    CHECK(near(triangles_of(scene).at(0)[0], {431250.01, 6210400.02, 35}, 1e-7));
    CHECK(near(area_of(scene), {0, 0, 0.01}, 1e-8));
    CHECK(scene.warnings.empty());
    CHECK_THAT(corrections_of(scene), says("far from the origin"));
  }
}

TEST_CASE("A model that floats can hold keeps its file's coordinates") {
  const Scene scene = load({{"a.obj", "v 100.1 0 0\nv 101.1 0 0\nv 100.1 1 0\nf 1 2 3\n"}});
  CHECK(scene.instances.at(0).to_world.rows == Transform{}.rows);
  CHECK((scene.origin == Double3{} && scene.corrections.empty()));
}

TEST_CASE("A scene far from zero gets an origin near it, and its lights keep their precision") {
  const Scene whole = load({{"a.obj", "v 5e6 0 0\nv 5000001 0 0\nv 5e6 1 0\nf 1 2 3\n"}});
  CHECK(whole.origin == Double3{5e6, 0, 0});
  const auto with_light_at = [](const std::string& x) {
    Gltf gltf;
    gltf.set("/extensions/KHR_lights_punctual/lights", R"([{"type": "point"}])");
    gltf.set("/nodes/0/extensions/KHR_lights_punctual/light", "0").set("/nodes/0/translation", "[" + x + ", 0, 0]");
    return load(gltf.glb());
  };
  const Scene far = with_light_at("6000000.1");
  CHECK(near(far.origin, {6e6, 0, 0}, 1));
  CHECK(position_of(far.lights.at(0)) == Double3{6000000.1, 0, 0});
  CHECK(with_light_at("0.1").lights.at(0).offset == Double3{});
}

TEST_CASE("A skinned or flattened glTF mesh far from the origin keeps its shape") {
  const auto check = [](const Gltf& gltf) {
    CHECK(near(triangles_of(load(gltf.glb())).at(0)[1], {6000000.1, 0, 0}, 1e-7));
  };
  check(Gltf().set("/nodes/0", R"({"mesh": 0, "translation": [6e6, 0, 0], "scale": [0.1, 0.1, 0]})"));
  Gltf gltf;
  gltf.set("/nodes", R"([{"mesh": 0, "skin": 0}, {"translation": [6e6, 0, 0], "scale": [0.1, 0.1, 0.1]}])");
  gltf.set("/skins/0/joints", "[1]");
  gltf.set("@/attributes/JOINTS_0", gltf.accessor("VEC4", Gltf::uint8, std::string(12, '\0')));
  check(gltf.set("@/attributes/WEIGHTS_0", gltf.floats("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0})));
}

}  // namespace
}  // namespace warpath::test
