#include "host/import/description/subsurface.h"

#include <algorithm>

#include "host/scene/coating.h"

namespace warpath::import {
namespace {

// Of diffuse light that arrives from outside.
double mean_reflectance(double ior) {
  constexpr int steps = 64;
  double sum = 0;
  for (int step = 0; step < steps; ++step) {
    const double cosine = (step + 0.5) / steps;
    sum += 2 * cosine / steps * fresnel_reflectance(cosine, std::max(ior, 1.0));
  }
  return sum;
}

double mean_of_schlick(double ior) { return std::lerp(fresnel_reflectance(1, ior), 1, 1.0 / 21); }

// Light bounces between the medium and a boundary that sends the part `returned` back in. `bare` is van de Hulst's fit
// for the reflectance of a half space.
Double3 reflectance_under(double returned, const Double3& albedo, double anisotropy) {
  Double3 reflectance = albedo;
  for (double& each : reflectance) {
    const double s = std::sqrt(std::max((1 - each) / (1 - anisotropy * each), 0.0));
    const double bare = (1 - s) * (1 - 0.139 * s) / (1 + 1.17 * s);
    each = bare * (1 - returned) / (1 - bare * returned);
  }
  return reflectance;
}

}  // namespace

Double3 subsurface_reflectance(const Double3& albedo, double anisotropy, double ior) {
  return reflectance_under(1 - (1 - mean_reflectance(ior)) / std::max(ior * ior, 1.0), albedo, anisotropy);
}

Double3 translucent_reflectance(const Double3& albedo, double anisotropy, double ior) {
  return reflectance_under(mean_of_schlick(ior), albedo, anisotropy);
}

Double3 translucent_albedo(const Double3& reflectance, double anisotropy, double ior) {
  const double returned = mean_of_schlick(ior);
  Double3 albedo = reflectance;
  for (double& each : albedo) {
    const double wanted = std::clamp(each, 0.0, 1.0);
    const double bare = wanted / (1 - returned + wanted * returned);
    // van de Hulst's fit is a quadratic equation in s.
    const double half = (1.139 + 1.17 * bare) / (2 * 0.139);
    const double s = half - std::sqrt(half * half - (1 - bare) / 0.139);
    each = (1 - s * s) / (1 - anisotropy * s * s);
  }
  return albedo;
}

}  // namespace warpath::import
