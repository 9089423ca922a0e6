// Media and sphere lights in a Scene: their checks, their hash, how they are placed, and fog.
#include <set>

#include <warpath/placement.h>
#include <warpath/stage.h>

#include "host/import/description/shapes.h"
#include "host/scene/check_scene.h"
#include "host/scene/lights.h"
#include "host/scene/scene_hash.h"
#include "host/scene/transform.h"
#include "test/import/inputs.h"

namespace warpath::test {
namespace {

const Material glass{.metallic = 0, .transmission = 1, .solid = true};

void add(Scene& scene, const import::Geometry& geometry, const Material& material) {
  scene.instances.push_back({static_cast<std::uint32_t>(scene.meshes.size())});
  scene.meshes.push_back({"", {geometry.make(4)}});
  scene.meshes.back().primitives[0].material = scene.materials.size();
  scene.materials.push_back(material);
}

// A cube from -1 to 1, with a grid in its upper half.
Scene smoke() {
  Scene scene;
  add(scene, import::cube(), {.media = MediumInterface{.inside = 0}, .null_surface = true});
  scene.media = {{.extinction = {1, 2, 3},
                  .box = from_columns({2, 0, 0}, {0, 2, 0}, {0, 0, 1}, {-1, -1, 0}),
                  .extinction_grid = VoxelGrid{{2, 1, 1}, 1, {0, 1}}}};
  scene.lights = {{.kind = Light::Kind::sphere, .position = {0, 0, 4}, .radius = 0.5F}};
  return scene;
}

Scene staged(Scene scene, Staging staging) {
  Lighting lighting;
  Settings settings;
  staging.sky_radiance = Float3{};
  stage(staging, scene, lighting, settings);
  return scene;
}

TEST_CASE("A medium that makes no sense is refused with the cause") {
  const auto refuses = [](const char* cause, void (*change)(Scene&, Medium&)) {
    Scene scene = smoke();
    change(scene, scene.media[0]);
    CHECK_THROWS_WITH(check_scene(scene), says(cause));
  };
  CHECK_NOTHROW(check_scene(smoke()));
  refuses("extinction", [](Scene&, Medium& m) { m.extinction[1] = NAN; });
  refuses("albedo", [](Scene&, Medium& m) { m.albedo[2] = 1.5F; });
  refuses("emission", [](Scene&, Medium& m) { m.emission[0] = -1; });
  refuses("anisotropy", [](Scene&, Medium& m) { m.anisotropy = 1; });
  refuses("no box", [](Scene&, Medium& m) { m.box.reset(); });
  refuses("flat", [](Scene&, Medium& m) { m.box->rows[0][0] = 0; });
  refuses("0x1x1 voxels", [](Scene&, Medium& m) { m.extinction_grid->size[0] = 0; });
  refuses("1073741824", [](Scene&, Medium& m) { m.extinction_grid->size = {1U << 31, 1U << 31, 4}; });
  refuses("2 channels", [](Scene&, Medium& m) { m.extinction_grid->channels = 2; });
  refuses("lacks a value", [](Scene&, Medium& m) { m.extinction_grid->values.pop_back(); });
  refuses("not from 0 to 1", [](Scene&, Medium& m) { m.albedo_grid = {{1, 1, 1}, 1, {2}}; });
  refuses("camera medium", [](Scene& s, Medium&) { s.camera_medium = 1; });
  refuses("names a medium", [](Scene& s, Medium&) { s.materials[0].media->outside = 1; });
  CHECK_THAT(fault_of({.kind = Light::Kind::sphere, .radius = 0}), says("radius"));
}

TEST_CASE("Each value of a medium changes the scene hash in a way of its own") {
  std::set<std::string> hashes{hash_of(smoke())};
  const auto differs = [&](void (*change)(Scene&, Medium&)) {
    Scene scene = smoke();
    change(scene, scene.media[0]);
    return hashes.insert(hash_of(scene)).second;
  };
  CHECK(differs([](Scene&, Medium& m) { m.extinction[0] = 0.5F; }));
  CHECK(differs([](Scene&, Medium& m) { m.albedo[0] = 0.5F; }));
  CHECK(differs([](Scene&, Medium& m) { m.emission[0] = 0.5F; }));
  CHECK(differs([](Scene&, Medium& m) { m.anisotropy = 0.5F; }));
  CHECK(differs([](Scene&, Medium& m) { m.subsurface = true; }));
  CHECK(differs([](Scene&, Medium& m) { m.box->rows[0][3] = 0; }));
  CHECK(differs([](Scene&, Medium& m) { m.extinction_grid->size = {1, 2, 1}; }));
  CHECK(differs([](Scene&, Medium& m) { m.extinction_grid->values[0] = 1; }));
  CHECK(differs([](Scene&, Medium& m) { m.extinction_grid.swap(m.albedo_grid); }));
  CHECK(differs([](Scene& s, Medium&) { s.camera_medium = 0; }));
  CHECK(differs([](Scene& s, Medium&) { s.materials[0].media = MediumInterface{.outside = 0}; }));
  CHECK(differs([](Scene& s, Medium&) { s.lights[0].radius = 2; }));
}

TEST_CASE("Turning and normalising a scene keep its optical depths and its sphere lights' radiance") {
  const Scene scene = staged(smoke(), {.z_up = true, .normalize = true});
  CHECK(near(scene.media[0].extinction, {2, 4, 6}));
  CHECK(near(map_point(*scene.media[0].box, {0, 0, 0}), {-0.5, 0, 0.5}));
  CHECK(near(map_point(*scene.media[0].box, {1, 1, 1}), {0.5, 0.5, -0.5}));
  CHECK(near(position_of(scene.lights[0]), {0, 2, 0}));
  CHECK((scene.lights[0].radius == 0.25F && scene.lights[0].intensity == Float3{1, 1, 1}));
}

TEST_CASE("Fog takes the place of the vacuum in the model's bounds, but not in closed glass") {
  Scene scene = smoke();
  add(scene, import::cube(), glass);
  add(scene, import::rectangle(), glass);
  add(scene, import::cube(), {});
  CHECK(hash_of(staged(scene, {.fog = Fog{}})) == hash_of(scene));
  CHECK_THROWS_WITH(staged(scene, {.fog = Fog{-1}}), says("`Staging::fog`: it has an extinction"));

  scene = staged(scene, {.ground = true, .fog = Fog{0.5F, {0.25F, 0.5F, 1}, 0.75F}});
  REQUIRE(scene.camera_medium == 1U);
  const Medium& fog = scene.media.at(1);
  CHECK((near(fog.extinction, {0.5, 0.5, 0.5}) && near(fog.albedo, {0.25, 0.5, 1}) && fog.anisotropy == 0.75F));
  const double reach = 1 + std::sqrt(12) / 10;
  CHECK(near(map_point(*fog.box, {1, 0, 1}), {reach, -reach, reach}));
  CHECK((scene.materials[0].media->inside == 0U && scene.materials[0].media->outside == 1U));
  CHECK((!scene.materials[1].media->inside && scene.materials[1].media->outside == 1U));
  CHECK((!scene.materials[2].media && !scene.materials[3].media));
}

}  // namespace
}  // namespace warpath::test
