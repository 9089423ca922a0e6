// What stage() chooses and keeps: the sky, the view and its clipping planes.
#include <fmt/ranges.h>

#include <warpath/error.h>
#include <warpath/stage.h>

#include "host/scene/transform.h"
#include "test/import/inputs.h"

namespace warpath::test {
namespace {

const Material grey{.metallic = 0};

Material emitter(float radiance) { return {.emission = {radiance, radiance, radiance}}; }

struct Set {
  Scene scene;
  Lighting lighting;
  Settings settings;
  std::string notes;

  // A rectangle about `centre`, which faces cross(u, v).
  Set& add(const Double3& centre, const Double3& u, const Double3& v, const Material& material) {
    const Primitive square{.triangles = {{0, 1, 2}, {0, 2, 3}},
                           .positions = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}},
                           .material = static_cast<std::uint32_t>(scene.materials.size())};
    scene.instances.push_back({square.material, from_columns(u, v, cross(u, v), centre)});
    scene.meshes.push_back({"", {square}});
    scene.materials.push_back(material);
    return *this;
  }

  Set staged(const Staging& staging = {}) const {
    Set copy = *this;
    copy.notes = fmt::to_string(fmt::join(stage(staging, copy.scene, copy.lighting, copy.settings), "\n"));
    return copy;
  }

  bool gets_sky() const {
    const Set result = staged();
    CHECK_THAT(result.notes, says(result.lighting.sky_map ? "a neutral sky was added" : "sky_preset` neutral"));
    return result.lighting.sky_map.has_value();
  }
};

// It fills the view of a camera 3 in front of it.
Set wall() {
  Set set;
  set.scene.cameras = {{.eye = {0, 0, 3}, .fov = 30, .aspect = 1}};
  return set.add({}, {1, 0, 0}, {0, 1, 0}, grey);
}

Set wall_and_lamp(double half_side, const Material& lamp) {
  return wall().add({0, 1, 1}, {half_side, 0, 0}, {0, 0, half_side}, lamp);
}

TEST_CASE("The sky is added unless punctual lights or lamps light the view, and a note says which") {
  CHECK(wall().gets_sky());
  CHECK_FALSE(wall_and_lamp(0.2, emitter(15)).gets_sky());
  CHECK(wall_and_lamp(0.005, emitter(15)).gets_sky());

  Set lit = wall();
  lit.scene.lights.push_back({.intensity = {1, 1, 1}});
  CHECK_FALSE(lit.gets_sky());
  lit.scene.lights[0].intensity = {};
  CHECK(lit.gets_sky());

  Set screen = wall();
  screen.scene.materials[0] = emitter(0.5F);
  CHECK_FALSE(screen.gets_sky());
}

TEST_CASE("A model with a camera and a small emissive map gets the sky") {
  Set set = wall();
  std::vector<std::uint8_t> texels(4 * 64);
  texels[0] = 255;
  set.scene.bitmaps = {{"spot", 8, 8, texels}};
  set.scene.materials[0] = emitter(1);
  set.scene.materials[0].emission_texture = Texture{};
  CHECK(set.gets_sky());
}

TEST_CASE("A glowing label is not taken for a lamp, as an even map is") {
  Set set = wall_and_lamp(0.5, emitter(1));
  set.scene.materials[1].emission_texture = Texture{};
  std::vector<std::uint8_t> texels(4 * 64, 255);
  set.scene.bitmaps = {{"even", 8, 8, texels}};
  CHECK_FALSE(set.gets_sky());
  std::fill_n(texels.begin(), 4, 0);
  set.scene.bitmaps = {{"lettered", 8, 8, texels}};
  CHECK(set.gets_sky());
}

TEST_CASE("With no camera, an open room with a lamp gets no sky, and a glowing model does") {
  Set room;
  room.add({0, 0, -1}, {1, 0, 0}, {0, 1, 0}, grey);
  room.add({-1, 0, 0}, {0, 1, 0}, {0, 0, 1}, grey).add({1, 0, 0}, {0, 0, 1}, {0, 1, 0}, grey);
  room.add({0, -1, 0}, {0, 0, 1}, {1, 0, 0}, grey).add({0, 1, 0}, {1, 0, 0}, {0, 0, 1}, grey);
  CHECK_FALSE(room.add({0, 0.99, 0}, {0.2, 0, 0}, {0, 0, 0.2}, emitter(15)).gets_sky());
  CHECK(Set().add({}, {1, 0, 0}, {0, 1, 0}, emitter(15)).gets_sky());

  Set backdrop;
  backdrop.add({0, 0, -0.01}, {1, 0, 0}, {0, 1, 0}, grey);
  CHECK(backdrop.add({0, 0, 0.1}, {0, 0.05, 0}, {0.05, 0, 0}, emitter(1500)).gets_sky());
}

TEST_CASE("A preset gives a sky to a scene that lights itself") {
  const Set set = wall_and_lamp(0.2, emitter(15));
  const auto texels = [](const Set& staged) {
    return std::get<std::vector<float>>(staged.lighting.sky_map.value().texels);
  };
  const std::vector<float> neutral = texels(set.staged({.sky_preset = SkyPreset::neutral}));
  const std::vector<float> studio = texels(set.staged({.sky_preset = SkyPreset::studio}));
  CHECK((neutral == texels(wall().staged())));
  CHECK(std::ranges::max(studio) / std::ranges::min(studio) > std::ranges::max(neutral) / std::ranges::min(neutral));
}

TEST_CASE("stage() keeps the caller's sky, and on request the caller's view") {
  Set set = wall();
  set.lighting.sky_radiance = {1, 2, 3};
  set.settings = {.width = 7, .height = 5, .camera = {.eye = {1, 2, 9}, .fov = 11, .znear = 0.5}, .focus_distance = 4};
  const Set kept = set.staged({.keep_view = true});
  CHECK((!kept.lighting.sky_map && kept.lighting.sky_radiance == Float3{1, 2, 3} && kept.notes.empty()));
  const Camera& camera = kept.settings.camera;
  CHECK((camera.eye == Double3{1, 2, 9} && camera.fov == 11 && camera.znear == 0.5));
  CHECK((kept.settings.width == 7 && kept.settings.height == 5 && kept.settings.focus_distance == 4));
  CHECK(set.staged({.sky_radiance = Float3{}}).lighting.sky_radiance == Float3{});

  set.scene.cameras[0].aspect = 0.5;
  const Settings chosen = set.staged().settings;
  CHECK((chosen.width == 640 && chosen.height == 1280 && chosen.camera.eye == Double3{0, 0, 3}));
}

TEST_CASE("stage() refuses a scene with an index out of range") {
  const std::vector<void (*)(Scene&)> faults{[](Scene& s) { s.instances[0].mesh = 9; },
                                             [](Scene& s) { s.meshes[0].primitives[0].material = 9; },
                                             [](Scene& s) { s.meshes[0].primitives[0].triangles[0][2] = 4; },
                                             [](Scene& s) { s.materials[0].emission_texture = Texture{3}; }};
  for (const auto fault : faults) {
    Set set = wall();
    fault(set.scene);
    CHECK_THROWS_AS(set.staged(), Error);
  }
}

TEST_CASE("Clipping planes stay, with a warning, only where they hide geometry from the file's own camera") {
  Set set = wall();
  set.scene.cameras[0].znear = 1;
  set.scene.cameras[0].zfar = 5;
  set.add({2, 0, 2.5}, {0.1, 0, 0}, {0, 0.1, 0}, grey).add({0, 0, 4}, {1, 0, 0}, {0, 1, 0}, grey);  // out of view
  const Set clear = set.staged();
  CHECK((clear.settings.camera.znear == 0 && std::isinf(clear.settings.camera.zfar) && clear.scene.warnings.empty()));

  // A floor whose corners all lie outside the frustum.
  const Set cut = set.add({0, -0.1, 0}, {50, 0, 0}, {0, 0, 50}, grey).staged();
  CHECK((cut.settings.camera.znear == 1 && cut.settings.camera.zfar == 5));
  CHECK_THAT(warnings_of(cut.scene), says("near clipping plane, at 1,") && says("far clipping plane, at 5,"));
  for (const Staging& moved : {Staging{.eye = {{0, 0, 3}}}, Staging{.target = {{0, 0, 0}}}, Staging{.zoom = 2}}) {
    const Set placed = set.staged(moved);
    CHECK((placed.settings.camera.znear == 0 && placed.scene.warnings.empty()));
  }
}

TEST_CASE("The ground that staging adds does not keep a camera's far plane") {
  Set set = wall();
  set.scene.cameras[0].zfar = 10;
  const Set grounded = set.staged({.ground = true});
  CHECK((std::isinf(grounded.settings.camera.zfar) && grounded.scene.warnings.empty()));
  set.add({0, 0, -20}, {1, 0, 0}, {0, 1, 0}, grey);
  CHECK(set.staged({.ground = true}).settings.camera.zfar == 10);
}

TEST_CASE("Staging can turn culling off") {
  Set set = wall();
  set.scene.materials[0].cull_back_faces = true;
  CHECK(set.staged().scene.materials[0].cull_back_faces);
  CHECK_FALSE(set.staged({.no_culling = true}).scene.materials[0].cull_back_faces);
}

}  // namespace
}  // namespace warpath::test
