// Samples of the sky, of emitters and of punctual lights.
#include "megakernel/shade/lights.h"

#include <algorithm>

#include <catch2/catch_test_macros.hpp>

#include "host/compile/stages.h"
#include "test/shade/fixtures.h"
#include "test/support/statistics.h"

namespace warpath::test {
namespace {

// Grey, with `radiance` taking a column and a row.
template <typename Radiance>
Lighting sky_of(std::uint32_t width, std::uint32_t height, float rotation, const Radiance& radiance) {
  std::vector<float> texels;
  for (std::uint32_t i = 0; i < width * height; ++i) texels.insert(texels.end(), 4, radiance(i % width, i / width));
  return {.sky_map = Bitmap{"sky", width, height, texels}, .sky_rotation = rotation};
}

Lighting sun_at(std::uint32_t column, std::uint32_t row, float rotation = 0) {
  return sky_of(10, 5, rotation,
                [&](std::uint32_t x, std::uint32_t y) { return x == column && y == row ? 1.0F : 0.0F; });
}

Lighting uneven_sky(float rotation) {
  return sky_of(13, 7, rotation,
                [](std::uint32_t x, std::uint32_t y) { return y == 4 ? 0 : static_cast<float>((x * x + 3 * y) % 11); });
}

LightSample draw_light(const LitScene& scene, Vec3 position, Random& random) {
  return sample_light<General>(scene.view, position, {position, {0, 1, 0}}, random.sampler(), 2);
}

// The red radiance of a floor of albedo 0.5 at the origin, facing +Y, from samples of the lights.
Moments floor_radiance(const LitScene& scene) {
  Random random;
  Moments radiance;
  for (int i = 0; i < 200'000; ++i) {
    const LightSample light = draw_light(scene, {}, random);
    radiance.add(0.5 / pi * light.weight.x * max(light.direction.y, 0.0F));
  }
  return radiance;
}

constexpr Transform raised{{{{1, 0, 0, 0}, {0, 1, 0, 1}, {0, 0, 1, 0}}}};

// Two by two, facing -Y.
Scene square_emitter(const std::vector<Transform>& places) {
  const Primitive square{.triangles = {{0, 1, 2}, {0, 2, 3}},
                         .positions = {{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}}};
  Scene scene{.meshes = {{.primitives = {square}}},
              .materials = {{.metallic = 0, .emission = {1, 1, 1}, .specular = 0}}};
  for (const Transform& place : places) scene.instances.push_back({0, place});
  return scene;
}

// Per solid angle from the origin, of points spread evenly over a triangle.
double density_of_triangle(const Triangle& corners, Vec3 direction) {
  const Vec3 edges{dot(cross(corners.a, corners.b), direction), dot(cross(corners.b, corners.c), direction),
                   dot(cross(corners.c, corners.a), direction)};
  const Vec3 area = cross(corners.b - corners.a, corners.c - corners.a) * 0.5F;
  const float distance = dot(corners.a, area) / dot(direction, area);
  const bool inside = max_component(edges) < 0 || max_component(-edges) < 0;
  return inside && distance > 0 ? square(distance) / fabsf(dot(direction, area)) : 0;
}

Vec3 punctual_weight(const Light& light, Vec3 position) {
  Random random;
  return draw_light(LitScene({.lights = {light}}), position, random).weight;
}

}  // namespace

TEST_CASE("samples of a sky map have the pdf that a ray finds there") {
  const std::pair<const char*, Lighting> skies[] = {
      {"uneven", uneven_sky(0)},
      {"rotated", uneven_sky(-437)},
      {"sun", sun_at(3, 1, 100)},
      {"sun on the seam and the top pole", sun_at(0, 0)},
      {"sun on the seam and the bottom pole", sun_at(9, 4, 359)},
      {"one texel", sky_of(1, 1, 0, [](std::uint32_t, std::uint32_t) { return 2.0F; })}};
  Random random;
  for (const auto& [name, lighting] : skies) {
    CAPTURE(name);
    const LitScene scene({}, lighting);
    const Sky& sky = scene.view.sky;
    CHECK(fit_directions([&] { return sample_sky<ExactMath>(sky, random.two()).direction; },
                         [&](Vec3 direction) { return sky_toward<General>(sky, direction).pdf; }));
    Moments mismatch;
    for (int i = 0; i < 10'000; ++i) {
      const SkySample sample = sample_sky<ExactMath>(sky, random.two());
      const SkyValue found = sky_toward<General>(sky, sample.direction);
      mismatch.add(!close(sample.value.pdf, found.pdf, 2e-3F) || !close(sample.value.radiance, found.radiance, 2e-3F));
    }
    CHECK(mismatch.mean() == 0);
  }
}

TEST_CASE("a sky map has +Y at its top and +X a quarter in, and turns anticlockwise from above") {
  const auto seen = [](const Lighting& lighting, Vec3 direction) {
    return sky_toward<General>(LitScene({}, lighting).view.sky, direction).radiance.x;
  };
  CHECK(close(seen(sun_at(2, 2), {1, 0, 0}), 1, 1e-5F));
  CHECK(close(seen(sun_at(7, 2), {-1, 0, 0}), 1, 1e-5F));
  CHECK(close(seen(sun_at(2, 2, 90), {0, 0, -1}), 1, 1e-5F));
  CHECK(close(seen(sun_at(0, 2), {0, 0, -1}), 0.5F, 1e-5F));
  CHECK(close(seen(sun_at(9, 2), {0, 0, -1}), 0.5F, 1e-5F));
  CHECK(close(seen(sun_at(2, 0), unit({0.01F, 1, 0})), 1, 1e-5F));
  CHECK(seen(sun_at(2, 0), unit({0.01F, -1, 0})) == 0);
}

TEST_CASE("a sky's guide table finds the texel that a search of the whole row finds") {
  const auto spiky = [](std::uint32_t x, std::uint32_t y) { return x % 7 > y ? 0 : x == 21 ? 1e6F : 1e-3F; };
  const CompiledSky sky = compile_sky(sky_of(50, 9, 0, spiky));
  for (std::size_t row = 0; row < sky.height; ++row) {
    const std::span cdf = std::span(sky.cumulative).subspan(row * sky.width, sky.width);
    std::vector<float> samples{0, 1 - 0x1p-24F};
    for (std::uint32_t cell = 1; cell < sky.width; ++cell) {
      for (const float edge : {cdf[cell - 1], static_cast<float>(cell) / static_cast<float>(sky.width)}) {
        if (edge < 1) samples.insert(samples.end(), {edge, std::nextafter(edge, 0.0F)});
      }
    }
    for (const float u : samples) {
      CAPTURE(row, u);
      CHECK(search_cdf(cdf.data(), &sky.guide[row * (sky.width + 1)], sky.width, u) ==
            std::ranges::upper_bound(cdf, u) - cdf.begin());
    }
  }
}

TEST_CASE("a sun of one texel lights a floor almost without noise") {
  const auto sun = [](std::uint32_t x, std::uint32_t y) { return x == 700 && y == 128 ? 1e6F : 0.0F; };
  const Moments radiance = floor_radiance(LitScene({}, sky_of(1024, 512, 0, sun)));
  CHECK(radiance.agrees_with(2.996, 5e-4));
  CHECK(radiance.variance() < 1e-6);
}

TEST_CASE("points on emitters have the pdf that a ray finds there") {
  const Transform sheared{{{{-1.5, 0.2, 0.4, 0.5}, {0.3, 2, 0.1, 1}, {0, 0.1, 0.6, -0.3}}}};
  const Transform upright{{{{0, 1, 0, 1.5}, {-0.7, 0, 0, 0.4}, {0, 0, 1.2, 0}}}};
  Random random;
  for (const std::vector<Transform>& places : {std::vector{sheared}, {sheared, upright}}) {
    CAPTURE(places.size());
    const LitScene scene(square_emitter(places));
    const bool instanced = places.size() > 1;
    std::vector<std::pair<Triangle, float>> triangles;
    for (std::uint32_t i = 0; i < 2 * places.size(); ++i) {
      const std::uint32_t instance = instanced ? 1 + i / 2 : 0;
      Triangle corners = scene.view.lights.emitters[i % 2].corners;
      for (Vec3* corner : {&corners.a, &corners.b, &corners.c}) {
        if (instanced) *corner = scene.view.tree.placements[instance].point_to_world(*corner);
      }
      triangles.emplace_back(corners, emitter_pmf<General>(scene.view, scene.view.lights.root,
                                                           trail_to<General>(scene.view, instance, i % 2),
                                                           {{}, {0, 1, 0}}, instance, i % 2));
    }
    int misstated = 0;
    const auto draw = [&] {
      const LightSample sample = draw_light(scene, {}, random);
      misstated += std::ranges::none_of(triangles, [&](const auto& triangle) {
        return close(sample.pdf, triangle.second * density_of_triangle(triangle.first, sample.direction), 1e-4F);
      });
      return sample.direction;
    };
    CHECK(fit_directions(draw, [&](Vec3 direction) {
      double sum = 0;
      for (const auto& [corners, pmf] : triangles) sum += pmf * density_of_triangle(corners, direction);
      return sum;
    }));
    // Rounding puts a few points just outside their triangle.
    CHECK(misstated < 10);
  }
}

TEST_CASE("an emitter shines from its front, however it is mirrored or stretched") {
  const auto over = [](double width, double x) { return Transform{{{{width, 0, 0, x}, {0, 3, 0, 1}, {0, 0, 1, 0}}}}; };
  CHECK(floor_radiance(LitScene(square_emitter({over(1, 0)}))).agrees_with(0.2771, 5e-5));
  CHECK(floor_radiance(LitScene(square_emitter({over(-1, 0)}))).agrees_with(0.2771, 5e-5));
  CHECK(floor_radiance(LitScene(square_emitter({over(0.25, -0.75), over(-0.75, 0.25)}))).agrees_with(0.2771, 5e-5));

  Scene upward = square_emitter({{{{{1, 0, 0, 0}, {0, -1, 0, 1}, {0, 0, 1, 0}}}}});
  CHECK(floor_radiance(LitScene(upward)).mean() == 0);
  upward.materials[0].double_sided = true;
  CHECK(floor_radiance(LitScene(upward)).agrees_with(0.2771, 5e-5));
}

TEST_CASE("an emitter shines by its texture and its opacity") {
  Scene scene = square_emitter({raised});
  scene.meshes[0].primitives[0].uvs[0] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
  scene.bitmaps = {{"half lit", 2, 1, std::vector<std::uint8_t>{0, 0, 0, 255, 255, 255, 255, 255}}};
  scene.materials[0].emission_texture = Texture{.nearest = true};
  CHECK(floor_radiance(LitScene(scene)).agrees_with(0.2771 / 2, 5e-5));
  scene.materials[0].alpha_mode = AlphaMode::blend;
  scene.materials[0].alpha = 0.25F;
  CHECK(floor_radiance(LitScene(scene)).agrees_with(0.2771 / 8, 5e-5));
}

TEST_CASE("lights of every kind add up") {
  Scene scene = square_emitter({raised});
  scene.lights = {{.position = {0, 2, 0}}, {.kind = Light::Kind::directional, .direction = {0.6F, -0.8F, 0}}};
  Lighting lighting = sky_of(8, 4, 0, [](std::uint32_t, std::uint32_t) { return 1.0F; });
  lighting.sky_scale = 0.5F;
  lighting.light_scale = 3;
  CHECK(floor_radiance(LitScene(scene, lighting)).agrees_with(0.2771 + 3 * (0.03979 + 0.5 * 0.8 / pi) + 0.25, 1e-4));
}

TEST_CASE("directional lights are chosen by their irradiance") {
  const std::vector<double> pmfs{0.1, 0, 0.6, 0.001, 0.299};
  Scene scene;
  for (const double pmf : pmfs) {
    const Vec3 direction = direction_at(0.1F * static_cast<float>(scene.lights.size()));
    scene.lights.push_back({.kind = Light::Kind::directional,
                            .intensity = to_float3(splat(7 * static_cast<float>(pmf))),
                            .direction = to_float3(-direction)});
  }
  const LitScene lit(scene);
  Random random;
  int misweighted = 0;
  const auto draw = [&] {
    const LightSample sample = draw_light(lit, {}, random);
    misweighted += !close(sample.weight, splat(7), 1e-3F) || !sample.distant || sample.pdf != 0;
    return static_cast<std::size_t>(std::lround(10 * sample.direction.z));
  };
  CHECK(fit_choices(draw, pmfs));
  CHECK(misweighted == 0);
}

TEST_CASE("a point light falls with the square of the distance, and to nothing at its range") {
  Light light{.intensity = {4, 8, 12}, .position = {1, 2, 3}};
  CHECK(close(punctual_weight(light, {1, 0, 3}), {1, 2, 3}, 1e-6F));
  CHECK(max_component(punctual_weight(light, {1, 2, 3})) < infinity);
  light.range = 4;
  CHECK(close(punctual_weight(light, {1, 2, 5}), Vec3{1, 2, 3} * (15.0F / 16), 1e-6F));
  CHECK(max_component(punctual_weight(light, {5, 2, 3})) == 0);
  CHECK(max_component(punctual_weight(light, {9, 2, 3})) == 0);
}

TEST_CASE("a spot is full within its inner cone, dark beyond its outer, and falls as a square between") {
  Light spot{
      .kind = Light::Kind::spot, .direction = {0, 0, 1}, .inner_cone = std::acos(0.9F), .outer_cone = std::acos(0.7F)};
  for (const auto& [cosine, share] : {std::pair{1.0F, 1.0F}, {0.901F, 1}, {0.8F, 0.25F}, {0.699F, 0}, {-1, 0}}) {
    CAPTURE(cosine);
    CHECK(close(punctual_weight(spot, direction_at(cosine)).x, share, 1e-5F));
  }
  spot.inner_cone = spot.outer_cone;
  CHECK(close(punctual_weight(spot, direction_at(0.702F)).x, 1, 1e-5F));
  CHECK(punctual_weight(spot, direction_at(0.699F)).x == 0);
}

TEST_CASE("Sized lights are sampled with the pdf that MIS gives a ray that meets them") {
  const auto area = [](Float3 position, Float3 direction, Float2 size) {
    return Light{.kind = Light::Kind::area, .position = position, .direction = direction, .size = size};
  };
  const Light sun{.kind = Light::Kind::directional, .direction = {1, -2, 1}, .angle = 1};
  const Light tilted = area({1, 1, -0.5F}, {-1, -2, 0.3F}, {3, 1});
  const Light wide = area({3, 0.5F, 0}, {0, -1, 0}, {100, 100});
  const Light bulb{.kind = Light::Kind::sphere, .position = {-1, 1, 0.5F}, .radius = 0.8F};
  const Light away = area({0, 1, 0}, {0, 1, 0}, {1, 1});
  for (const std::vector<Light>& lights :
       {std::vector{sun}, {tilted}, {wide}, {bulb}, {tilted, away, sun, wide, bulb}}) {
    const LitScene scene({.lights = lights});
    const Lights& listed = scene.view.lights;
    const Receiver receiver{{}, {0, 1, 0}};
    const float total = choose_sized_light<General>(listed, receiver, 0).total;
    const auto pdf = [&](Vec3 direction) {
      double sum = 0;
      for (const SizedLight& light : scene.compiled.lights.sized) {
        const float distance = distance_to_light<General>(light, {}, direction);
        if (!(distance > 0)) continue;
        sum += sized_pmf<ExactMath>(1, importance_of<General>(light, receiver), total) *
               (light.is_sun()      ? sun_pdf<ExactMath>(light)
                : light.is_sphere() ? 1 / SphereCone<ExactMath>(light, {}).solid_angle()
                                    : SphericalRectangle<ExactMath>(light, {}).pdf(distance));
      }
      return sum;
    };
    Random random;
    CHECK(fit_directions([&] { return std::optional(draw_light(scene, {}, random).direction); }, pdf));
  }
}

TEST_CASE("A rectangle's points have its pdf, on both sides of the switch to sampling its area") {
  // Solid angles of about 0.008, 0.012, 0.012 at a grazing angle, and 0.007 from a tube.
  for (const auto& [center, half] : {std::pair(Vec3{0, 0, -11}, Vec2{0.5F, 0.5F}),
                                     {{1, 0, -9}, {0.5F, 0.5F}},
                                     {{0, 2, -0.02F}, {1, 1}},
                                     {{0.5F, 0, -1}, {2, 0.002F}}}) {
    const SphericalRectangle<ExactMath> rectangle({center, half.x, {1, 0, 0}, half.y, zenith}, {});
    Random random;
    const auto draw = [&] {
      const Vec3 point = rectangle.sample(random.two()) - center;
      return std::optional(UnitPoint{0.5 + 0.499999 * point.x / half.x, 0.5 + 0.499999 * point.y / half.y});
    };
    const auto density = [&](UnitPoint at) {
      const auto across = [&](int axis) { return static_cast<float>(2 * at[axis] - 1); };
      const float distance = length(center + Vec3{across(0) * half.x, across(1) * half.y, 0});
      return rectangle.pdf(distance) * 4 * half.x * half.y * -center.z / std::pow(distance, 3);
    };
    CHECK(fit_points(draw, density));
  }
}

}  // namespace warpath::test
