// BSDFs draw directions with the pdfs and the weights that they state.
#include <catch2/catch_test_macros.hpp>

#include "test/shade/fixtures.h"
#include "test/support/statistics.h"

namespace warpath::test {
namespace {

Fit fit_bsdf(const Bsdf<General>& bsdf, Random& random) {
  const auto draw = [&]() -> std::optional<Vec3> {
    const float choice = random.one();
    const BsdfSample sample = bsdf.sample(choice, random.two());
    return sample.pdf > 0 ? std::optional(sample.in) : std::nullopt;
  };
  return fit_directions(draw, [&](Vec3 in) { return bsdf.evaluate(in).pdf; });
}

// Solids are met from both sides.
void check_fits(const std::vector<Material>& materials, Incidence pose) {
  const CompiledBsdfs bsdfs(materials);
  Random random;
  for (std::size_t i = 0; i < materials.size(); ++i) {
    for (const bool front : {true, false}) {
      if (!front && !materials[i].solid) continue;
      pose.front = front;
      CAPTURE(i, materials[i].name, front);
      CHECK(fit_bsdf(bsdfs.bsdf(i, pose), random));
    }
  }
}

// The light that a BSDF's perfect mirrors and refractors return, in the red channel.
struct SharpShares {
  Moments reflected, passed;
  Vec3 reflection{}, passage{};

  explicit SharpShares(const Bsdf<General>& bsdf) {
    Random random;
    for (int i = 0; i < 200'000; ++i) {
      const float choice = random.one();
      const BsdfSample sample = bsdf.sample(choice, random.two());
      const float weight = sample.pdf == 0 ? sample.weight.x : 0;
      const bool through = bsdf.passes_through(sample.in);
      reflected.add(through ? 0 : weight);
      passed.add(through ? weight * square(bsdf.eta()) : 0);
      if (weight > 0) (through ? passage : reflection) = sample.in;
    }
  }
};

// Fresnel's equations in their sine and tangent form, for an `angle` above zero.
double reflectance(double angle, double eta) {
  if (std::sin(angle) >= eta) return 1;
  const double bent = std::asin(std::sin(angle) / eta);
  return 0.5 * (std::pow(std::sin(angle - bent) / std::sin(angle + bent), 2) +
                std::pow(std::tan(angle - bent) / std::tan(angle + bent), 2));
}

double schlick(double head_on, double cosine) { return head_on + (1 - head_on) * std::pow(1 - cosine, 5); }

// What a coat lets through comes from the interpolated tables.
constexpr double table_error = 2e-4;

}  // namespace

TEST_CASE("sample_cosine_hemisphere and a Lambertian BSDF follow the cosine") {
  Random random;
  CHECK(fit_directions([&] { return sample_cosine_hemisphere<ExactMath>(random.two()); },
                       [](Vec3 in) { return max(in.z, 0.0F) / pi; }));
  const CompiledBsdfs matte({{.metallic = 0, .specular = 0}});
  const Bsdf<General> bsdf = matte.bsdf(0, {.normal = direction_at(0.8F)});
  REQUIRE(bsdf.lambertian());
  CHECK(fit_bsdf(bsdf, random));
}

TEST_CASE("visible normals follow the GGX distribution, masked and projected") {
  Random random;
  for (const Ggx<ExactMath> facets : {Ggx<ExactMath>{0.15F, 0.15F}, {1, 1}, {0.7F, 0.1F}}) {
    for (const float cosine : {1.0F, 0.5F, 0.02F}) {
      CAPTURE(facets.alpha_x, facets.alpha_y, cosine);
      const Vec3 out = direction_at(cosine);
      const auto pdf = [&](Vec3 half) {
        return half.z > 0 ? facets.masking(out) * facets.distribution(half) * max(dot(out, half), 0.0F) : 0;
      };
      CHECK(fit_directions([&] { return facets.visible_normal(out, random.two()); }, pdf));
    }
  }
}

TEST_CASE("rough BSDFs draw with their pdf, seen from above") {
  check_fits(rough_materials(), {.out = direction_at(0.85F)});
}

TEST_CASE("rough BSDFs draw with their pdf, seen from low down over a tilted normal") {
  check_fits(rough_materials(), {.out = direction_at(0.25F), .normal = direction_at(0.9F, 2.2F)});
}

TEST_CASE("BSDFs draw with their pdf when the viewer is behind the shading normal") {
  check_fits({tinted(plastic(0.7F)), coated(with_sheen(blended(sheet(0.7F)), 0.5F), 0.7F)},
             {.out = direction_at(0.4F, 0), .normal = direction_at(0.7F, 3)});
}

TEST_CASE("BSDFs draw with their pdf under a normal map, which mirrors part of the diffuse lobe") {
  std::vector materials{Material{.metallic = 0, .specular = 0}, tinted(plastic(0.6F))};
  for (Material& material : materials) material.normal_texture = Texture{};
  const CompiledBsdfs bsdfs(materials, {{"bump", 1, 1, std::vector{0.9F, 0.5F, 0.8F, 1.0F}}});
  Random random;
  for (std::size_t i = 0; i < materials.size(); ++i) CHECK(fit_bsdf(bsdfs.bsdf(i, {direction_at(0.8F)}), random));
  CHECK(bsdfs.bsdf(0, {}).evaluate(direction_at(-0.1F, 0)).pdf == 0);
}

TEST_CASE("BSDFs draw with their pdf under single scattering") {
  check_fits({metal(0.8F), glass(0.7F)}, {.out = direction_at(0.6F), .single_scatter = true});
}

TEST_CASE("the pdf of a BSDF leaves out the pmf of its delta lobes") {
  check_fits({tinted(plastic(0)), coated(metal(0.5F), 0), coated(blended(glass(0)), 0.5F), with_sheen(sheet(0), 0.5F)},
             {.out = direction_at(0.3F)});
}

TEST_CASE("a sample's weight is its value over its pdf") {
  const std::vector<Material> materials = rough_materials();
  const CompiledBsdfs bsdfs(materials);
  Random random;
  for (std::size_t i = 0; i < materials.size(); ++i) {
    int drawn = 0;
    int wrong = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      const Vec3 out = direction_at(random.between(0.01F, 1), random.between(0, 7));
      const Bsdf<General> bsdf = bsdfs.bsdf(i, {out, trial % 2 == 0, direction_at(random.between(0.8F, 1))});
      const float choice = random.one();
      const BsdfSample sample = bsdf.sample(choice, random.two());
      if (sample.pdf == 0) continue;
      const BsdfValue stated = bsdf.evaluate(sample.in);
      ++drawn;
      wrong += !close(sample.pdf, stated.pdf, 1e-5F) || !close(sample.weight * stated.pdf, stated.value, 1e-5F);
    }
    CAPTURE(materials[i].name);
    CHECK(drawn > 1000);
    CHECK(wrong == 0);
  }
}

TEST_CASE("smooth glass follows Fresnel's and Snell's laws from both sides") {
  const CompiledBsdfs bsdfs({glass(0)});
  for (const bool front : {true, false}) {
    for (const float angle : {0.001F, 0.6F, 0.98F, 1.5F}) {
      CAPTURE(front, angle);
      const float eta = front ? 1.5F : 1 / 1.5F;
      const Vec3 out{std::sin(angle), 0, std::cos(angle)};
      const Bsdf<General> bsdf = bsdfs.bsdf(0, {out, front});
      const SharpShares shares(bsdf);
      CHECK(bsdf.is_delta());
      CHECK(shares.reflected.agrees_with(reflectance(angle, eta), 1e-6));
      CHECK(shares.passed.agrees_with(1 - reflectance(angle, eta), 1e-6));
      CHECK(close(shares.reflection, {-out.x, 0, out.z}, 1e-6F));
      if (out.x < eta) CHECK(close(shares.passage, {-out.x / eta, 0, -sqrtf(1 - square(out.x / eta))}, 1e-5F));
    }
  }
}

TEST_CASE("a smooth slab of index 1.5 reflects a thirteenth, head on") {
  const CompiledBsdfs bsdfs({glass(0)});
  const Bsdf<General> outside = bsdfs.bsdf(0, {});
  const Bsdf<General> inside = bsdfs.bsdf(0, {.front = false});
  Random random;
  Moments reflected;
  for (int path = 0; path < 400'000; ++path) {
    float weight = 1;
    bool within = false;
    int boundaries = 0;
    do {
      const BsdfSample sample = (within ? inside : outside).sample(random.one(), {});
      weight *= sample.weight.x;
      within = within != (sample.in.z < 0);
      ++boundaries;
    } while (within);
    reflected.add(boundaries % 2 == 1 ? weight : 0);
  }
  CHECK(reflected.agrees_with(1.0 / 13));
}

TEST_CASE("delta lobes return their share, whatever else could have been chosen") {
  const CompiledBsdfs bsdfs({tinted(metal(0)), plastic(0), sheet(0), coated(metal(0.5F), 0), coated(sheet(0), 0.0F)});
  for (const float cosine : {1.0F, 0.5F, 0.1F}) {
    CAPTURE(cosine);
    const Vec3 out = direction_at(cosine);
    const double gloss = schlick(0.04, cosine);
    const auto shares = [&](std::size_t index) { return SharpShares(bsdfs.bsdf(index, {out})); };
    CHECK(shares(0).reflected.agrees_with(schlick(0.8, cosine), 1e-6));
    CHECK(shares(1).reflected.agrees_with(gloss));
    const SharpShares thin = shares(2);
    CHECK(thin.reflected.agrees_with(gloss));
    CHECK(thin.passed.agrees_with(1 - gloss));
    CHECK(close(thin.passage, -out, 1e-6F));
    CHECK(shares(3).reflected.agrees_with(gloss));
    const SharpShares both = shares(4);
    CHECK(both.reflected.agrees_with(gloss + (1 - gloss) * gloss, table_error));
    CHECK(both.passed.agrees_with((1 - gloss) * (1 - gloss), table_error));
  }
}

}  // namespace warpath::test
