#include "host/import/pbrt/materials.h"

#include "host/import/common/material.h"
#include "host/import/description/subsurface.h"
#include "host/import/diagnose.h"
#include "host/scene/transform.h"

namespace warpath::import::pbrt {
namespace {

// What follows the prefix, or nothing.
std::string_view after(std::string_view prefix, std::string_view name) {
  return name.starts_with(prefix) ? name.substr(prefix.size()) : std::string_view();
}

std::optional<Double3> named_spectrum(std::string_view name) {
  if (name == "illum-acesD60") return named_illuminant("D60");
  if (const auto lamp = named_illuminant(after("stdillum-", name))) return lamp;
  if (const auto glass = named_glass(after("glass-", name))) return Pattern(glass->ior).factor;
  const std::string_view metal = after("metal-", name);
  const auto conductor = named_conductor(metal.substr(0, metal.rfind('-')));
  if (conductor && metal.ends_with("-eta")) return conductor->eta;
  return conductor && metal.ends_with("-k") ? std::optional(conductor->k) : std::nullopt;
}

Spectrum samples_of(const Parameter& parameter, Sources& sources) {
  if (parameter.words.empty()) return {parameter.where, parameter.numbers};
  return Spectrum::read(parameter.where, parameter.word(), sources);
}

Double3 rgb_of(const Parameter& parameter, bool emits, Sources& sources) {
  if (parameter.type == "rgb" || parameter.type == "color") return parameter.triple();
  if (parameter.type == "float") return Pattern(parameter.number()).factor;
  if (parameter.type == "blackbody") return with_unit_luminance(blackbody(parameter.number()));
  if (parameter.type != "spectrum") parameter.fail("must be rgb, a spectrum or a blackbody");
  if (const auto known = parameter.words.empty() ? std::nullopt : named_spectrum(parameter.word())) return *known;
  const Spectrum spectrum = samples_of(parameter, sources);
  return emits ? with_unit_luminance(spectrum.as_radiance()) : spectrum.as_reflectance();
}

void read_encoding(const Entity& texture, ImageLookup& lookup) {
  const std::string encoding = texture.text("encoding", "sRGB");
  lookup.is_srgb = encoding == "sRGB";
  if (const std::string_view exponent = after("gamma ", encoding); !exponent.empty()) {
    lookup.gamma = finite_number(texture.where, exponent);
  } else if (!lookup.is_srgb && encoding != "linear") {
    texture.require("encoding").fail("must be sRGB, linear, or gamma and a number");
  }
}

}  // namespace

Double3 illuminant(const Entity& light, std::string_view key, Sources& sources) {
  const Parameter* found = light.find(key);
  return found != nullptr ? rgb_of(*found, true, sources) : Double3{1, 1, 1};
}

Double3 coefficient(const Entity& medium, std::string_view key, Sources& sources) {
  const Parameter* found = medium.find(key);
  return found != nullptr ? rgb_of(*found, false, sources) : Double3{1, 1, 1};
}

Pattern Materials::number(const Entity& entity, std::string_view key, const Pattern& fallback) {
  return value(entity, key, fallback, false);
}

Pattern Materials::color(const Entity& entity, std::string_view key, const Pattern& fallback) {
  return value(entity, key, fallback, true);
}

Pattern Materials::value(const Entity& entity, std::string_view key, const Pattern& fallback, bool is_color) {
  const Parameter* found = entity.find(key);
  if (found == nullptr) return fallback;
  if (found->type == "texture") return texture(*found, is_color).value_or(fallback);
  return is_color ? Pattern(rgb_of(*found, false, sources_)) : found->number();
}

std::optional<Pattern> Materials::texture(const Parameter& reference, bool is_color) {
  const auto& defined = is_color ? statements_.spectrum_textures : statements_.float_textures;
  const auto found = defined.find(reference.word());
  if (found == defined.end()) {
    reference.where.fail(
        fmt::format("there is no {} texture {}; define it", is_color ? "spectrum" : "float", quote(reference.word())));
  }
  const Entity& entity = found->second;
  if (!textures_.contains(&entity)) {
    entity.where.check(reference_depth_limit, ++depth_);
    textures_[&entity] = convert_texture(entity, is_color);
    --depth_;
    entity.warn_of_unread(sources_);
  }
  return textures_[&entity];
}

std::array<float, 6> Materials::uv_transform(const Entity& entity) {
  const std::string mapping = entity.text("mapping", "uv");
  if (mapping != "uv") {
    sources_.warn(entity.where, fmt::format("the mapping {} is not supported, and becomes uv", quote(mapping)));
    entity.ignore({"v1", "v2"});
  }
  const auto get = [&](const char* key, double fallback) { return static_cast<float>(entity.number(key, fallback)); };
  return flipped_uv_transform({get("uscale", 1), get("vscale", 1)}, {get("udelta", 0), get("vdelta", 0)});
}

std::optional<Pattern> Materials::image(const Entity& entity, bool is_color) {
  ImageLookup lookup{.channels = is_color ? ImageLookup::Channels::rgb : ImageLookup::Channels::alpha_or_mean};
  read_encoding(entity, lookup);
  const std::string wrap = entity.text("wrap", "repeat");
  if (wrap != "repeat" && wrap != "clamp") {
    sources_.warn(entity.where, fmt::format("the wrap mode {} is not supported, and becomes clamp", quote(wrap)));
  }
  lookup.texture.wrap_u = lookup.texture.wrap_v = wrap == "repeat" ? Wrap::repeat : Wrap::clamp;
  lookup.texture.nearest = entity.text("filter", "") == "point";
  lookup.texture.uv_transform = uv_transform(entity);
  entity.ignore({"maxanisotropy"});
  const double scale = entity.number("scale", 1);
  const bool is_inverted = entity.flag("invert", false);
  const Parameter& file = entity.require("filename");
  const std::optional<std::uint32_t> bitmap = sources_.add_image(file.where, file.word());
  if (!bitmap) return std::nullopt;
  lookup.texture.bitmap = *bitmap;
  const Pattern scaled = image_pattern(lookup) * scale;
  return is_inverted ? per_channel(scaled, [](double each) { return std::max(1 - each, 0.0); }) : scaled;
}

std::optional<Pattern> Materials::convert_texture(const Entity& entity, bool is_color) {
  const auto input = [&](const char* key, double fallback) { return value(entity, key, fallback, is_color); };
  const auto both = [&](double first, double second) {
    return std::array{input("tex1", first), input("tex2", second)};
  };
  if (entity.type == "constant") return input("value", 1);
  if (entity.type == "imagemap") return image(entity, is_color);
  if (entity.type == "scale") {
    const Pattern scaled = input("tex", 1);
    return scaled * number(entity, "scale", 1);
  }
  if (entity.type == "mix") {
    const auto [first, second] = both(0, 1);
    return blend(first, second, number(entity, "amount", 0.5));
  }
  if (entity.type == "checkerboard" && entity.integer("dimension", 2, 2, 3) == 2) {
    // pbrt's checks have sides of 1, with the first at the bottom left.
    std::array<float, 6> halved = uv_transform(entity);
    for (float& entry : halved) entry /= 2;
    const auto [first, second] = both(1, 0);
    return checks(halved, first, second);
  }
  if (entity.type == "checkerboard" || entity.type == "directionmix") {
    const auto [first, second] = entity.type == "checkerboard" ? both(1, 0) : both(0, 1);
    entity.warn_of_type(sources_, "becomes the mean of its two parts, since it varies in three dimensions");
    return blend(first, second, 0.5);
  }
  entity.warn_of_type(sources_, "is left out");
  return std::nullopt;
}

Alphas Materials::alphas(const Entity& entity, const std::string& prefix) {
  const auto remapped = [&](const Pattern& roughness) {
    if (!entity.flag("remaproughness", true)) return roughness;
    return per_channel(roughness, [](double each) { return std::sqrt(std::max(each, 0.0)); });
  };
  const Pattern both = number(entity, prefix + "roughness", 0);
  const Pattern u = number(entity, prefix + "uroughness", both);
  const Pattern v = number(entity, prefix + "vroughness", both);
  const Pattern along_u = remapped(u);
  return {along_u, u == v ? along_u : remapped(v)};
}

Glass Materials::glass(const Entity& entity, std::string_view key, double fallback) {
  const Parameter* eta = entity.find(key);
  if (eta == nullptr) return {fallback};
  if (eta->type != "spectrum") {
    const double ior = luminance(rgb_of(*eta, false, sources_));
    return {ior > 0 ? ior : 1};
  }
  if (const auto known = eta->words.empty() ? std::nullopt : named_glass(after("glass-", eta->word()))) return *known;
  const Glass sampled = glass_of(samples_of(*eta, sources_));
  return sampled.ior > 0 ? sampled : Glass{1};
}

Appearance Materials::conductor(const Entity& entity, const std::string& prefix, double outside_ior) {
  const Alphas widths = alphas(entity, prefix);
  if (entity.find("reflectance") != nullptr) return metal(color(entity, "reflectance", 0.5), widths);
  const Conductor copper = *named_conductor("Cu");
  const Pattern eta = color(entity, prefix + "eta", copper.eta) * (1 / outside_ior);
  const Pattern k = color(entity, prefix + "k", copper.k) * (1 / outside_ior);
  return conductor_of(eta, k, 1, widths);
}

Appearance Materials::coated_diffuse(const Entity& entity) {
  const double ior = glass(entity, "eta").ior;
  const Alphas widths = alphas(entity);
  const double thickness = std::max(number(entity, "thickness", 0.01).typical()[0], 0.0);
  // pbrt's random walk takes two steps for each bounce off the base.
  const std::int64_t bounces = entity.integer("maxdepth", 10, 0, INT32_MAX) / 2;
  const Pattern reflectance = color(entity, "reflectance", 0.5);
  return plastic(coated_albedo(reflectance, ior, widths, thickness, static_cast<double>(bounces)), ior, widths);
}

Appearance Materials::coated_conductor(const Entity& entity) {
  Appearance coated = conductor(entity, "conductor.", glass(entity, "interface.eta").ior);
  Appearance coat;
  set_roughness(coat, alphas(entity, "interface."));
  coated.clearcoat = 1;
  coated.clearcoat_roughness = coat.roughness;
  // The way through the coat and back is a little longer than twice its thickness.
  coated.color = coated.color * std::exp(-2.3 * number(entity, "thickness", 0.01).typical()[0]);
  entity.ignore({"maxdepth"});
  return coated;
}

Double3 Materials::even_color(const Entity& entity, std::string_view key, const Double3& fallback) {
  const Pattern value = color(entity, key, fallback);
  if (!value.is_constant())
    sources_.warn(entity.where, fmt::format("{} cannot vary, and its texture counts as grey", quote(key)));
  return value.typical();
}

Coefficients Materials::coefficients(const Entity& entity) {
  const std::optional<Coefficients> measured = measured_coefficients(entity.text("name", "Wholemilk"));
  if (!measured) entity.require("name").fail("must be a measured substance, such as Skin1 or Marble");
  if (entity.find("name") != nullptr) return *measured;
  return {even_color(entity, "sigma_a", measured->absorption), even_color(entity, "sigma_s", measured->scattering)};
}

Appearance Materials::subsurface(const Entity& entity) {
  const double ior = glass(entity, "eta", 1.33).ior;
  const bool is_named = entity.find("name") != nullptr;
  const double g = is_named ? 0 : std::clamp(entity.number("g", 0), -0.99, 0.99);
  Double3 extinction{};
  Pattern reflectance;
  if (!is_named && entity.find("sigma_a") == nullptr && entity.find("reflectance") != nullptr) {
    reflectance = color(entity, "reflectance", 0.5);
    const Pattern free_path = even_color(entity, "mfp", {1, 1, 1});
    extinction = per_channel(free_path * entity.number("scale", 1), [](double each) { return 1 / each; }).factor;
  } else {
    const Coefficients given = coefficients(entity);
    reflectance = subsurface_reflectance(given.albedo(), g, ior);
    extinction = given.extinction() * entity.number("scale", 1);
  }
  // A medium cannot follow a texture. It is then pale, and the boundary tints the light on its way in and out.
  constexpr double pale = 0.9;
  Pattern tint = 1;
  if (!reflectance.is_constant()) {
    tint = per_channel(reflectance, [](double each) { return std::sqrt(std::clamp(each / pale, 0.0, 1.0)); });
    reflectance = pale;
    sources_.warn(entity.where, "a subsurface material's texture tints its boundary, and not the medium below");
  }
  Appearance boundary = translucent_boundary(tint, ior, alphas(entity));
  boundary.inside = media_.add(entity.where,
                               {.name = entity.name.empty() ? entity.type : entity.name,
                                .extinction = narrow(extinction),
                                .albedo = narrow(translucent_albedo(reflectance.factor, g, ior)),
                                .anisotropy = static_cast<float>(g),
                                .subsurface = true},
                               sources_);
  return boundary;
}

Appearance Materials::mix(const Entity& entity) {
  const Parameter& names = entity.require("materials");
  if (names.words.size() != 2) names.fail("must be two names");
  const auto part = [&](const std::string& name) {
    return named({names.where, name}).value_or(Appearance{.opacity = 0});
  };
  const auto [first, second] = std::array{part(names.words[0]), part(names.words[1])};
  return mixture(first, second, number(entity, "amount", 0.5), entity.where, sources_);
}

std::optional<Appearance> Materials::convert_material(const Entity& entity) {
  const std::string& type = entity.type;
  if (is_one_of(type, {"interface", "none", ""})) return std::nullopt;
  if (type == "diffuse") return diffuse(color(entity, "reflectance", 0.5));
  if (type == "coateddiffuse") return coated_diffuse(entity);
  if (type == "conductor") return conductor(entity, "", 1);
  if (type == "coatedconductor") return coated_conductor(entity);
  if (type == "dielectric") return solid_glass(glass(entity, "eta"), alphas(entity), 1);
  if (type == "thindielectric") return thin_glass(glass(entity, "eta").ior, 1);
  if (type == "subsurface") return subsurface(entity);
  if (type == "mix") return mix(entity);
  if (type == "diffusetransmission") {
    const double scale = entity.number("scale", 1);
    const Pattern reflectance = color(entity, "reflectance", 0.25) * scale;
    return translucent(reflectance, color(entity, "transmittance", 0.25) * scale);
  }
  entity.warn_of_type(sources_, "becomes diffuse");
  return diffuse(color(entity, "reflectance", 0.5));
}

const std::optional<Appearance>& Materials::material(const Entity& entity) {
  if (const auto known = materials_.find(&entity); known != materials_.end()) return known->second;
  entity.where.check(reference_depth_limit, ++depth_);
  std::optional<Appearance> appearance = convert_material(entity);
  if (appearance) {
    appearance->name = entity.name.empty() ? entity.type : entity.name;
    appearance->heights = number(entity, "displacement", appearance->heights);
    const Parameter* file = entity.find("normalmap");
    if (const auto bitmap = file != nullptr ? sources_.add_image(file->where, file->word()) : std::nullopt) {
      appearance->normals = image_pattern({.texture = {*bitmap}, .is_srgb = false});
    }
  }
  --depth_;
  entity.ignore({"nsamples"});
  entity.warn_of_unread(sources_);
  return materials_[&entity] = std::move(appearance);
}

const std::optional<Appearance>& Materials::named(const Reference& reference) {
  const auto found = statements_.materials.find(reference.name);
  if (found == statements_.materials.end()) {
    reference.where.fail(fmt::format("there is no material {}; define it", quote(reference.name)));
  }
  return material(found->second);
}

}  // namespace warpath::import::pbrt
