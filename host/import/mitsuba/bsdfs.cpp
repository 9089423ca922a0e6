#include "host/import/mitsuba/bsdfs.h"

#include "host/import/common/material.h"
#include "host/import/diagnose.h"
#include "host/scene/coating.h"
#include "host/scene/transform.h"

namespace warpath::import::mitsuba {
namespace {

// A number, or the name of a substance.
double ior_of(const Element& bsdf, const char* key, const char* fallback) {
  const Parameter* found = bsdf.find(key);
  if (found == nullptr) return named_glass(fallback)->ior;
  const std::optional<Glass> glass = found->words.empty() ? Glass{found->number()} : named_glass(keyword_of(bsdf, key));
  if (!glass || !(glass->ior > 0)) found->fail("must be above 0, or the name of a substance such as water or bk7");
  return glass->ior;
}

double relative_ior(const Element& bsdf, const char* inside) {
  return ior_of(bsdf, "int_ior", inside) / ior_of(bsdf, "ext_ior", "air");
}

// White, tinted by `amount` towards the hue of the colour.
Pattern tinted(const Pattern& color, const Pattern& amount) {
  return blend(1, formula({color}, [](std::span<const Double3> in) { return with_unit_luminance(in[0]); }), amount);
}

}  // namespace

Alphas Bsdfs::alphas(const Element& bsdf) {
  if (!bsdf.type.starts_with("rough") && bsdf.type != "pplastic") return {};
  if (const std::string distribution = keyword_of(bsdf, "distribution", "beckmann"); distribution != "ggx") {
    sources_.warn(bsdf.where, fmt::format("the distribution {} becomes GGX of the same alpha", quote(distribution)));
  }
  bsdf.ignore({"sample_visible"});
  const Pattern both = textures_.number(bsdf, "alpha", 0.1);
  return {textures_.number(bsdf, "alpha_u", both), textures_.number(bsdf, "alpha_v", both)};
}

Appearance Bsdfs::conductor(const Element& bsdf) {
  std::string name = bsdf.text("material", bsdf.is_legacy ? "Cu" : "none");
  if (name.ends_with("_palik")) name.resize(name.rfind('_'));
  const std::optional<Conductor> known = name == "none" ? Conductor{{0, 0, 0}, {1, 1, 1}} : named_conductor(name);
  if (!known) sources_.warn(bsdf.where, fmt::format("the conductor {} is not known, and becomes copper", quote(name)));
  const Conductor named = known.value_or(*named_conductor("Cu"));
  const double outside = bsdf.is_legacy ? ior_of(bsdf, "ext_eta", "air") : 1;
  const Pattern eta = textures_.color(bsdf, "eta", named.eta) * (1 / outside);
  const Pattern k = textures_.color(bsdf, "k", named.k) * (1 / outside);
  const Pattern tint = textures_.color(bsdf, "specular_reflectance", 1);
  return eta.is(0) && tint.is(1) ? metal(1, alphas(bsdf)) : conductor_of(eta, k, tint, alphas(bsdf));
}

Appearance Bsdfs::dielectric(const Element& bsdf) {
  const double ior = relative_ior(bsdf, "bk7");
  const Pattern tint = textures_.color(bsdf, "specular_transmittance", 1);
  Appearance glass = bsdf.type == "thindielectric" ? thin_glass(ior, tint) : solid_glass({ior}, alphas(bsdf), tint);
  glass.specular_color = glass.specular_color * textures_.color(bsdf, "specular_reflectance", 1);
  return glass;
}

Appearance Bsdfs::coated_diffuse(const Element& bsdf) {
  const double ior = relative_ior(bsdf, "polypropylene");
  const Alphas widths = alphas(bsdf);
  const Pattern reflectance = textures_.color(bsdf, "diffuse_reflectance", 0.5);
  // Without `nonlinear`, light bounces under the coat as if the base were white.
  const Pattern albedo =
      bsdf.flag("nonlinear", false)
          ? coated_albedo(reflectance, ior, widths)
          : reflectance * per_channel(coated_albedo(1, ior, widths), [](double each) { return std::min(each, 1.0); });
  Appearance coated = plastic(bsdf.type == "pplastic" ? reflectance : albedo, ior, widths);
  coated.specular_color = textures_.color(bsdf, "specular_reflectance", 1);
  return coated;
}

Appearance Bsdfs::principled(const Element& bsdf) {
  const auto get = [&](const char* key, double fallback = 0) { return textures_.number(bsdf, key, fallback); };
  const bool is_thin = bsdf.type == "principledthin";
  Appearance result{.color = textures_.color(bsdf, "base_color", 0.5),
                    .roughness = get("roughness", 0.5),
                    .specular = 1,
                    .transmission = get("spec_trans")};
  const double head_on = std::clamp(0.08 * get("specular", 0.5).typical()[0], 0.0, 0.99);
  result.ior = get("eta", 2 / (1 - std::sqrt(head_on)) - 1).typical()[0];
  result.solid = !is_thin && !result.transmission.is(0);
  result.specular_color = tinted(result.color, get("spec_tint"));
  if (const double stretch = std::clamp(get("anisotropic").typical()[0], 0.0, 1.0); stretch > 0) {
    const double aspect = std::sqrt(1 - 0.9 * stretch);
    const Pattern alpha = result.roughness * result.roughness;
    set_roughness(result, {alpha * (1 / aspect), alpha * aspect});
  }
  if (is_thin) {
    result.diffuse_transmission = get("diff_trans") * 0.5;
    result.diffuse_transmission_color = result.color;
  } else {
    result.metallic = get("metallic");
    result.clearcoat = get("clearcoat") * 0.25;
    result.clearcoat_roughness =
        per_channel(get("clearcoat_gloss"), [](double gloss) { return std::sqrt(std::lerp(0.1, 0.001, gloss)); });
  }
  if (!get("flatness").is(0)) sources_.warn(bsdf.where, "a principled BSDF's flatness is left out");
  const Pattern sheen = get("sheen") * 0.1;
  result.sheen_color = tinted(result.color, get("sheen_tint")) * sheen * complement(result.metallic);
  bsdf.ignore({"main_specular_sampling_rate", "clearcoat_sampling_rate", "diffuse_reflectance_sampling_rate",
               "specular_reflectance_sampling_rate", "specular_transmittance_sampling_rate",
               "diffuse_transmittance_sampling_rate"});
  return result;
}

// Their highlight has no Fresnel term, so it becomes a dielectric's with that reflectance head on.
Appearance Bsdfs::phong_or_ward(const Element& bsdf) {
  const Pattern of_exponent = per_channel(textures_.number(bsdf, "exponent", 30), [](double exponent) {
    return std::pow(roughness_of_exponent(static_cast<float>(4 * exponent)), 2);
  });
  const Pattern alpha = bsdf.type == "phong" ? of_exponent : textures_.number(bsdf, "alpha", 0.1);
  const Alphas widths{textures_.number(bsdf, "alpha_u", alpha), textures_.number(bsdf, "alpha_v", alpha)};
  const Pattern highlight = textures_.color(bsdf, "specular_reflectance", 0.2);
  const Pattern undimmed = per_channel(highlight, [](double each) { return 1 / std::max(1 - each, 0.01); });
  Appearance result = plastic(textures_.color(bsdf, "diffuse_reflectance", 0.5) * undimmed, 1.5, widths);
  result.specular_color = highlight * (1 / fresnel_reflectance(1, result.ior));
  bsdf.warn_of_type(sources_, "becomes a plastic");
  return result;
}

Appearance Bsdfs::nested(const Element& bsdf) {
  const std::vector<const Element*> inside = document_.children(bsdf, "bsdf");
  if (inside.empty()) bsdf.where.fail(fmt::format("the bsdf {} needs a bsdf inside it; add one", quote(bsdf.type)));
  if (inside.back() != inside.front())
    sources_.warn(bsdf.where, "the back's own BSDF is left out, and the front's used");
  return appearance(*inside.front());
}

Appearance Bsdfs::mix(const Element& bsdf) {
  const std::vector<const Element*> parts = document_.children(bsdf, "bsdf");
  const bool is_pair = bsdf.type == "blendbsdf";
  const std::vector<double> weights =
      is_pair ? std::vector{1.0, 1.0} : finite_numbers(bsdf.where, bsdf.require("weights").word(), ",; ");
  if (parts.empty() || parts.size() != weights.size()) {
    bsdf.where.fail(fmt::format("the bsdf {} needs {} BSDFs inside it; correct it", quote(bsdf.type), weights.size()));
  }
  Appearance mixed = appearance(*parts[0]);
  double total = weights[0];
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const Pattern amount = is_pair ? textures_.number(bsdf, "weight", 0.5) : share_of_second(total, weights[i]);
    mixed = mixture(mixed, appearance(*parts[i]), amount, bsdf.where, sources_);
    total += weights[i];
  }
  mixed.color = mixed.color * std::min(total, 1.0);
  return mixed;
}

// Those that change one other BSDF.
Appearance Bsdfs::adapter(const Element& bsdf) {
  Appearance result = nested(bsdf);
  if (bsdf.type == "mask") {
    result.opacity = result.opacity * textures_.number(bsdf, "opacity", 0.5);
  } else if (bsdf.type == "normalmap") {
    const Pattern encoded = textures_.color(bsdf, "normalmap", Double3{0.5, 0.5, 1});
    if (bsdf.find("normalmap") != nullptr) result.normals = encoded;
  } else if (bsdf.type == "bumpmap" || bsdf.type == "bump") {
    result.heights = textures_.heights(bsdf).value_or(0) * bsdf.number("scale", 1);
  } else if (bsdf.type != "twosided") {
    Appearance coat;
    set_roughness(coat, alphas(bsdf));
    result.clearcoat = 1;
    result.clearcoat_roughness = coat.roughness;
    bsdf.warn_of_type(sources_, "becomes a clearcoat");
  }
  bsdf.ignore({"flip_invalid_normals", "use_shadowing_function"});
  return result;
}

Appearance Bsdfs::convert(const Element& bsdf) {
  const std::string& type = bsdf.type;
  if (type == "null") return {.opacity = 0};
  if (is_one_of(type, {"twosided", "mask", "normalmap", "bumpmap", "bump", "coating", "roughcoating"}))
    return adapter(bsdf);
  if (type == "blendbsdf" || type == "mixturebsdf") return mix(bsdf);
  if (type == "conductor" || type == "roughconductor") return conductor(bsdf);
  if (is_one_of(type, {"dielectric", "roughdielectric", "thindielectric"})) return dielectric(bsdf);
  if (is_one_of(type, {"plastic", "roughplastic", "pplastic"})) return coated_diffuse(bsdf);
  if (type == "principled" || type == "principledthin") return principled(bsdf);
  if (type == "phong" || type == "ward") return phong_or_ward(bsdf);
  if (type == "difftrans") return translucent(0, textures_.color(bsdf, "transmittance", 0.5));
  if (type != "diffuse") bsdf.warn_of_type(sources_, "becomes diffuse");
  return diffuse(textures_.color(bsdf, "reflectance", textures_.color(bsdf, "diffuse_reflectance", 0.5)));
}

const Appearance& Bsdfs::appearance(const Element& bsdf) {
  if (const auto known = converted_.find(&bsdf); known != converted_.end()) return known->second;
  bsdf.where.check(reference_depth_limit, ++depth_);
  Appearance result = convert(bsdf);
  --depth_;
  if (!bsdf.name.empty() || result.name.empty()) result.name = bsdf.name.empty() ? bsdf.type : bsdf.name;
  bsdf.warn_of_unread(sources_);
  return converted_[&bsdf] = std::move(result);
}

}  // namespace warpath::import::mitsuba
