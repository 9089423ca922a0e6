#include "host/import/mitsuba/textures.h"

#include "host/import/diagnose.h"
#include "host/scene/transform.h"

namespace warpath::import::mitsuba {
namespace {

std::array<float, 6> uv_transform(const Element& texture) {
  const auto [u, v, ignored] = transform_of(texture, "to_uv").rows;
  std::array<double, 6> map{u[0], u[1], u[3], v[0], v[1], v[3]};
  if (texture.is_legacy && texture.find("to_uv") == nullptr) {
    const double both = texture.number("uvscale", 1);
    map = {texture.number("uscale", both), 0, texture.number("uoffset", 0), 0, texture.number("vscale", both),
           texture.number("voffset", 0)};
  }
  std::array<float, 6> narrowed{};
  std::ranges::copy(map, narrowed.begin());
  return narrowed;
}

Wrap wrap_of(const Element& texture, const char* key, Wrap fallback) {
  const std::string mode = texture.text(key, "");
  return mode.empty() ? fallback : mode == "repeat" ? Wrap::repeat : mode == "mirror" ? Wrap::mirror : Wrap::clamp;
}

Spectrum listed_spectrum(const Element& element) {
  const auto list = [&](const char* key) {
    return finite_numbers(element.where, element.require(key).word(), ", \t\r\n");
  };
  const std::vector<double> values = list("values");
  std::vector<double> wavelengths = element.type == "irregular" ? list("wavelengths") : std::vector<double>();
  for (std::size_t i = 0; element.type == "regular" && i < values.size(); ++i) {
    wavelengths.push_back(
        std::lerp(element.require("wavelength_min").number(), element.require("wavelength_max").number(),
                  static_cast<double>(i) / static_cast<double>(std::max<std::size_t>(values.size() - 1, 1))));
  }
  if (wavelengths.size() != values.size())
    element.where.fail("a spectrum needs a value for each wavelength; correct it");
  std::vector<double> pairs;
  for (std::size_t i = 0; i < values.size(); ++i) pairs.insert(pairs.end(), {wavelengths[i], values[i]});
  return {element.where, pairs};
}

}  // namespace

Pattern Textures::number(const Element& element, std::string_view key, const Pattern& fallback) {
  return value(element, key, fallback, Use::number);
}

Pattern Textures::color(const Element& element, std::string_view key, const Pattern& fallback) {
  return value(element, key, fallback, Use::color);
}

Pattern Textures::radiance(const Element& element, std::string_view key) {
  return value(element, key, element.find(key) != nullptr ? 0 : 1, Use::radiance);
}

std::optional<Pattern> Textures::heights(const Element& element) {
  const Element* found = document_.child(element, "texture");
  if (found == nullptr) element.where.fail("a bump map needs a texture; add one");
  return texture(*found, Use::number);
}

Pattern Textures::of_spectrum(const Spectrum& spectrum, Use use) {
  if (use == Use::radiance) return spectrum.as_radiance();
  return use == Use::color ? Pattern(spectrum.as_reflectance()) : luminance(spectrum.as_reflectance());
}

Pattern Textures::value(const Element& element, std::string_view key, const Pattern& fallback, Use use) {
  const Parameter* found = element.find(key);
  if (found == nullptr) return fallback;
  if (const Element* nested = document_.element_of(*found)) return texture(*nested, use).value_or(fallback);
  if (found->type == "rgb" || found->type == "vector") {
    const Double3 rgb = found->triple();
    return use == Use::color || use == Use::radiance || Pattern(rgb).is(rgb[0]) ? Pattern(rgb) : luminance(rgb);
  }
  if (found->type == "blackbody") return blackbody(found->numbers[0]) * found->numbers[1];
  if (found->type != "spectrum") return found->number();
  if (!found->words.empty()) return of_spectrum(Spectrum::read(found->where, found->word(), sources_), use);
  if (found->numbers.size() != 1) return of_spectrum({found->where, found->numbers}, use);
  return Pattern(found->number()) * (use == Use::radiance && !element.is_legacy ? Pattern(equal_energy_white()) : 1);
}

std::optional<Pattern> Textures::texture(const Element& element, Use use) {
  const std::pair key(&element, use);
  if (!converted_.contains(key)) {
    element.where.check(reference_depth_limit, ++depth_);
    converted_[key] = convert(element, use);
    --depth_;
    element.warn_of_unread(sources_);
  }
  return converted_[key];
}

std::optional<Pattern> Textures::bitmap(const Element& element, Use use) {
  const bool is_color = use == Use::color || use == Use::radiance;
  ImageLookup lookup{.channels = is_color ? ImageLookup::Channels::rgb : ImageLookup::Channels::luminance};
  const double gamma = element.number("gamma", 0);  // of the old versions, in which -1 is sRGB
  lookup.is_srgb = !element.flag("raw", false) && gamma <= 0;
  if (gamma > 0) lookup.gamma = gamma;
  if (element.is_legacy && element.text("channel", "") == "a") lookup.channels = ImageLookup::Channels::alpha_or_mean;
  const Wrap wrap = wrap_of(element, "wrap_mode", Wrap::repeat);
  lookup.texture = {.wrap_u = wrap_of(element, "wrap_mode_u", wrap),
                    .wrap_v = wrap_of(element, "wrap_mode_v", wrap),
                    .nearest = element.text("filter_type", "") == "nearest",
                    .uv_transform = uv_transform(element)};
  element.ignore({"accel", "format", "max_anisotropy", "cache"});
  const Parameter& file = element.require("filename");
  const std::optional<std::uint32_t> index = sources_.add_image(file.where, file.word());
  if (!index) return std::nullopt;
  lookup.texture.bitmap = *index;
  return image_pattern(lookup);
}

std::optional<Pattern> Textures::convert(const Element& element, Use use) {
  const std::string& type = element.type;
  if (type == "bitmap") return bitmap(element, use);
  if (type == "checkerboard") {
    const Pattern first = value(element, "color0", 0.4, use);
    return checks(uv_transform(element), first, value(element, "color1", 0.2, use));
  }
  if (type == "scale") {
    const Pattern scale = value(element, "scale", 1, use);
    const Element* nested = document_.child(element, "texture");
    const std::optional<Pattern> scaled = nested != nullptr ? texture(*nested, use) : value(element, "value", 1, use);
    return scaled ? std::optional(*scaled * scale) : std::nullopt;
  }
  if (type == "mesh_attribute" || type == "vertexcolors") {
    const std::string name = element.text("name", "vertex_color");
    return mesh_attribute(name) * element.number("scale", 1);
  }
  if (is_one_of(type, {"uniform", "constvolume", "rawconstant"})) return value(element, "value", 1, use);
  if (type == "srgb" || type == "d65") {
    const double scale = element.number("scale", 1);
    return value(element, "color", 1, use) * scale;
  }
  if (type == "blackbody") return blackbody(element.require("temperature").number());
  if (type == "regular" || type == "irregular") return of_spectrum(listed_spectrum(element), use);
  element.warn_of_type(sources_, "is left out");
  return std::nullopt;
}

}  // namespace warpath::import::mitsuba
