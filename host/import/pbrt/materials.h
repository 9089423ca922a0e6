// pbrt's spectra, textures and materials. Each texture and material is converted once, when it is first used.
#pragma once

#include "host/import/description/appearance.h"
#include "host/import/description/media.h"
#include "host/import/pbrt/statements.h"

namespace warpath::import::pbrt {

// Of a light. As in pbrt, all but RGB are scaled to a luminance of 1.
Double3 illuminant(const Entity& light, std::string_view key, Sources& sources);

// Of a medium, which is 1 by default.
Double3 coefficient(const Entity& medium, std::string_view key, Sources& sources);

class Materials {
 public:
  Materials(const Statements& statements, MediumList& media, Sources& sources)
      : statements_(statements), media_(media), sources_(sources) {}

  // Nothing for an interface, which only bounds a medium.
  const std::optional<Appearance>& material(const Entity& entity);
  const std::optional<Appearance>& named(const Reference& reference);

  // A parameter that may be a number, a spectrum or a texture.
  Pattern number(const Entity& entity, std::string_view key, const Pattern& fallback);
  Pattern color(const Entity& entity, std::string_view key, const Pattern& fallback);

 private:
  Pattern value(const Entity& entity, std::string_view key, const Pattern& fallback, bool is_color);
  std::optional<Pattern> texture(const Parameter& reference, bool is_color);
  std::optional<Pattern> convert_texture(const Entity& entity, bool is_color);
  std::optional<Pattern> image(const Entity& entity, bool is_color);
  std::array<float, 6> uv_transform(const Entity& entity);

  std::optional<Appearance> convert_material(const Entity& entity);
  Alphas alphas(const Entity& entity, const std::string& prefix = "");
  Glass glass(const Entity& entity, std::string_view key, double fallback = 1.5);
  Appearance conductor(const Entity& entity, const std::string& prefix, double outside_ior);
  Appearance coated_diffuse(const Entity& entity);
  Appearance coated_conductor(const Entity& entity);
  Double3 even_color(const Entity& entity, std::string_view key, const Double3& fallback);
  Coefficients coefficients(const Entity& entity);
  Appearance subsurface(const Entity& entity);
  Appearance mix(const Entity& entity);

  const Statements& statements_;
  MediumList& media_;
  Sources& sources_;
  std::map<const Entity*, std::optional<Pattern>> textures_;
  std::map<const Entity*, std::optional<Appearance>> materials_;
  std::uint64_t depth_ = 0;
};

}  // namespace warpath::import::pbrt
