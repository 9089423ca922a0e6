// Animation in glTF: clips, keys, skins, morph targets and pointers. FBX and DAE have theirs beside their other tests.
#include <numbers>

#include <catch2/generators/catch_generators.hpp>
#include <fmt/format.h>

#include <warpath/animation.h>
#include <warpath/stage.h>

#include "host/scene/scene_hash.h"
#include "test/import/inputs.h"

namespace warpath::test {
namespace {

const LoadOptions first_clip{.animation = ""};

struct Animated : Gltf {
  std::map<int, int> channels;  // by clip

  // `target` is a path of node 0, or a pointer.
  void key(const std::string& target, std::initializer_list<float> times, const char* type,
           std::initializer_list<float> values, const char* interpolation = "LINEAR", int clip = 0) {
    const int index = channels[clip]++;
    const std::string input = floats("SCALAR", times);
    set(fmt::format("/animations/{}/samplers/{}", clip, index),
        fmt::format(R"({{"input": {}, "output": {}, "interpolation": "{}"}})", input, floats(type, values),
                    interpolation));
    const std::string where =
        target.starts_with('/')
            ? R"({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": ")" + target + "\"}}}"
            : R"({"node": 0, "path": ")" + target + "\"}";
    set(fmt::format("/animations/{}/channels/{}", clip, index),
        fmt::format(R"({{"sampler": {}, "target": {}}})", index, where));
  }

  Scene at(double time) const { return scene_at(load(glb(), first_clip), time); }
  Double3 corner_at(double time, std::size_t corner) const { return triangles_of(at(time)).at(0).at(corner); }
};

TEST_CASE("Clips are listed, and one is read only if it is asked for") {
  Animated gltf;
  const std::string still = hash_of(load(gltf.glb()));
  CHECK_THAT(warnings_of(load(gltf.glb(), first_clip)), says("no animation"));
  CHECK_THAT(refusal(gltf.glb(), {.animation = "walk"}), says("has none"));
  gltf.key("translation", {0, 2}, "VEC3", {1, 0, 0, 3, 0, 0});
  gltf.key("translation", {0.5}, "VEC3", {0, 7, 0}, "LINEAR", 1);
  gltf.set("/animations/1/name", R"("jump")");
  const Scene scene = load(gltf.glb());
  CHECK((hash_of(scene) == still && !scene.animation && scene.warnings.empty()));
  REQUIRE(scene.clips.size() == 2);
  CHECK((scene.clips[0].duration == 2 && scene.clips[1].name == "jump"));
  for (const char* name : {"jump", "1"})
    CHECK(triangles_of(scene_at(load(gltf.glb(), {.animation = name}), 0)).at(0)[0] == Double3{0, 7, 0});
  CHECK(hash_of(load(gltf.glb(), first_clip)) != hash_of(load(gltf.glb(), {.animation = "1"})));
  CHECK_THAT(refusal(gltf.glb(), {.animation = "walk"}), says("choose from 0, 1 (jump)"));
}

TEST_CASE("Keys are step, linear or cubic, and hold before the first and after the last") {
  Animated linear;
  linear.key("translation", {1, 3}, "VEC3", {2, 0, 0, 6, 0, 0});
  Animated step;
  step.key("translation", {0, 0.1F}, "VEC3", {2, 0, 0, 6, 0, 0}, "STEP");
  Animated cubic;  // t^3
  cubic.key("translation", {1, 3}, "VEC3", {9, 9, 9, 1, 0, 0, 3, 0, 0, 27, 0, 0, 27, 0, 0, 9, 9, 9}, "CUBICSPLINE");
  for (const auto& [time, x] : {std::pair(0.0, 2), {1.5, 3}, {9, 6}}) CHECK(near(linear.corner_at(time, 0)[0], x));
  for (const auto& [time, x] : {std::pair(0.099, 2), {0.1, 6}}) CHECK(near(step.corner_at(time, 0)[0], x));
  for (const auto& [time, x] : {std::pair(0.0, 1.0), {1.5, 3.375}, {4, 27}})
    CHECK(near(cubic.corner_at(time, 0), {x, 0, 0}));
}

TEST_CASE("A rotation takes the shorter arc at an even speed, and carries the nodes below it") {
  Animated gltf;
  gltf.set("/nodes", R"([{"children": [1]}, {"mesh": 0, "translation": [1, 0, 0]}])");
  gltf.key("rotation", {0, 1}, "VEC4", {0, 0, 0, 1, 0, 0, -0.8660254F, -0.5F});  // by 120 degrees
  CHECK(near(gltf.corner_at(0.25, 1), {std::numbers::sqrt3, 1, 0}));
}

TEST_CASE("A mesh is morphed and then skinned, and a triangle that starts flat is kept") {
  Animated gltf;
  gltf.set("/nodes", R"([{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {}, {}])").set("/skins/0/joints", "[1, 2]");
  gltf.set("@/attributes/POSITION", gltf.floats("VEC3", {0, 0, 0, 1, 0, 0, 0, 0, 0}));
  gltf.set("@/attributes/JOINTS_0", gltf.accessor("VEC4", Gltf::uint8, bytes({0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0})));
  gltf.set("@/attributes/WEIGHTS_0", gltf.floats("VEC4", {1, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0}));
  gltf.set("@/targets/0", "{}").set("@/targets/1/POSITION", gltf.floats("VEC3", {0, 0, 0, 0, 0, 0, 0, 2, 0}));
  gltf.key("weights", {0, 1}, "SCALAR", {1, 0, 0, 1});
  gltf.key("/nodes/2/scale", {0, 1}, "VEC3", {1, 1, 1, 5, 5, 5});
  CHECK(triangles_of(gltf.at(0.5)).at(0) == Corners{{{0, 0, 0}, {2, 0, 0}, {0, 3, 0}}});
}

TEST_CASE("A skin at map coordinates keeps its shape, and the other nodes their places") {
  Animated gltf;
  gltf.set("/nodes", R"([{"children": [1]}, {"mesh": 1, "translation": [0, 0.1, 0]}, {"mesh": 0, "skin": 0},
                         {"children": [0], "translation": [500000.1, 250, -6000000.1]}])");
  gltf.set("/scenes/0/nodes", "[2, 3]").set("/skins/0/joints", "[0]");
  const std::string positions = gltf.floats("VEC3", {0, 0, 0, 0, 0, 0.1F, 0, 1, 0});
  gltf.set("/meshes/1/primitives/0/attributes/POSITION", positions).set("@/attributes/POSITION", positions);
  gltf.set("@/attributes/JOINTS_0", gltf.accessor("VEC4", Gltf::uint8, std::string(12, '\0')));
  gltf.set("@/attributes/WEIGHTS_0", gltf.floats("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0}));
  gltf.key("translation", {0, 1}, "VEC3", {0, 0, 0, 0.02F, 0, 0});
  const std::vector<Corners> triangles = triangles_of(gltf.at(0.5));
  CHECK(near(triangles.at(0)[1], {500000.11, 250.1, -6000000}));
  CHECK(near(triangles.at(1)[0], {500000.11, 250, -6000000.1}));
  CHECK(near(triangles.at(1)[1], {500000.11, 250, -6000000}));
  CHECK(near(triangles.at(1)[2], {0, 1, 0}));  // it has no weights
}

TEST_CASE("Cameras and lights follow their nodes, and pointers change them") {
  Animated gltf;
  gltf.set("/nodes/0/camera", "0").set("/cameras/0", R"({"type": "perspective", "perspective": {"yfov": 1}})");
  gltf.set("/extensions/KHR_lights_punctual/lights/0", R"({"type": "spot", "color": [1, 0.5, 0], "intensity": 0})");
  gltf.set("/nodes/0/extensions/KHR_lights_punctual/light", "0");
  gltf.key("translation", {0, 1}, "VEC3", {0, 0, 0, 0, 4, 0});
  gltf.key("/cameras/0/perspective/yfov", {0, 1}, "SCALAR", {0, std::numbers::pi_v<float>});
  gltf.key("/extensions/KHR_lights_punctual/lights/0/intensity", {0, 1}, "SCALAR", {0, 8});
  gltf.key("/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle", {0, 1}, "SCALAR", {0, 1});
  const Scene scene = gltf.at(0.25);
  CHECK((near(scene.cameras.at(0).eye, {0, 1, 0}) && near(scene.cameras[0].fov, 45)));
  CHECK((near(scene.lights.at(0).position, {0, 1, 0}) && near(scene.lights[0].intensity, {2, 1, 0})));
  CHECK(near(scene.lights[0].outer_cone, 0.25));
}

TEST_CASE("A camera that is scaled to nothing keeps its direction, and does not stop staging") {
  Animated gltf;
  gltf.set("/nodes", R"([{"children": [1], "translation": [1, 2, 3], "rotation": [0, 1, 0, 0]},
                         {"camera": 0, "translation": [0, 0, 1]}, {"mesh": 0}])");
  gltf.set("/scenes/0/nodes", "[0, 2]").set("/cameras/0", R"({"type": "perspective", "perspective": {"yfov": 1}})");
  gltf.key("scale", {0, 1}, "VEC3", {0, 0, 0, 1, 1, 1});
  const Camera camera = gltf.at(0).cameras.at(0);
  CHECK((near(camera.eye, {1, 2, 3}) && near(camera.forward, {0, 0, 1}) && near(camera.up, {0, 1, 0})));

  Scene scene = load(gltf.glb(), first_clip);
  Lighting lighting;
  Settings settings;
  stage({}, scene, lighting, settings);
  CHECK(near(camera_at(*scene.animation, settings.camera, 0.5).eye, {1, 2, 2.5}));
}

TEST_CASE("Pointers change materials, their textures' transforms and visibility") {
  Animated gltf;
  gltf.set("@/attributes/TEXCOORD_0", gltf.floats("VEC2", {0, 0, 1, 0, 0, 1}));
  gltf.set("/materials/0/emissiveTexture/index", gltf.texture(png("rgba")));
  gltf.set("/materials/0/emissiveTexture/extensions/KHR_texture_transform/scale", "[2, 3]");
  gltf.set("/materials/0/extensions", R"({"KHR_materials_emissive_strength": {"emissiveStrength": 4},
                                          "KHR_materials_clearcoat": {"clearcoatRoughnessFactor": 0.3}})");
  gltf.set("/nodes/0/extensions/KHR_node_visibility/visible", "false");
  gltf.key("/materials/0/pbrMetallicRoughness/baseColorFactor", {0, 1}, "VEC4", {0, 0, 0, 1, 1, 4, 0, 0});
  gltf.key("/materials/0/emissiveFactor", {0, 1}, "VEC3", {0, 0, 0, 1, 0, 0});
  gltf.key("/materials/0/extensions/KHR_materials_clearcoat/clearcoatFactor", {0, 1}, "SCALAR", {0, 1});
  gltf.key("/materials/0/emissiveTexture/extensions/KHR_texture_transform/offset", {0, 1}, "VEC2", {0, 0, 1, 0});
  gltf.key("/nodes/0/extensions/KHR_node_visibility/visible", {0, 0.5}, "SCALAR", {0, 1}, "STEP");
  gltf.key("/materials/0/occlusionTexture/strength", {0}, "SCALAR", {1});
  CHECK(gltf.at(0.25).instances.empty());
  const Scene scene = gltf.at(0.5);
  const Material& material = scene.materials.at(0);
  CHECK(scene.instances.size() == 1);
  CHECK((near(material.base_color, {0.5, 1, 0}) && near(material.alpha, 0.5) && near(material.emission, {2, 0, 0})));
  CHECK((near(material.clearcoat, 0.5) && near(material.clearcoat_roughness, 0.3)));
  CHECK(near(material.emission_texture.value().uv_transform, {2, 0, 0.5, 0, 3, 0}));
  CHECK_THAT(warnings_of(scene), says("occlusionTexture/strength are ignored"));
}

TEST_CASE("Keys that are unsorted, empty or not finite get a warning") {
  const auto check = [](std::initializer_list<float> times, std::initializer_list<float> values, const char* warning,
                        double x) {
    Animated gltf;
    gltf.key("translation", times, "VEC3", values);
    CHECK_THAT(warnings_of(gltf.at(0)), says(warning));
    CHECK(near(gltf.corner_at(1, 0), {x, 0, 0}));
    CHECK(load(gltf.glb()).warnings.empty());
  };
  check({2, 0}, {6, 0, 0, 2, 0, 0}, "out of order", 4);
  check({0, NAN, 2}, {2, 0, 0, 9, 9, 9, 6, 0, 0}, "not finite", 4);
  check({0, 1, 2}, {2, 0, 0, 9, INFINITY, 9, 6, 0, 0}, "not finite", 4);
  check({NAN}, {2, 0, 0}, "not finite", 0);
  check({}, {}, "no keys", 0);
  check({0, 1}, {2, 0, 0}, "do not match", 0);
}

TEST_CASE("A faulty animation is refused with its path, but only if it is read") {
  const auto [pointer, json, words] = GENERATE(table<const char*, const char*, const char*>(
      {{"/animations/0/channels/0/sampler", "3", "channels[0].sampler"},
       {"/animations/0/channels/0/target/node", "3", "target does not exist"},
       {"/animations/0/samplers/0/input", "99", "samplers[0].input"},
       {"/animations/0/samplers/0/interpolation", R"("BEZIER")", "must be LINEAR"}}));
  Animated gltf;
  gltf.key("scale", {0}, "VEC3", {1, 1, 1});
  gltf.set(pointer, json);
  CHECK(load(gltf.glb()).clips.size() == 1);
  CHECK_THAT(refusal(gltf.glb(), first_clip), says(words));
}

}  // namespace
}  // namespace warpath::test
