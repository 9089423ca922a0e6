// Scenes that lie far from zero.
#include <catch2/catch_approx.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "host/scene/transform.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

// A ball of 10 cm, two instances of a cube and a point light, all about `centre`.
Shot still_life(const Double3& centre) {
  Shot shot;
  shot.add(ball(2, true), lambert(0.5F), {moved(centre, {0.1, 0.1, 0.1})});
  shot.add(cube({0.05F, 0.05F, 0.05F}), lambert(0.8F),
           {moved(centre + Double3{0.125, 0, 0}), moved(centre + Double3{-0.125, 0, 0})});
  set_position(shot.scene.lights.emplace_back(Light{.intensity = {1, 1, 1}}), centre + Double3{0.125, 0.375, 0.625});
  shot.settings.camera = {.eye = centre + Double3{0, 0, 1.125}, .fov = 15};
  shot.settings.layers = {Layer::position};
  return shot;
}

const Double3 far_origin{500000, 250, -6000000};

}  // namespace

DEVICE_TEST_CASE("A scene about its origin has the bits that it has about zero, and its layers stay in world space") {
  Shot shot = still_life(far_origin);
  shot.scene.origin = far_origin;
  const Image image = shot.image(device, 4);
  CHECK(pixel_hash(image) == pixel_hash(still_life({}).image(device, 4)));
  CHECK(mean_radiance(image) > 0.01);
  CHECK(value_at(image, "P.Z", 4, 4) == Catch::Approx(far_origin[2]).epsilon(0).margin(1));
}

TEST_CASE("Triangles that rounding flattens are counted in a warning") {
  const Rendering rendering = still_life(far_origin).render(cpu(), {.samples = 1});
  REQUIRE(rendering.warnings.size() == 1);
  CHECK_THAT(rendering.warnings[0], Catch::Matchers::ContainsSubstring("too small for a float"));
}

}  // namespace warpath::test
