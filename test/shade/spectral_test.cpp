// Thin films and dispersion, against the formulas of optics.
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "megakernel/shade/dispersion.h"
#include "test/shade/fixtures.h"

namespace warpath::test {

using Catch::Approx;

TEST_CASE("a film of no thickness, or of the base's own index, leaves the base's reflectance") {
  for (const float base : {0.04F, 0.5F, 0.9F}) {
    CAPTURE(base);
    CHECK(close(ThinFilm{1, 1.3F, 0}.reflectance<ExactMath>(splat(base), 1), splat(base), 2e-3F));
    CHECK(close(ThinFilm{1, 2.0F, 0}.reflectance<ExactMath>(splat(base), 1), splat(base), 2e-2F));
  }
  CHECK(close(ThinFilm{1, 1.5F, 300}.reflectance<ExactMath>(splat(0.04F), 1), splat(0.04F), 1e-3F));
}

TEST_CASE("a quarter-wave film cancels or doubles the reflection of green, and a thick film has no colour") {
  const auto reflectance = [](float ior, float thickness) {
    return ThinFilm{1, ior, thickness}.reflectance<ExactMath>(splat(0.04F), 1);
  };
  const float matched = sqrtf(1.5F);
  const Vec3 purple = reflectance(matched, 545 / (4 * matched));
  CHECK(purple.y < 0.001F);
  CHECK(min(purple.x, purple.z) > purple.y);
  CHECK(reflectance(2, 545.0F / 8).y == Approx(square((4 - 1.5F) / (4 + 1.5F))).epsilon(0.02));

  const float top = 1.0F / 9;
  const float bottom = 1.0F / 49;
  CHECK(close(reflectance(2, 5000), splat(top + square(1 - top) * bottom / (1 - top * bottom)), 1e-3F));
}

TEST_CASE("a smooth iridescent surface mirrors the film's reflectance at every angle, by its textures") {
  Material material = iridescent(metal(0));
  material.base_color = {0.5F, 0.5F, 0.5F};
  material.iridescence_thickness_texture = Texture{};
  const CompiledBsdfs bsdfs({material}, {{"thickness", 1, 1, std::vector{0.0F, 0.5F, 0.0F, 1.0F}}});
  for (const float cosine : {1.0F, 0.7F, 0.4F}) {
    CAPTURE(cosine);
    // No channel falls below Schlick's term for an F0 of zero.
    const Vec3 expected = max(ThinFilm{1, material.iridescence_ior, 250}.reflectance<ExactMath>(splat(0.5F), cosine),
                              splat(schlick_weight(cosine)));
    CHECK(close(bsdfs.bsdf(0, {direction_at(cosine)}).sample(0.5F, {}).weight, expected, 1e-3F));
  }
}

TEST_CASE("wavelengths average to white, and their indices have the Abbe number") {
  Vec3 sum{};
  for (int i = 0; i < 600; ++i) sum += Wavelength{(static_cast<float>(i) + 0.5F) / 600}.color();
  CHECK(close(sum, splat(600), 1e-4F));

  const auto index = [](float nanometres) {
    return Wavelength{(nanometres - 430) / 240}.index_in<ExactMath>(1.6F, 20.0F / 35);
  };
  CHECK(index(587.56F) == Approx(1.6F));
  CHECK(0.6F / (index(486.13F) - index(656.27F)) == Approx(35).epsilon(1e-3));
  CHECK(Wavelength{1}.index_in<ExactMath>(1.6F, 1000) > 1);
}

}  // namespace warpath::test
