// The albedo of a diffuse base under a dielectric coat, between which light bounces.
//
// pbrt and Mitsuba give the base's reflectance, and Material's base colour is the part of the entering light that comes
// out again. Importing goes one way, and exporting the other.
#pragma once

#include <cmath>

namespace warpath {

// Of unpolarised light, at a boundary to a medium with the relative index eta + ik.
double fresnel_reflectance(double cosine, double eta, double k = 0);

// Material::edge_tint multiplies Schlick's term at this cosine, of about 82 degrees.
inline constexpr double edge_cosine = 1.0 / 7;
inline double schlick_at_edge(double head_on) { return std::lerp(head_on, 1, std::pow(1 - edge_cosine, 5)); }

class Coating {
 public:
  // The coat has GGX's `alpha`, and loses what its microfacets scatter twice, as in both programs. Light is dimmed by
  // exp(-`thickness`) in crossing it head on, and meets the base at most `bounces` times.
  Coating(double ior, double alpha, double thickness = 0, double bounces = HUGE_VAL);

  // The reflectance is clamped to [0, 1].
  double albedo(double reflectance) const;

  // The inverse, without a limit on bounces.
  double reflectance(double albedo) const { return albedo > 0 ? albedo / (passed_ + albedo * returned_) : 0; }

 private:
  double bounces_;
  double returned_ = 0;  // the part of the base's light that the coat sends back to it
  double passed_ = 0;    // the albedo of a white base that light meets only once
};

}  // namespace warpath
