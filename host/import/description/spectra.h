// Spectra as linear Rec. 709, and the measured materials and lamps that pbrt and Mitsuba know by name.
//
// Wavelengths are in nanometres. The CIE 1931 observer is the fit of Wyman, Sloan and Shirley, "Simple Analytic
// Approximations to the CIE XYZ Color Matching Functions" (2013).
#pragma once

#include "host/import/description/parameters.h"

namespace warpath::import {

// Linear between its samples, and 0 beyond them.
class Spectrum {
 public:
  // From wavelengths and values in turn. Throws unless the wavelengths rise.
  Spectrum(const Location& where, std::span<const double> pairs);

  // From a text file of such pairs.
  static Spectrum read(const Location& where, const std::string& name, Sources& sources);

  double at(double wavelength) const;

  // Under daylight, so that a flat spectrum is grey.
  Double3 as_reflectance() const;

  // A flat spectrum of 1 has a luminance of 1.
  Double3 as_radiance() const;

 private:
  std::vector<double> wavelengths_, values_;
};

// Planck's law in W / (m^2 sr nm), on the scale of Spectrum::as_radiance().
Double3 blackbody(double kelvin);

// The radiance whose spectrum is 1 everywhere, which is a little redder than Rec. 709's white.
Double3 equal_energy_white();

double luminance(const Double3& color);

// Black stays black.
Double3 with_unit_luminance(const Double3& color);

// Of a CIE illuminant such as "D50" or "F11", with a luminance of 1.
std::optional<Double3> named_illuminant(std::string_view name);

// The complex index of refraction in each channel.
struct Conductor {
  Double3 eta, k;
};

// By its chemical formula, such as "Au".
std::optional<Conductor> named_conductor(std::string_view name);

struct Glass {
  double ior = 1.5;       // at 587.6 nm
  double dispersion = 0;  // as in Material
};

// An optical glass such as "BK7", or a substance such as "water".
std::optional<Glass> named_glass(std::string_view name);

// Of a spectrum of indices.
Glass glass_of(const Spectrum& indices);

}  // namespace warpath::import
