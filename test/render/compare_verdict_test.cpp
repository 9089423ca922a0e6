// The verdicts of `compare`, and the variance that they rest on, on real renders.
#include <algorithm>
#include <numeric>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/compare.h>
#include <warpath/render.h>

namespace warpath::test {
namespace {

Scene cornell_box() { return load_scene(WARPATH_ASSETS "/cornell-box.gltf"); }

Material& material_of(Scene& scene, const std::string& name) {
  const auto found = std::ranges::find(scene.materials, name, &Material::name);
  REQUIRE(found != scene.materials.end());
  return *found;
}

Instance& instance_of(Scene& scene, const std::string& mesh) {
  const auto found =
      std::ranges::find(scene.instances, mesh, [&](const Instance& of) { return scene.meshes[of.mesh].name; });
  REQUIRE(found != scene.instances.end());
  return *found;
}

void shrink(Instance& instance, double scale) {
  for (auto& row : instance.to_world.rows) {
    for (int column = 0; column < 3; ++column) row[column] *= scale;
  }
}

void brighten(Scene& scene, float gain) {
  for (float& value : material_of(scene, "lamp").emission) value *= gain;
}

// A mirror and a glass block throw caustics that only chance finds, from a lamp that is smaller than a pixel.
Scene firefly_box() {
  Scene scene = cornell_box();
  material_of(scene, "tall block") = {.roughness = 0};
  material_of(scene, "short block") = {.metallic = 0, .roughness = 0, .transmission = 1, .solid = true};
  shrink(instance_of(scene, "lamp"), 0.2);
  brighten(scene, 25);
  return scene;
}

class Studio {
 public:
  Studio(const Scene& scene, std::uint32_t side)
      : renderer_(scene, {}, {.kind = DeviceChoice::Kind::cpu}),
        settings_{.width = side, .height = side, .camera = scene.cameras.at(0)} {}

  NamedImage render(std::uint64_t seed, std::uint64_t samples) {
    settings_.seed = seed;
    return {"seed " + std::to_string(seed), renderer_.render(settings_, {.samples = samples}).image};
  }

  Settings& settings() { return settings_; }

 private:
  Renderer renderer_;
  Settings settings_;
};

Comparison judge(const NamedImage& test, const NamedImage& reference) {
  return compare(test, {&reference, 1}, {.flip = false});
}

// As another renderer writes it.
NamedImage bare(NamedImage file) {
  file.image.channels.resize(3);
  file.image.provenance.reset();
  return file;
}

}  // namespace

TEST_CASE("At most 5 of 200 pairs of seeds raise a false alarm, by every route to the noise") {
  const bool fireflies = GENERATE(false, true);
  CAPTURE(fireflies);
  Studio studio(fireflies ? firefly_box() : cornell_box(), 24);
  const NamedImage cleaner = studio.render(1000, 512);
  std::array<NamedImage, 2> earlier = {studio.render(1001, 8), studio.render(1002, 8)};
  std::map<std::string, int> alarms;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const NamedImage test = studio.render(seed, 8);
    const auto count = [&](const char* route, const Comparison& comparison) {
      alarms[route] += comparison.verdict == Verdict::noise ? 0 : 1;
    };
    count("equal samples", judge(test, earlier[0]));
    count("a cleaner reference", judge(test, cleaner));
    count("a test with no variance", judge(bare(test), earlier[0]));
    count("references with no variance",
          compare(test, std::array{bare(earlier[0]), bare(earlier[1])}, {.flip = false}));
    earlier = {test, earlier[0]};
  }
  for (const auto& [route, count] : alarms) {
    CAPTURE(route);
    CHECK(count <= 5);
  }
}

TEST_CASE("A gain of 1% and a fault in one small object are caught on the Cornell box") {
  const NamedImage reference = Studio(cornell_box(), 64).render(1, 256);

  Scene brighter = cornell_box();
  brighten(brighter, 1.01F);
  const Comparison gain = judge(Studio(brighter, 64).render(2, 256), reference);
  CHECK(gain.verdict == Verdict::different);
  CHECK(gain.evidence.value().detectable_bias < 0.005);

  // A patch on the back wall, six pixels wide about 41,24, that reflects a sixth less than the wall.
  Scene patched = cornell_box();
  Instance patch = instance_of(patched, "back wall");
  Mesh mesh = patched.meshes[patch.mesh];
  Material paint = material_of(patched, "back wall");
  for (float& value : paint.base_color) value *= 5.0F / 6;
  mesh.primitives.at(0).material = static_cast<std::uint32_t>(patched.materials.size());
  patch.mesh = static_cast<std::uint32_t>(patched.meshes.size());
  shrink(patch, 0.15);
  for (int axis = 0; const double offset : {0.5, 0.4, 0.001}) patch.to_world.rows[axis++][3] += offset;
  patched.materials.push_back(paint);
  patched.meshes.push_back(mesh);
  patched.instances.push_back(patch);

  const Comparison fault = judge(Studio(patched, 64).render(3, 256), reference);
  REQUIRE(fault.verdict == Verdict::different);
  const Region& region = fault.evidence.value().region;
  CHECK(region.width <= 16);
  CHECK((41 - region.corner.x < region.width && 24 - region.corner.y < region.height));
}

TEST_CASE("A reference that shares the test's samples is noticed, with its header or without") {
  Studio studio(cornell_box(), 24);
  const NamedImage test = studio.render(7, 16);
  const Comparison longer = judge(test, studio.render(7, 64));
  CHECK(longer.verdict == Verdict::unknown);
  CHECK_THAT(longer.message, Catch::Matchers::ContainsSubstring("share samples 0-15 of seed 7"));

  NamedImage copy = bare(test);
  for (float& value : copy.image.channels[0].values) value *= 1.0003F;
  CHECK(compare(test, {&copy, 1}, {.flip = false, .reference_converged = true}).verdict == Verdict::unknown);
}

// Direct light is so well stratified that the samples' own variance over their count would be many times too high.
TEST_CASE("MeanVariance is the variance over seeds, under the Sobol sampler") {
  const std::uint64_t samples = GENERATE(2, 32);
  const std::uint32_t bounces = GENERATE(1, 4);
  CAPTURE(samples, bounces);
  Studio studio(cornell_box(), 32);
  studio.settings().max_bounces = bounces;
  studio.settings().crop = Crop{4, 10, 24, 20};  // without the lamp, whose edge would outweigh all else
  double claimed = 0;
  double seen = 0;
  for (std::uint64_t seed = 0; seed < 40; seed += 2) {
    const Image first = studio.render(seed, samples).image;
    const Image second = studio.render(seed + 1, samples).image;
    for (const Image* image : {&first, &second}) {
      const std::vector<float>& variance = image->find("MeanVariance.G")->values;
      claimed = std::accumulate(variance.begin(), variance.end(), claimed);
    }
    const std::vector<float>& values = first.find("G")->values;
    seen = std::inner_product(values.begin(), values.end(), second.find("G")->values.begin(), seen, std::plus(),
                              [](double a, double b) { return (a - b) * (a - b); });
  }
  CHECK(claimed / seen == Catch::Approx(1).margin(0.12));
}

}  // namespace warpath::test
