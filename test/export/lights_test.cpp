// The lights and sky of an export.
#include "test/export/fixture.h"

namespace warpath {
namespace {

TEST_CASE_METHOD(Export, "an area light and a sun's angle are left out, with warnings") {
  const Peer peer = GENERATE(Peer::mitsuba, Peer::pbrt);
  scene.lights = {{.kind = Light::Kind::directional}};
  const std::string sharp = to(peer).text;
  scene.lights = {{.kind = Light::Kind::directional, .angle = 0.1F}, {.kind = Light::Kind::area}};
  CHECK(to(peer).text == sharp);
  CHECK_THAT(warnings, ContainsSubstring("an area light is left out") && ContainsSubstring("sun's angle is left out"));
}

TEST_CASE_METHOD(Export, "a sphere light reflects as the mesh just inside it does, and is black without one") {
  const Peer peer = GENERATE(Peer::mitsuba, Peer::pbrt);
  const std::string matte = peer == Peer::pbrt ? "[0.5 0.25 1]" : "0.5, 0.25, 1";
  scene.lights = {{.kind = Light::Kind::sphere, .position = {0.5F, 0.5F, 0}, .radius = 0.7075F}};
  CHECK(to(peer).count(matte) == 2);
  CHECK_THAT(warnings, !ContainsSubstring("sphere"));
  scene.lights[0].radius = 0.8F;
  CHECK(to(peer).count(matte) == 1);
  CHECK_THAT(warnings, ContainsSubstring("a black sphere"));
}

TEST_CASE_METHOD(Export, "the sky map is laid out as each peer reads it") {
  // Red is the top half. Green is the first half of a turn, which is +X.
  std::vector<float> map;
  for (int i = 0; i < 32; ++i) map.insert(map.end(), {i < 16 ? 1.0F : 0, i % 8 < 4 ? 1.0F : 0, 1, 1});
  lighting = {.sky_map = Bitmap{"sky", 8, 4, map}, .sky_scale = 2, .sky_rotation = 30};

  const std::vector<float> rows = to(Peer::mitsuba).texels("R");
  REQUIRE(rows.size() == 72);
  for (std::size_t y = 0; y < 9; ++y) CHECK(rows[8 * y] == (y < 4 ? 2 : y == 4 ? 1 : 0));
  CHECK(numbers(R"(<rotate y="1" angle=")") == Numbers{30});

  // The square's centre is +Z, and its axes are X and Y.
  const std::vector<float> red = to(Peer::pbrt).texels("R");
  const std::vector<float> green = texels("G");
  const auto quarter = static_cast<std::size_t>(std::sqrt(red.size())) / 4;
  const auto at = [&](std::size_t x, std::size_t y) { return (4 * quarter * y + x) * quarter; };
  CHECK(red.at(at(2, 3)) == Approx(2));
  CHECK(red.at(at(2, 1)) == 0);
  CHECK(green.at(at(3, 2)) == Approx(2));
  CHECK(green.at(at(1, 2)) == 0);
  CHECK(numbers("Rotate") == Numbers{30, 0, 1, 0});
}

TEST_CASE_METHOD(Export, "lights are scaled, and what is left out is named") {
  scene.lights = {{.name = "bulb", .intensity = {1, 2, 3}, .range = 5}, {.intensity = {0, 0, 0}}};
  lighting.light_scale = 2;
  settings.clamp = 10;
  CHECK(to(Peer::mitsuba).count("<emitter") == 1);
  CHECK(count(R"("intensity" value="2, 4, 6")") == 1);
  CHECK(warnings == "`Settings::clamp` is left out\na light's range is left out: \"bulb\"");
  CHECK(to(Peer::pbrt).count(R"("point" "rgb I" [2 4 6])") == 1);
}

TEST_CASE_METHOD(Export, "a spot light keeps its power under each peer's falloff") {
  const Peer peer = GENERATE(Peer::mitsuba, Peer::pbrt);
  const float inner = GENERATE(0.0F, 0.3F, 0.4F);
  scene.lights = {{.kind = Light::Kind::spot, .inner_cone = inner, .outer_cone = 0.4F}};
  to(peer);
  const auto radians = [&](const char* key) { return numbers(key).at(0) * degree; };
  const double end = radians(peer == Peer::pbrt ? R"("float coneangle")" : R"("cutoff_angle" value=")");
  const double start =
      peer == Peer::pbrt ? end - radians(R"("float conedeltaangle")") : radians(R"("beam_width" value=")");

  constexpr int steps = 4000;
  double power = 0;
  for (int step = 0; step < steps; ++step) {
    const double angle = end * (step + 0.5) / steps;
    double share = 1;
    if (angle > start && peer == Peer::mitsuba) share = (end - angle) / (end - start);
    if (angle > start && peer == Peer::pbrt) {
      const double t = (std::cos(angle) - std::cos(end)) / (std::cos(start) - std::cos(end));
      share = t * t * (3 - 2 * t);
    }
    power += share * std::sin(angle) * end / steps;
  }
  const double full = std::cos(double{inner});
  CHECK(power == Approx(1 - full + (full - std::cos(0.4)) / 3).epsilon(0.01));
}

}  // namespace
}  // namespace warpath
