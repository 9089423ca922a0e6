#include "host/import/description/appearance.h"

#include <algorithm>
#include <numbers>

#include "host/scene/coating.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

Pattern strongest_channel(const Pattern& color) {
  return formula({color}, [](std::span<const Double3> in) { return Pattern(std::ranges::max(in[0])).factor; });
}

Pattern quotient(const Pattern& color, const Pattern& number) {
  return color * per_channel(number, [](double each) { return each > 0 ? 1 / each : 0; });
}

// The weight of a material's microfacet lobes, among all that it scatters.
Pattern gloss_of(const Appearance& each) {
  return blend(blend(each.specular * 0.1, 1, each.transmission), 1, each.metallic);
}

bool is_lambertian(const Appearance& each) {
  return each.metallic.is(0) && each.specular.is(0) && each.transmission.is(0) && each.clearcoat.is(0) &&
         each.diffuse_transmission.is(0);
}

void set_anisotropy(Material& material, const Pattern& strength, PatternBaker& baker) {
  if (strength.is_constant()) {
    material.anisotropy = static_cast<float>(std::abs(strength.factor[0]));
    material.anisotropy_rotation = strength.factor[0] < 0 ? std::numbers::pi_v<float> / 2 : 0;
    return;
  }
  const Pattern encoded = formula({strength}, [](std::span<const Double3> in) {
    return in[0][0] < 0 ? Double3{0.5, 1, -in[0][0]} : Double3{1, 0.5, in[0][0]};
  });
  material.anisotropy = 1;
  material.anisotropy_texture = baker.vectors(encoded).texture;
}

// For diffuse light.
Pattern mean_fresnel(const Pattern& eta, const Pattern& k) {
  return formula({eta, k}, [](std::span<const Double3> in) {
    constexpr int steps = 16;
    Double3 sum{};
    for (int step = 0; step < steps; ++step) {
      const double cosine = (step + 0.5) / steps;
      for (int i = 0; i < 3; ++i) sum[i] += 2 * cosine / steps * fresnel_reflectance(cosine, in[0][i], in[1][i]);
    }
    return sum;
  });
}

}  // namespace

bool Appearance::needs_coordinates() const {
  return normals || !anisotropy.is(0) || !color.is_constant() ||
         !std::ranges::all_of(other_patterns(), &Pattern::is_constant);
}

std::vector<Pattern> Appearance::other_patterns() const {
  return {opacity,
          metallic,
          roughness,
          specular,
          transmission,
          specular_color,
          diffuse_transmission,
          diffuse_transmission_color,
          clearcoat,
          clearcoat_roughness,
          sheen_color,
          anisotropy,
          normals.value_or(0),
          heights,
          emission};
}

Appearance diffuse(const Pattern& reflectance) { return {.color = reflectance}; }

Appearance translucent(const Pattern& reflectance, const Pattern& transmittance) {
  const Pattern share = share_of_second(strongest_channel(reflectance), strongest_channel(transmittance));
  return {.color = quotient(reflectance, complement(share)),
          .diffuse_transmission = share,
          .diffuse_transmission_color = quotient(transmittance, share)};
}

Appearance metal(const Pattern& head_on, const Alphas& alphas) {
  Appearance appearance{.color = head_on, .metallic = 1};
  set_roughness(appearance, alphas);
  return appearance;
}

Appearance conductor_of(const Pattern& eta, const Pattern& k, const Pattern& tint, const Alphas& alphas) {
  const Pattern mean = mean_fresnel(eta, k) * tint;
  // The mean of Schlick's term is F0 + (1 - F0) / 21.
  if (!mean.is_constant()) return metal(per_channel(mean, [](double each) { return (21 * each - 1) / 20; }), alphas);
  Appearance appearance = metal(0, alphas);
  for (std::size_t i = 0; i < 3; ++i) {
    const auto at = [&](double cosine) {
      return tint.factor[i] * fresnel_reflectance(cosine, eta.factor[i], k.factor[i]);
    };
    const double head_on = appearance.color.factor[i] = at(1);
    // A tinted term does not reach 1 at the edge, as Schlick's does, so the dip is chosen to give its mean instead.
    const double dip_for_mean = 126 * (std::lerp(head_on, 1, 1.0 / 21) - mean.factor[i]) * std::pow(6.0 / 7, 6) / 7;
    const double schlick = schlick_at_edge(head_on);
    const double share = tint.is(1) ? at(edge_cosine) / schlick : 1 - dip_for_mean / schlick;
    appearance.edge_tint[i] = share > 0 ? std::min(share, 1.0) : 0;
  }
  return appearance;
}

Appearance solid_glass(const Glass& glass, const Alphas& alphas, const Pattern& tint) {
  Appearance appearance{.color = per_channel(tint, [](double each) { return each * each; }),
                        .specular = 1,
                        .transmission = 1,
                        .ior = glass.ior,
                        .dispersion = glass.dispersion,
                        .solid = true};
  set_roughness(appearance, alphas);
  return appearance;
}

Appearance thin_glass(double ior, const Pattern& tint) {
  const double one_face = fresnel_reflectance(1, ior);
  return {.color = tint, .specular = 1, .transmission = 1, .specular_color = 2 / (1 + one_face), .ior = ior};
}

Appearance plastic(const Pattern& albedo, double ior, const Alphas& alphas) {
  Appearance appearance{.color = albedo, .specular = 1, .ior = ior};
  set_roughness(appearance, alphas);
  return appearance;
}

Appearance translucent_boundary(const Pattern& tint, double ior, const Alphas& alphas) {
  Appearance appearance = plastic(1, ior, alphas);
  appearance.diffuse_transmission = 1;
  appearance.diffuse_transmission_color = tint;
  return appearance;
}

Pattern coated_albedo(const Pattern& reflectance, double ior, const Alphas& alphas, double thickness, double bounces) {
  const Pattern alpha = blend(alphas.u, alphas.v, 0.5);
  const int steps = alpha.is_constant() ? 0 : 16;
  std::vector<Coating> coatings;
  for (int i = 0; i <= steps; ++i) {
    coatings.emplace_back(ior, steps == 0 ? alpha.factor[0] : static_cast<double>(i) / steps, thickness, bounces);
  }
  const std::string key = fmt::format("coat {} {} {}", ior, thickness, bounces);
  return formula({reflectance, alpha}, key, [coatings, steps](std::span<const Double3> in) {
    const double place = in[1][0] > 0 ? std::min(in[1][0], 1.0) * steps : 0;
    const auto below = static_cast<std::size_t>(place);
    const double rest = place - std::floor(place);
    Double3 albedo = in[0];
    for (double& each : albedo) {
      const double low = coatings[below].albedo(each);
      each = rest > 0 ? std::lerp(low, coatings[below + 1].albedo(each), rest) : low;
    }
    return albedo;
  });
}

void set_roughness(Appearance& appearance, const Alphas& alphas) {
  const auto of_both = [&](std::string_view key, double (*rule)(double u, double v)) {
    return formula({alphas.u, alphas.v}, key, [rule](std::span<const Double3> in) {
      return Pattern(rule(std::clamp(in[0][0], 0.0, 1.0), std::clamp(in[1][0], 0.0, 1.0))).factor;
    });
  };
  appearance.roughness = of_both("roughness", [](double u, double v) { return std::sqrt(std::min(u, v)); });
  if (alphas.u == alphas.v) return;
  appearance.anisotropy = of_both("anisotropy", [](double u, double v) {
    return u == v ? 0 : std::copysign(std::sqrt(std::abs(u - v) / (1 - std::min(u, v))), u - v);
  });
}

Appearance mixture(const Appearance& first, const Appearance& second, const Pattern& amount, const Location& where,
                   Sources& sources) {
  if (!first.opacity.is(0) && !second.opacity.is(0) && !(is_lambertian(first) && is_lambertian(second))) {
    sources.warn(where, "a mix of unlike materials becomes one material between them");
  }
  const Pattern seen = first.opacity == second.opacity
                           ? amount
                           : share_of_second(first.opacity * complement(amount), second.opacity * amount);
  const auto share_by = [&](const auto& weight_of) {
    const auto [a, b] = std::array{weight_of(first), weight_of(second)};
    return a == b ? seen : share_of_second(a * complement(seen), b * seen);
  };
  const auto opaque_of = [](const Appearance& each) {
    return complement(each.metallic) * complement(each.transmission);
  };
  const Pattern dielectric = share_by([](const Appearance& each) { return complement(each.metallic); });
  const Pattern glossy = share_by(gloss_of);
  const Pattern refracting = share_by([](const Appearance& each) { return each.specular + each.transmission * 1e3; });

  // What cannot be blended comes from the material in which it counts more.
  Appearance mixed = refracting.typical()[0] > 0.5 ? second : first;
  const auto mix = [&](Pattern Appearance::* member, const Pattern& share) {
    mixed.*member = blend(first.*member, second.*member, share);
  };
  mix(&Appearance::opacity, amount);
  mix(&Appearance::color, share_by([](const Appearance& each) { return complement(each.diffuse_transmission); }));
  for (const auto member : {&Appearance::metallic, &Appearance::clearcoat, &Appearance::sheen_color}) mix(member, seen);
  for (const auto member : {&Appearance::specular, &Appearance::transmission}) mix(member, dielectric);
  for (const auto member : {&Appearance::roughness, &Appearance::anisotropy}) mix(member, glossy);
  mix(&Appearance::diffuse_transmission, share_by(opaque_of));
  mix(&Appearance::diffuse_transmission_color,
      share_by([](const Appearance& each) { return each.diffuse_transmission; }));
  mix(&Appearance::clearcoat_roughness, share_by([](const Appearance& each) { return each.clearcoat; }));
  mix(&Appearance::heights, seen);
  mixed.edge_tint = (first.metallic.typical()[0] > second.metallic.typical()[0] ? first : second).edge_tint;
  mixed.inside = first.inside ? first.inside : second.inside;
  const Pattern flat = Double3{0.5, 0.5, 1};
  if (first.normals || second.normals) {
    mixed.normals = blend(first.normals.value_or(flat), second.normals.value_or(flat), seen);
  }
  return mixed;
}

Material to_material(const Appearance& appearance, const std::array<double, 2>& lengths, PatternBaker& baker) {
  Material material{.name = appearance.name,
                    .double_sided = appearance.emits_both_ways,
                    .ior = static_cast<float>(appearance.ior < 1 ? 1 / appearance.ior : appearance.ior),
                    .solid = appearance.solid,
                    .sheen_roughness = 0.5F,
                    .dispersion = static_cast<float>(appearance.dispersion),
                    .edge_tint = narrow(appearance.edge_tint),
                    .relative_ior = appearance.solid,
                    .null_surface = appearance.is_null};
  if (appearance.inside || appearance.outside) {
    material.media = {appearance.inside, appearance.outside};
    if (appearance.is_inside_out()) std::swap(material.media->inside, material.media->outside);
  }
  const auto set = [](const Baked& baked, Float3& factor, std::optional<Texture>& texture) {
    factor = baked.factor;
    texture = baked.texture;
  };
  const auto set_number = [&](const Pattern& pattern, float& factor, std::optional<Texture>& texture) {
    const Baked baked = baker.number(pattern);
    factor = baked.factor[0];
    texture = baked.texture;
  };

  const Baked base = baker.color(appearance.color, appearance.opacity);
  set(base, material.base_color, material.base_color_texture);
  if (appearance.opacity.is_constant()) material.alpha = baker.number(appearance.opacity).factor[0];
  if (!appearance.opacity.is_constant() || material.alpha < 1) {
    material.alpha_mode = base.alpha_cutoff ? AlphaMode::mask : AlphaMode::blend;
    material.alpha_cutoff = base.alpha_cutoff.value_or(material.alpha_cutoff);
  }
  const Baked packed = baker.roughness_and_metallic(appearance.roughness, appearance.metallic);
  material.roughness = packed.factor[1];
  material.metallic = packed.factor[2];
  material.metallic_roughness_texture = packed.texture;

  set(baker.radiance(appearance.emission), material.emission, material.emission_texture);
  set(baker.radiance(appearance.specular_color), material.specular_color, material.specular_color_texture);
  set(baker.color(appearance.sheen_color), material.sheen_color, material.sheen_color_texture);
  if (!appearance.diffuse_transmission.is(0)) {
    set(baker.color(appearance.diffuse_transmission_color), material.diffuse_transmission_color,
        material.diffuse_transmission_color_texture);
  }
  set_number(appearance.specular, material.specular, material.specular_texture);
  set_number(appearance.transmission, material.transmission, material.transmission_texture);
  set_number(appearance.diffuse_transmission, material.diffuse_transmission, material.diffuse_transmission_texture);
  set_number(appearance.clearcoat, material.clearcoat, material.clearcoat_texture);
  set_number(appearance.clearcoat_roughness, material.clearcoat_roughness, material.clearcoat_roughness_texture);
  set_anisotropy(material, appearance.anisotropy, baker);

  if (appearance.normals) {
    material.normal_texture = baker.vectors(*appearance.normals).texture;
  } else if (!appearance.heights.is_constant()) {
    const Baked bumps = baker.normals_of_heights(appearance.heights, lengths[1] / lengths[0]);
    material.normal_texture = bumps.texture;
    material.normal_scale = static_cast<float>(bumps.factor[0] / lengths[0]);
  }
  if (material.clearcoat > 0) {
    material.clearcoat_normal_texture = material.normal_texture;
    material.clearcoat_normal_scale = material.normal_scale;
  }
  return material;
}

}  // namespace warpath::import
