// BSDFs are reciprocal, conserve energy, and stay finite.
#include <catch2/catch_test_macros.hpp>
#include <fmt/format.h>

#include "test/shade/fixtures.h"

namespace warpath::test {
namespace {

// Most lie between the rows and the columns of the tables, where interpolation is at its worst.
constexpr float roughnesses[] = {0, 0.045F, 0.11F, 0.17F, 0.27F, 0.39F, 0.55F, 0.73F, 0.92F, 1};
const std::vector<float> steep_cosines{1, 0.95F, 0.77F, 0.73F, 0.66F, 0.5F, 0.25F, 0.1F};

// The share of power that comes back, over a lattice of the sampler's three numbers.
Vec3 albedo_of(const Bsdf<General>& bsdf, std::uint32_t samples) {
  Vec3 sum{};
  for (std::uint32_t i = 0; i < samples; ++i) {
    const Vec2 u{unit_float(reverse_bits(i)) + 0.5F / static_cast<float>(samples), unit_float(i * 0x9E3779B9U)};
    const BsdfSample sample = bsdf.sample((static_cast<float>(i) + 0.5F) / static_cast<float>(samples), u);
    sum += sample.weight * (bsdf.passes_through(sample.in) ? square(bsdf.eta()) : 1);
  }
  return sum * (1 / static_cast<float>(samples));
}

struct Extreme {
  float albedo = 1;
  std::string where;
};

struct AlbedoRange {
  Extreme least{infinity}, most{-infinity};
};

// Over every roughness and view of each of `kinds`, and over the channels. A NaN counts as infinite.
AlbedoRange albedo_range(const std::vector<Material>& kinds, const std::vector<float>& cosines, Incidence pose = {}) {
  std::vector<Material> materials;
  for (const Material& kind : kinds) {
    for (const float roughness : roughnesses) materials.emplace_back(kind).roughness = roughness;
  }
  const CompiledBsdfs bsdfs(materials);
  AlbedoRange range;
  const auto measure = [&](std::size_t i, float azimuth) {
    const Bsdf<General> bsdf = bsdfs.bsdf(i, pose);
    Vec3 albedo = albedo_of(bsdf, 1024);
    // Only a likely extreme is worth measuring well.
    if (max_component(albedo) > range.most.albedo - 0.002F || -max_component(-albedo) < range.least.albedo + 0.002F) {
      albedo = albedo_of(bsdf, 8192);
    }
    const Material& material = materials[i];
    const auto where =
        fmt::format("{} of roughness {}, index {}, anisotropy {}; cosine {}, azimuth {}, front {}", material.name,
                    material.roughness, material.ior, material.anisotropy, pose.out.z, azimuth, pose.front);
    const float most = std::isnan(mean(albedo)) ? infinity : max_component(albedo);
    if (most > range.most.albedo) range.most = {most, where};
    if (-max_component(-albedo) < range.least.albedo) range.least = {-max_component(-albedo), where};
  };
  for (std::size_t i = 0; i < materials.size(); ++i) {
    for (const bool front : {true, false}) {
      for (const float azimuth : {0.3F, 0.0F, 1.0F, 1.48F}) {
        if ((!front && !materials[i].solid) || (azimuth != 0.3F && materials[i].anisotropy == 0)) continue;
        for (const float cosine : cosines) {
          pose.out = direction_at(cosine, azimuth);
          pose.front = front;
          measure(i, azimuth);
        }
      }
    }
  }
  return range;
}

void check_white(const std::vector<Material>& kinds, const std::vector<float>& cosines, float tolerance) {
  const auto [least, most] = albedo_range(kinds, cosines);
  CAPTURE(least.where, most.where);
  CHECK(least.albedo > 1 - tolerance);
  CHECK(most.albedo < 1 + tolerance);
}

// Within a few degrees of the horizon, the albedo of a nearly smooth lobe changes faster than the tables follow.
void check_white(const std::vector<Material>& kinds) {
  check_white(kinds, steep_cosines, 0.02F);
  check_white(kinds, {0.03F}, 0.035F);
  check_white(kinds, {0.003F}, 0.07F);
}

// Of random pairs of directions, the share for which `value` changes when the light and the viewer trade places.
// It takes the viewer's pose and the direction to the light, and gives the BSDF times the cosine.
template <typename Value>
double unreciprocated(const Material& material, const Value& value) {
  Random random;
  int lit = 0;
  int unequal = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const Incidence pose{direction_at(random.between(0.02F, 1), random.between(0, 7)),
                         trial % 2 == 0 || !material.solid};
    const Vec3 in = random.direction();
    if (fabsf(in.z) < 0.02F) continue;
    // A viewer beneath the surface sees its mirror image, and radiance there is scaled by the squared index.
    const bool through = in.z < 0;
    const auto seen = [&](Vec3 v) { return Vec3{v.x, v.y, through ? -v.z : v.z}; };
    const float eta = !through || !material.solid ? 1 : pose.front ? material.ior : 1 / material.ior;
    const Vec3 forward = value(pose, in) * (square(eta) / fabsf(in.z));
    const Vec3 backward = value({seen(in), pose.front != through}, seen(pose.out)) * (1 / pose.out.z);
    lit += max_component(forward) > 0;
    unequal += !close(forward, backward, 2e-3F);
  }
  REQUIRE(lit > 1000);
  return static_cast<double>(unequal) / lit;
}

bool is_sound(Vec3 color) { return color.x >= 0 && color.y >= 0 && color.z >= 0 && max_component(color) < infinity; }

int count_unsound(const Bsdf<General>& bsdf, Vec3 out) {
  int unsound = 0;
  for (const float choice : {0.0F, 0.3F, 0.7F, just_below_one}) {
    for (const Vec2 u : {Vec2{0, 0}, {0.4F, 0.7F}, {just_below_one, 0.5F}, {just_below_one, just_below_one}}) {
      const BsdfSample sample = bsdf.sample(choice, u);
      const bool goes_on = max_component(sample.weight) > 0;
      unsound +=
          !is_sound(sample.weight) || !is_sound(splat(sample.pdf)) || (goes_on && !close(length(sample.in), 1, 1e-3F));
    }
  }
  for (const Vec3 in : {out, -out, zenith, -zenith, reflect(out, zenith), direction_at(0), direction_at(1e-20F),
                        direction_at(-1e-7F)}) {
    const BsdfValue scattering = bsdf.evaluate(in);
    unsound += !is_sound(scattering.value) || !is_sound(splat(scattering.pdf));
  }
  return unsound;
}

std::vector<Material> extreme_materials() {
  std::vector<Material> materials;
  for (const float roughness : {0.0F, 1e-6F, 0.0317F, 0.5F, 1.0F}) {
    materials.insert(materials.end(), {metal(roughness), brushed(metal(roughness), 1), brushed(sheet(roughness), 1e-6F),
                                       brushed(glass(roughness, 1), 0.1F), plastic(roughness, 0)});
    for (const float ior : {0.1F, 1.0F, 1.0011F, 1.5F, 1000.0F}) {
      materials.insert(materials.end(), {plastic(roughness, ior), sheet(roughness, ior), glass(roughness, ior),
                                         blended(glass(roughness, ior))});
    }
  }
  for (const Material& base : std::vector(materials)) {
    materials.emplace_back(base).base_color = {0, 0, 0};
    materials.emplace_back(base).specular = 0;
    materials.emplace_back(base).specular_color = {1e4F, 0, 1};
    materials.push_back(coated(with_sheen(base, 0), 0));
    materials.push_back(coated(with_sheen(base, 1), 1));
    materials.push_back(translucent(iridescent(base, base.roughness * 1e6F)));
  }
  return materials;
}

}  // namespace

TEST_CASE("white metal returns all light") { check_white({metal(0)}); }

TEST_CASE("white dielectrics return all light") {
  check_white({plastic(0, 1.1F), plastic(0), plastic(0, 3), plastic(0, 0)});
}

TEST_CASE("thin glass returns all light") { check_white({sheet(0, 1), sheet(0, 1.1F), sheet(0), sheet(0, 3)}); }

TEST_CASE("solid glass returns all light, from both sides") {
  check_white({glass(0, 0.75F), glass(0, 1), glass(0, 1.05F), glass(0, 1.33F), glass(0), glass(0, 2.42F)});
}

TEST_CASE("white blends return all light") {
  Material dull = glass(0);
  dull.specular = 0.4F;
  check_white({blended(sheet(0)), blended(glass(0)), dull});
}

TEST_CASE("white anisotropic materials return all light") {
  check_white({brushed(metal(0), 0.2F), brushed(metal(0), 0.56F), brushed(metal(0), 0.94F), brushed(metal(0), 1),
               brushed(plastic(0), 0.8F), brushed(sheet(0), 0.7F)});
}

TEST_CASE("anisotropic solid glass returns all light") {
  check_white({brushed(glass(0), 0.3F), brushed(glass(0), 0.8F), brushed(glass(0, 1), 0.8F)});
}

TEST_CASE("glass returns all light at indices between those of the tables") {
  check_white({glass(0, 1.013F), glass(0, 1.21F), glass(0, 1.54F), glass(0, 3.3F), glass(0, 0.9F)});
}

TEST_CASE("white coatings return all light, over any base") {
  check_white({coated(plastic(0), 0), coated(plastic(0), 0.4F), coated(metal(0), 0.1F), coated(glass(0), 0.2F),
               with_sheen(plastic(0), 0.3F), with_sheen(metal(0), 1), coated(with_sheen(sheet(0), 0.6F), 0.1F)});
}

TEST_CASE("white iridescent materials return all light, in every channel") {
  check_white({iridescent(metal(0)), iridescent(plastic(0)), iridescent(plastic(0), 90), iridescent(sheet(0), 250)});
  // The tables of what rough glass loses know nothing of the film.
  check_white({iridescent(glass(0), 250)}, steep_cosines, 0.1F);
}

TEST_CASE("white translucent materials return all light") {
  check_white({translucent(plastic(0)), translucent(blended(sheet(0))), translucent(blended(glass(0)))});
}

TEST_CASE("a texture that weakens anisotropy finds tables for every strength") {
  std::vector<Material> materials;
  std::vector<Bitmap> bitmaps;
  for (const float strength : {0.0F, 0.2F, 1.0F}) {
    for (const Material& base : {metal(0.9F), glass(0.9F)}) {
      materials.push_back(brushed(base, 0.3F));
      materials.back().anisotropy_texture = Texture{static_cast<std::uint32_t>(bitmaps.size())};
    }
    bitmaps.push_back({"strength", 1, 1, std::vector{1.0F, 0.5F, strength, 1.0F}});
  }
  const CompiledBsdfs bsdfs(materials, bitmaps);
  for (std::size_t i = 0; i < materials.size(); ++i) {
    CAPTURE(i);
    CHECK(close(albedo_of(bsdfs.bsdf(i, {direction_at(0.6F)}), 8192), splat(1), 0.02F));
  }
}

TEST_CASE("single scattering leaves 1 - ln 2 of the light on the roughest metal, and fails the furnace") {
  const CompiledBsdfs bsdfs({metal(1)});
  CHECK(close(albedo_of(bsdfs.bsdf(0, {.single_scatter = true}), 65536), splat(0.30685F), 1e-3F));
  CHECK(albedo_range({metal(0)}, {1}, {.single_scatter = true}).least.albedo < 0.31F);
}

TEST_CASE("coated and coloured materials return no more than they get") {
  Material bright = plastic(0);
  bright.specular_color = {30, 10, 0};
  const std::vector<Material> kinds{coated(metal(0), 0),
                                    coated(plastic(0), 0.3F),
                                    coated(glass(0), 1),
                                    with_sheen(plastic(0), 0),
                                    with_sheen(metal(0), 0.35F),
                                    with_sheen(sheet(0), 1),
                                    tinted(blended(glass(0))),
                                    coated(with_sheen(plastic(0), 0.22F), 0.1F),
                                    bright};
  for (const Vec3 normal : {zenith, direction_at(0.8F, 2.5F)}) {
    const Extreme most = albedo_range(kinds, {1, 0.7F, 0.3F, 0.1F, 0.03F}, {.normal = normal}).most;
    CAPTURE(normal.z, most.where);
    CHECK(most.albedo < 1.02F);
  }
}

TEST_CASE("single scattering off metal is glTF's microfacet BRDF with correlated masking") {
  const CompiledBsdfs bsdfs({brushed(tinted(metal(0.5F)), 0.6F)});
  const double across = 0.25;
  const double along = std::lerp(across, 1.0, 0.36);
  const auto lambda = [&](Vec3 v) {
    return (std::sqrt(1 + (std::pow(along * v.x, 2) + std::pow(across * v.y, 2)) / (v.z * v.z)) - 1) / 2;
  };
  Random random;
  for (int trial = 0; trial < 100; ++trial) {
    const Vec3 out = direction_at(random.between(0.05F, 1), random.between(0, 7));
    const Vec3 in = direction_at(random.between(0.05F, 1), random.between(0, 7));
    const Vec3 half = unit(out + in);
    const double slopes = std::pow(half.x / along, 2) + std::pow(half.y / across, 2) + half.z * half.z;
    const double fresnel = 0.4 + 0.6 * std::pow(1 - dot(out, half), 5);
    const double expected =
        fresnel / (pi * along * across * slopes * slopes) / (1 + lambda(out) + lambda(in)) / (4 * out.z);
    const float found = bsdfs.bsdf(0, {.out = out, .single_scatter = true}).evaluate(in).value.y;
    CHECK(close(found, static_cast<float>(expected), 1e-4F));
  }
}

TEST_CASE("every lobe of the base is reciprocal") {
  std::vector<Material> materials = rough_materials();
  for (Material& material : materials) {
    material.clearcoat = material.iridescence = 0;
    material.sheen_color = {};
    if (material.solid) material.diffuse_transmission = 0;
  }
  const CompiledBsdfs bsdfs(materials);
  for (std::size_t i = 0; i < materials.size(); ++i) {
    CAPTURE(materials[i].name);
    const auto value = [&](const Incidence& pose, Vec3 in) { return bsdfs.bsdf(i, pose).evaluate(in).value; };
    CHECK(unreciprocated(materials[i], value) == 0);
  }
}

TEST_CASE("a lobe that depends on the viewer alone is found not to be reciprocal") {
  const auto value = [](const Incidence& pose, Vec3 in) { return splat(max(in.z, 0.0F) * (1 + 0.1F * pose.out.z)); };
  CHECK(unreciprocated(metal(1), value) > 0.9);
}

TEST_CASE("extreme materials give finite values at grazing angles and over tilted normals") {
  const std::vector<Material> materials = extreme_materials();
  const CompiledBsdfs bsdfs(materials);
  for (std::size_t i = 0; i < materials.size(); ++i) {
    int unsound = 0;
    for (const float cosine : {1.0F, 0.7453560F, 0.01F, 1e-4F, 1e-8F, 0.0F}) {
      for (const Vec3 normal : {zenith, direction_at(0.7F), direction_at(1e-4F), direction_at(1e-4F, 0.6F + pi)}) {
        const Vec3 out = direction_at(cosine);
        for (const bool front : {true, false}) unsound += count_unsound(bsdfs.bsdf(i, {out, front, normal}), out);
      }
    }
    CAPTURE(i, materials[i].name, materials[i].roughness, materials[i].ior);
    CHECK(unsound == 0);
  }
}

TEST_CASE("An edge tint scales a metal's reflectance at a cosine of 1/7, and not head on") {
  Material plain = metal(0);
  plain.base_color = {0.9F, 0.6F, 0.3F};
  Material dipped = plain;
  dipped.edge_tint = {1, 0.9F, 0.7F};
  const CompiledBsdfs bsdfs({plain, dipped});
  const auto reflected = [&](std::size_t index, float cosine) {
    return bsdfs.bsdf(index, {.out = direction_at(cosine)}).sample(0.5F, {0.5F, 0.5F}).weight;
  };
  CHECK(close(reflected(1, 1.0F / 7), reflected(0, 1.0F / 7) * Vec3{1, 0.9F, 0.7F}, 1e-4F));
  CHECK(close(reflected(1, 1), reflected(0, 1), 1e-5F));
}

}  // namespace warpath::test
