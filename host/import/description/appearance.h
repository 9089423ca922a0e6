// pbrt's materials and Mitsuba's BSDFs in the terms of Material, with a pattern for each value that may vary.
#pragma once

#include <cmath>

#include "host/import/description/pattern_baker.h"
#include "host/import/description/spectra.h"

namespace warpath::import {

// Members are as in Material. It starts as a Lambertian grey, which is the default of both programs.
struct Appearance {
  std::string name;
  Pattern color = 0.5;
  Pattern opacity = 1;
  Pattern metallic, roughness, specular, transmission;
  Pattern specular_color = 1;
  Pattern diffuse_transmission, diffuse_transmission_color;
  Pattern clearcoat, clearcoat_roughness, sheen_color;
  Pattern anisotropy;  // negative where it is rougher along v than along u
  double ior = 1.5;    // below 1, the denser side of a solid is its front
  double dispersion = 0;
  bool solid = false;
  Double3 edge_tint{1, 1, 1};

  std::optional<std::uint32_t> inside, outside;  // media
  bool is_null = false;

  std::optional<Pattern> normals;  // encoded from 0 to 1, with green along cross(normal, tangent)
  Pattern heights;                 // in units of length

  Pattern emission;
  bool emits_both_ways = false;

  bool is_inside_out() const { return solid && ior < 1; }
  bool needs_coordinates() const;

  // All but the colour.
  std::vector<Pattern> other_patterns() const;

  auto operator<=>(const Appearance&) const = default;
};

// The widths of a GGX lobe along u and v.
struct Alphas {
  Pattern u, v;
};

Appearance diffuse(const Pattern& reflectance);
Appearance translucent(const Pattern& reflectance, const Pattern& transmittance);

// `head_on` is the reflectance at normal incidence.
Appearance metal(const Pattern& head_on, const Alphas& alphas);

// A metal that reflects `tint` times the Fresnel term of eta + ik. Without textures, it has that term's value head on
// and at 82 degrees. With them it has no edge tint, and its colour gives it the term's mean.
Appearance conductor_of(const Pattern& eta, const Pattern& k, const Pattern& tint, const Alphas& alphas);

// `tint` multiplies light at each crossing.
Appearance solid_glass(const Glass& glass, const Alphas& alphas, const Pattern& tint);

// A pane with two faces, between which light bounces.
Appearance thin_glass(double ior, const Pattern& tint);

// `albedo` is the part of the light that enters the gloss and comes out again.
Appearance plastic(const Pattern& albedo, double ior, const Alphas& alphas);

// Gloss over a sheet that light crosses diffusely, times `tint`: the boundary of a subsurface medium.
Appearance translucent_boundary(const Pattern& tint, double ior, const Alphas& alphas);

// That albedo for a base of this reflectance. The other arguments are those of Coating.
Pattern coated_albedo(const Pattern& reflectance, double ior, const Alphas& alphas, double thickness = 0,
                      double bounces = HUGE_VAL);

// One material between the two, whose values are means weighted by the lobes that they belong to. It warns unless that
// is exact.
Appearance mixture(const Appearance& first, const Appearance& second, const Pattern& amount, const Location& where,
                   Sources& sources);

void set_roughness(Appearance& appearance, const Alphas& alphas);

// `lengths` are those that one unit of u and of v take on the surface. They count only with heights.
Material to_material(const Appearance& appearance, const std::array<double, 2>& lengths, PatternBaker& baker);

}  // namespace warpath::import
