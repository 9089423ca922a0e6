// The light tree chooses with the probabilities that it states, misses no light, and keeps noise down.
#include <algorithm>
#include <map>

#include <catch2/catch_test_macros.hpp>

#include "megakernel/shade/lights.h"
#include "test/shade/fixtures.h"
#include "test/support/statistics.h"

namespace warpath::test {
namespace {

enum class Layout {
  ceiling,  // in a plane above the receivers, facing down
  hall,     // the same, but as low as they are far apart, so that few of them matter to a point
  ball,     // on a sphere above them, facing out
  cloud,    // in a cube above them, facing any way
  among,    // in the same cube as the receivers, facing any way
};

// Triangles that cover the same area in all, whatever their count, in three strengths from 1 to 100.
Scene scattered_emitters(int count, Layout layout, Random& random) {
  Scene scene{.meshes = {{}}, .instances = {{}}};
  for (const float strength : {1.0F, 10.0F, 100.0F}) {
    scene.meshes[0].primitives.push_back({.material = static_cast<std::uint32_t>(scene.materials.size())});
    scene.materials.push_back({.metallic = 0, .emission = {strength, strength, strength}, .specular = 0});
  }
  const float size = 2 / sqrtf(static_cast<float>(count));
  for (int i = 0; i < count; ++i) {
    Vec3 center = random.in_cube(10);
    Vec3 normal = random.direction();
    if (layout == Layout::cloud) center.z += 13;
    if (layout == Layout::ball) center = madd(normal, 3, zenith * 6);
    if (layout == Layout::ceiling || layout == Layout::hall) {
      center.z = layout == Layout::hall ? 10 * size : 3;
      normal = -zenith;
    }
    const Frame frame = frame_around<ExactMath>(normal);
    Primitive& primitive = scene.meshes[0].primitives[i % 3];
    const auto first = static_cast<std::uint32_t>(primitive.positions.size());
    primitive.triangles.push_back({first, first + 1, first + 2});
    for (const Vec3 edge : {Vec3{}, frame.x, frame.y})
      primitive.positions.push_back(to_float3(madd(edge, size, center)));
  }
  return scene;
}

// Mirrored, stretched and plain instances of a cloud, of a flat panel and of a lone triangle, beside a flattened mesh.
Scene instanced_emitters(Random& random) {
  Scene scene = scattered_emitters(20, Layout::among, random);
  scene.materials[1].double_sided = true;
  for (const auto& [count, layout] : {std::pair{12, Layout::cloud}, {5, Layout::ceiling}, {1, Layout::among}}) {
    const auto mesh = static_cast<std::uint32_t>(scene.meshes.size());
    scene.meshes.push_back(scattered_emitters(count, layout, random).meshes[0]);
    for (const Vec3 scale : {splat(0.3F), Vec3{-0.4F, 0.4F, 0.4F}, Vec3{0.05F, -0.5F, 0.2F}}) {
      const Frame frame = frame_around<ExactMath>(random.direction());
      const auto row = [&](Vec3 axis) {
        return std::array<double, 4>{axis.x * scale.x, axis.y * scale.y, axis.z * scale.z, random.between(-8, 8)};
      };
      scene.instances.push_back({mesh, {{row(frame.x), row(frame.y), row(frame.z)}}});
    }
  }
  return scene;
}

Scene with_punctual_lights(Scene scene, Random& random) {
  for (int i = 0; i < 8; ++i) {
    scene.lights.push_back({.kind = i % 2 == 0 ? Light::Kind::point : Light::Kind::spot,
                            .position = to_float3(random.in_cube(8)),
                            .direction = to_float3(random.direction()),
                            .outer_cone = random.between(0.3F, pi / 2)});
  }
  return scene;
}

// Each is far brighter and farther out than the last, so that the tree splits them off one by one.
Scene ladder_of_emitters() {
  Scene scene = scene_of({});
  for (std::uint32_t i = 0; i < 60; ++i) {
    const float x = std::pow(1.5F, static_cast<float>(i) - 50);
    scene.materials.push_back(
        {.metallic = 0, .emission = to_float3(splat(std::pow(3.0F, static_cast<float>(i) - 30))), .specular = 0});
    scene.meshes[0].primitives.push_back(
        {.triangles = {{0, 1, 2}}, .positions = {{x, 0, 0}, {x, 0.1F * x, 0}, {x, 0, 0.1F * x}}, .material = i});
  }
  return scene;
}

std::vector<Scene> varied_scenes(Random& random) {
  return {scattered_emitters(300, Layout::among, random),
          with_punctual_lights(scattered_emitters(40, Layout::ceiling, random), random), instanced_emitters(random),
          with_punctual_lights(instanced_emitters(random), random)};
}

void list_punctual(const LightNode* nodes, const LightChoice& from, const Receiver& receiver,
                   std::vector<LightChoice>& lights) {
  if (from.light.kind == LightReference::punctual) lights.push_back(from);
  if (from.light.kind != LightReference::pair) return;
  const LightNode* pair = nodes + from.light.index;
  const float pmf = first_child_probability<ExactMath>(pair[0], pair[1], receiver);
  list_punctual(nodes, {pair[0].content, from.instance, from.pmf * pmf}, receiver, lights);
  list_punctual(nodes, {pair[1].content, from.instance, from.pmf * (1 - pmf)}, receiver, lights);
}

// Every emitter of every instance, with the probability that emitter_pmf() gives it; then every punctual light.
std::vector<LightChoice> list_lights(const LitScene& scene, const Receiver& receiver) {
  const CompiledGeometry& geometry = scene.compiled.geometry;
  const bool instanced = !geometry.instances.empty();
  std::vector<LightChoice> lights;
  for (std::uint32_t instance = 0; instance < std::max<std::size_t>(geometry.instances.size(), 1); ++instance) {
    for (const auto& triangle : geometry.meshes[instanced ? geometry.instances[instance].mesh : 0]) {
      lights.push_back({{triangle.id, LightReference::emitter},
                        instance == 0 ? no_light_instance : instance,
                        emitter_pmf<General>(scene.view, scene.view.lights.root,
                                             trail_to<General>(scene.view, instance, triangle.id), receiver, instance,
                                             triangle.id)});
    }
  }
  list_punctual(scene.view.lights.nodes, {scene.view.lights.root, no_light_instance, 1}, receiver, lights);
  return lights;
}

enum class Choice { tree, even };

// The variance of one sample of unoccluded irradiance over its squared mean: the median over receivers and scenes.
double relative_variance(int count, Layout layout, Choice choice = Choice::tree) {
  Random random;
  std::vector<double> variances;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const LitScene scene(scattered_emitters(count, layout, random));
    for (int point = 0; point < 25; ++point) {
      const Vec3 place = random.in_cube(8);
      const Receiver receiver{{place.x, place.y, layout == Layout::among ? place.z : 0}, zenith};
      Moments irradiance;
      for (std::uint32_t i = 0; i < (choice == Choice::tree ? 2000 : 20'000); ++i) {
        const LightChoice chosen =
            choice == Choice::tree
                ? choose_light<General>(scene.view, scene.view.lights.root, receiver, random.one())
                : LightChoice{{i % count, LightReference::emitter}, no_light_instance, 1 / static_cast<float>(count)};
        const LightSample light = sample_emitter<General>(scene.view, chosen, receiver.position, random.two());
        irradiance.add(light.weight.x * max(light.direction.z, 0.0F));
      }
      if (irradiance.mean() > 0) variances.push_back(irradiance.variance() / std::pow(irradiance.mean(), 2));
    }
  }
  std::ranges::sort(variances);
  return variances.at(variances.size() / 2);
}

}  // namespace

TEST_CASE("choose_light draws each light with the pmf that is stated for it") {
  Random random;
  for (const Scene& source : varied_scenes(random)) {
    const LitScene scene(source);
    for (const Receiver& receiver : {Receiver{{1, -2, 0}, direction_at(0.7F)}, Receiver{{-9, 4, -6}, {}}}) {
      CAPTURE(source.instances.size(), source.lights.size(), receiver.position.x);
      const std::vector<LightChoice> lights = list_lights(scene, receiver);
      const auto key_of = [](const LightChoice& choice) {
        return std::pair(bits_as<std::uint32_t>(choice.light), choice.instance);
      };
      std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> indices;
      std::vector<double> pmfs;
      for (const LightChoice& light : lights) {
        indices[key_of(light)] = pmfs.size();
        pmfs.push_back(light.pmf);
      }
      int misstated = 0;
      const auto draw = [&] {
        const LightChoice choice = choose_light<General>(scene.view, scene.view.lights.root, receiver, random.one());
        const std::size_t index = indices.at(key_of(choice));
        misstated += choice.pmf != lights[index].pmf;
        return index;
      };
      CHECK(fit_choices(draw, pmfs));
      CHECK(misstated == 0);
    }
  }
}

TEST_CASE("the pmfs of all emitters sum to 1 in a tree that is more than 32 deep") {
  const LitScene scene(ladder_of_emitters());
  REQUIRE(std::ranges::any_of(scene.compiled.lights.emitters,
                              [](const Emitter& emitter) { return emitter.trail >> 32 != 0; }));
  // From here the small, deep ones face the receiver, and the others face away.
  float sum = 0;
  for (const LightChoice& choice : list_lights(scene, {{1e-8F, 0, 0}, {}})) sum += choice.pmf;
  CHECK(close(sum, 1, 1e-5F));
}

TEST_CASE("every light that reaches a point has a pmf there") {
  Random random;
  for (const Scene& source : varied_scenes(random)) {
    const LitScene scene(source);
    int reaching = 0;
    int missed = 0;
    for (int point = 0; point < 300; ++point) {
      const Receiver receiver{random.in_cube(point % 2 == 0 ? 12 : 300), random.direction()};
      for (const LightChoice& choice : list_lights(scene, receiver)) {
        const LightSample light =
            choice.light.kind == LightReference::emitter
                ? sample_emitter<General>(scene.view, {choice.light, choice.instance, 1}, receiver.position,
                                          random.two())
                : sample_punctual<ExactMath>(scene.view.lights.punctual[choice.light.index], receiver.position, 1);
        reaching += light.weight.x > 0;
        missed += light.weight.x > 0 && !(choice.pmf > 0);
      }
    }
    CHECK(reaching > 1000);
    CHECK(missed == 0);
  }
}

TEST_CASE("noise barely grows from 10 to 10,000 emitters") {
  for (const Layout layout : {Layout::ceiling, Layout::hall, Layout::ball, Layout::cloud, Layout::among}) {
    const double few = relative_variance(10, layout);
    const double many = relative_variance(10'000, layout);
    const double fewer = relative_variance(1000, layout);
    CAPTURE(layout, few, fewer, many);
    // A sample's mean square does not double, and by a thousand emitters its variance has levelled off.
    CHECK(1 + many < 2 * (1 + few));
    CHECK(many < 1.3 * fewer);
  }
}

TEST_CASE("without the tree, noise does grow") {
  CHECK(relative_variance(10'000, Layout::hall, Choice::even) >
        100 * relative_variance(10, Layout::hall, Choice::even));
}

}  // namespace warpath::test
