// Replacing parts of a DeviceScene: the picture is that of the edited Scene, and the other parts stay on the device.
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/merge.h>

#include "host/render/scene_state.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Matchers::ContainsSubstring;

// The general scene, with a dynamic lamp and a dynamic ball as its last two instances.
Shot dynamic_shot() {
  Shot shot = general_shot();
  shot.add(cube({0.2F, 0.2F, 0.2F}), lamp(4), {moved({1, 1, 1})});
  shot.add(ball(1, true), metal(0.3F), {moved({-1, 0, 1}, {0.4, 0.4, 0.4})});
  for (Instance& instance : std::span(shot.scene.instances).last(2)) instance.dynamic = true;
  return shot;
}

struct EditedScene {
  Shot shot = dynamic_shot();
  Context context;
  Plan plan{.samples = 4, .keep_sums = true};
  DeviceScene scene{context, shot.scene, shot.lighting};

  Image render() {
    Film film(context, {shot.settings});
    context.render(scene, film, plan);
    return film.image(0, true);
  }

  const ResidentScene& resident() const { return *scene.state().residents.front(); }

  // After `edit` has changed both the Shot and the DeviceScene.
  void check(const std::function<void()>& edit) {
    const Image before = render();
    edit();
    const Image after = render();
    const Image fresh = shot.render(context.choice(), plan).image;
    CHECK(pixel_hash(after) != pixel_hash(before));
    CHECK((after.sums->words == fresh.sums->words));
    CHECK(after.provenance->settings == fresh.provenance->settings);
    CHECK_THROWS_WITH(require_same_render(before, after, "before", "after"), ContainsSubstring("differ in"));
  }
};

Bitmap two_colours() { return {"", 2, 1, std::vector<float>{3, 0, 0, 1, 0, 1, 0.5F, 1}}; }

}  // namespace

DEVICE_TEST_CASE("The sky, the lights and a material's factors are replaced, and the geometry and textures stay") {
  EditedScene edited{.context = Context(device)};
  Shot& shot = edited.shot;
  edited.render();
  const auto tree = edited.resident().tree();
  const auto versions = edited.scene.state().compiled.versions;

  edited.check([&] {
    shot.lighting.sky_map = two_colours();
    edited.scene.set_sky(shot.lighting);
  });
  const auto with_sky = edited.scene.state().compiled.versions;
  edited.check([&] { edited.scene.set_sky_rotation(shot.lighting.sky_rotation = -70); });
  CHECK(edited.scene.state().compiled.versions == with_sky);
  edited.check([&] {
    shot.scene.lights.push_back({.intensity = {5, 1, 1}, .position = {0, 2, 2}});
    edited.scene.set_lights(shot.scene.lights, shot.lighting.light_scale = 2);
  });
  edited.check([&] {
    for (Material& material : shot.scene.materials) {
      material.base_color[1] *= 0.5F;
      material.emission[0] *= 3;
    }
    edited.scene.set_materials(shot.scene.materials);
  });

  CHECK(edited.resident().tree() == tree);
  for (const ScenePart part : {ScenePart::geometry, ScenePart::textures}) {
    const auto index = static_cast<std::size_t>(part);
    CHECK(edited.scene.state().compiled.versions.at(index) == versions.at(index));
  }
}

DEVICE_TEST_CASE("Materials may start or stop emitting, and gain alpha, glass or other textures") {
  EditedScene edited{.context = Context(device)};
  Scene& scene = edited.shot.scene;
  edited.check([&] {
    for (Material& material : scene.materials)
      material.emission = material.emission == Float3{} ? Float3{0.1F, 0, 0} : Float3{};
    edited.scene.set_materials(scene.materials);
  });
  edited.check([&] {
    scene.materials.front().alpha_mode = AlphaMode::blend;
    scene.materials.front().alpha = 0.5F;
    scene.materials.back() = glass();
    edited.scene.set_materials(scene.materials);
  });
  edited.check([&] {
    scene.materials.front().base_color_texture = edited.shot.add(two_colours());
    CHECK_THROWS_WITH(edited.scene.set_materials(scene.materials), ContainsSubstring("give the bitmaps too"));
    edited.scene.set_materials(scene.materials, scene.bitmaps);
  });
}

DEVICE_TEST_CASE("Dynamic instances move, under every builder, with their lights") {
  EditedScene edited{.context = Context(device)};
  edited.plan.tuning.builder = GENERATE(TreeBuilder::sah, TreeBuilder::sbvh, TreeBuilder::gpu);
  std::vector<Instance>& instances = edited.shot.scene.instances;
  const std::size_t last = instances.size() - 1;
  const std::string original_hash = edited.render().provenance->scene_hash;
  const std::map<std::size_t, Transform> original{{last - 1, instances[last - 1].to_world},
                                                  {last, instances[last].to_world}};
  const bvh::Row* rows = edited.resident().view().tree.rows;
  const auto mesh_roots = edited.resident().tree()->mesh_roots;
  for (const double step : {0.5, -0.8}) {
    edited.check([&] {
      instances[last - 1].to_world = moved({step, 0.5, 1.5}, {1, -2, 1});
      instances[last].to_world = moved({0, step, 1}, {0.3, 0.5, 0.3});
      edited.scene.set_transforms({{last - 1, instances[last - 1].to_world}, {last, instances[last].to_world}});
    });
  }
  CHECK(edited.resident().view().tree.rows == rows);
  CHECK(edited.resident().tree()->mesh_roots == mesh_roots);
  edited.scene.set_transforms(original);
  CHECK(edited.render().provenance->scene_hash == original_hash);
}

TEST_CASE("A refused edit changes nothing") {
  EditedScene edited{.context = Context(cpu())};
  DeviceScene& scene = edited.scene;
  const Image before = edited.render();
  const std::size_t last = edited.shot.scene.instances.size() - 1;
  CHECK_THROWS_WITH(scene.set_transforms({{0, {}}}), ContainsSubstring("no dynamic instance 0"));
  CHECK_THROWS_WITH(scene.set_transforms({{last - 1, {}}, {last, moved({}, {1, 0, 1})}}),
                    ContainsSubstring("singular"));
  CHECK_THROWS_WITH(scene.set_transforms({{last - 1, {}}, {last, moved({1e30, 0, 0})}}),
                    ContainsSubstring("lies beyond"));
  CHECK_THROWS_WITH(scene.set_materials({}), ContainsSubstring("0 materials were given"));
  CHECK_THROWS_WITH(scene.set_materials(edited.shot.scene.materials, {}), ContainsSubstring("bitmap"));
  CHECK_THROWS_WITH(scene.set_sky({.sky_map = Bitmap{"", 2, 2}}), ContainsSubstring("sky map"));
  CHECK_THROWS_WITH(scene.set_sky_rotation(NAN), ContainsSubstring("`Lighting::sky_rotation`"));
  CHECK_THROWS_WITH(scene.set_lights({}, -1), ContainsSubstring("`Lighting::light_scale`"));
  const Image after = edited.render();
  CHECK(pixel_hash(after) == pixel_hash(before));
  CHECK(require_same_render(before, after, "before", "after").empty());
}

}  // namespace warpath::test
