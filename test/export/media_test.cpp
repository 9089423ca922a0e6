// The media of an export.
#include "host/scene/voxel_grid.h"
#include "test/export/fixture.h"

namespace warpath {
namespace {

TEST_CASE_METHOD(Export, "media, null surfaces, sphere lights and edge tints come back from an export") {
  const Peer peer = GENERATE(Peer::mitsuba, Peer::pbrt);
  const Transform box = from_columns({2, 0, 0}, {0, 1, 0}, {0, 0, 1}, {4, 0, 0});
  scene.media = {{.extinction = {1, 2, 4}, .albedo = {0.5F, 0.25F, 1}, .anisotropy = 0.5F},
                 {.extinction = {3, 3, 3}, .box = box, .extinction_grid = VoxelGrid{{2, 1, 1}, 1, {0, 2}}},
                 {.albedo = {0.5F, 0.5F, 0.5F}, .emission = {1, 2, 3}, .box = box},
                 {.extinction = {5, 5, 5}, .albedo = {0.9F, 0.5F, 0.1F}, .subsurface = true}};
  scene.camera_medium = 0;
  scene.materials = {{.media = MediumInterface{1, 2}, .null_surface = true},
                     {.base_color = {0.9F, 0.6F, 0.5F}, .roughness = 0, .edge_tint = {0.9F, 0.95F, 0.8F}},
                     {.metallic = 0, .diffuse_transmission = 1, .media = MediumInterface{3, 0}}};
  for (const std::uint32_t index : {1, 2})
    scene.meshes[0].primitives.emplace_back(Primitive(triangle())).material = index;
  scene.lights = {{.kind = Light::Kind::sphere, .intensity = {1, 2, 3}, .position = {0, 5, 0}, .radius = 0.5F}};
  CHECK_THAT(to(peer).warnings, ContainsSubstring(peer == Peer::pbrt ? "outer half voxel" : "emission is left out"));

  const Scene back = load_scene(folder / (peer == Peer::pbrt ? "scene.pbrt" : "scene.xml"));
  const auto same = [](const Double3& found, const Double3& wanted) { return length(found - wanted) < 2e-3; };
  const auto material_with = [&](const auto& trait) {
    const auto found = std::ranges::find_if(back.materials, trait);
    REQUIRE(found != back.materials.end());
    return *found;
  };
  const Medium& fog = back.media.at(back.camera_medium.value());
  CHECK((same(widen(fog.extinction), {1, 2, 4}) && same(widen(fog.albedo), {0.5, 0.25, 1}) && fog.anisotropy == 0.5F));
  const MediumInterface sides = material_with(&Material::null_surface).media.value();
  const Medium& smoke = back.media.at(sides.inside.value());
  CHECK(same(map_point(smoke.box.value(), {0.5, 0.5, 0.5}), {5, 0.5, 0.5}));
  CHECK(same(sample_grid(smoke.extinction_grid.value(), {0.5, 0.5, 0.5}) * smoke.extinction[0], {3, 3, 3}));
  if (const Medium& fire = back.media.at(sides.outside.value()); peer == Peer::pbrt)
    CHECK(same(sample_grid(fire.emission_grid.value(), {0.5, 0.5, 0.5}) * fire.emission[0], {1, 2, 3}));
  const Material metal = material_with([](const Material& each) { return each.metallic == 1; });
  CHECK((same(widen(metal.base_color), {0.9, 0.6, 0.5}) && same(widen(metal.edge_tint), {0.9, 0.95, 0.8})));
  const Material skin = material_with([](const Material& each) { return each.diffuse_transmission == 1; });
  CHECK(same(widen(back.media.at(skin.media.value().inside.value()).albedo), {0.9, 0.5, 0.1}));
  CHECK((back.lights.at(0).radius == 0.5F && back.lights[0].intensity == Float3{1, 2, 3}));
}

TEST_CASE_METHOD(Export, "Mitsuba sees the sky through grey fog, and coloured fog is warned of") {
  scene.media = {{.box = Transform{}}};
  scene.camera_medium = 0;
  CHECK(to(Peer::mitsuba).count(R"("has_spectral_extinction" value="false")") == 1);
  CHECK(warnings.empty());
  scene.media[0].extinction = {1, 2, 3};
  CHECK(to(Peer::mitsuba).count(R"("has_spectral_extinction" value="true")") == 1);
  CHECK_THAT(warnings, ContainsSubstring("no sky"));
}

}  // namespace
}  // namespace warpath
