#include "host/scene/coating.h"

#include <complex>
#include <numbers>

#include "host/scene/transform.h"

namespace warpath {
namespace {

struct Split {
  double reflected = 0;
  double transmitted = 0;
};

// What becomes of diffuse light at a rough boundary, after a layer of that thickness in front of it. It sums over a
// lattice of directions and visible normals (Dupuy and Benyoub 2023).
Split split_diffuse_light(double eta, double alpha, double thickness) {
  constexpr int points = 2048;
  const auto masking = [&](double cosine) {
    return cosine > 0 ? 2 * cosine / (cosine + std::sqrt(std::lerp(alpha * alpha, 1.0, cosine * cosine))) : 0;
  };
  const auto kept = [&](double cosine) { return cosine > 0 ? std::exp(-thickness / cosine) : 0; };
  Split sum;
  for (int i = 0; i < points; ++i) {
    const double cosine = (i + 0.5) / points;
    const Double3 out{std::sqrt(1 - cosine * cosine), 0, cosine};
    const Double3 view = unit({alpha * out[0], 0, cosine});
    const double height = std::fmod(0.5 + i * 0.7548776662, 1) * (1 + view[2]);
    const double radius = std::sqrt(std::max(1 - (height - view[2]) * (height - view[2]), 0.0));
    const double angle = 2 * std::numbers::pi * i * 0.5698402910;
    const Double3 half = unit({alpha * (radius * std::cos(angle) + view[0]), alpha * radius * std::sin(angle), height});

    const double near = dot(out, half);
    const double far = std::sqrt(std::max(1 - (1 - near * near) / (eta * eta), 0.0));
    const double back = 2 * near * half[2] - cosine;
    const double onwards = cosine / eta + (far - near / eta) * half[2];
    const double fresnel = fresnel_reflectance(near, eta);
    const double weight = 2 * cosine / points * kept(cosine);
    sum.reflected += weight * fresnel * masking(back) * kept(back);
    sum.transmitted += weight * (1 - fresnel) * masking(onwards);
  }
  return sum;
}

}  // namespace

double fresnel_reflectance(double cosine, double eta, double k) {
  if (eta == 0 && k == 0) return 1;
  const std::complex<double> square(eta * eta - k * k, 2 * eta * k);
  const std::complex<double> beyond = std::sqrt(square - (1 - cosine * cosine));
  const auto ratio = [&](std::complex<double> near) { return std::norm(near - beyond) / std::norm(near + beyond); };
  return 0.5 * (ratio(cosine) + ratio(square * cosine));
}

Coating::Coating(double ior, double alpha, double thickness, double bounces) : bounces_(bounces) {
  alpha = std::clamp(alpha, 0.0, 1.0);
  ior = std::clamp(ior, 1.0, 16.0);
  const Split inside = split_diffuse_light(1 / ior, alpha, thickness);
  const double entering = inside.transmitted * ior * ior;  // by reciprocity
  const double left_by_gloss = 1 - split_diffuse_light(ior, alpha, 0).reflected;
  returned_ = inside.reflected;
  passed_ = entering * inside.transmitted / left_by_gloss;
}

double Coating::albedo(double reflectance) const {
  reflectance = std::clamp(reflectance, 0.0, 1.0);
  const double again = reflectance * returned_;
  return passed_ * reflectance * (1 - std::pow(again, bounces_)) / (1 - again);
}

}  // namespace warpath
