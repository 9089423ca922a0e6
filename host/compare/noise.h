// Estimating the variance of the difference between two images.
#pragma once

#include <cmath>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <warpath/compare.h>

#include "host/compare/pair.h"

namespace warpath {

struct Noise {
  // The variance of each pixel's difference, which may have only one degree of freedom. It is inflated where
  // neighbouring pixels are correlated, so that its sum over an area is the variance of that area's sum.
  OwnedPlanes variance;

  // The same variance, scaled from the image with more samples, which has found rare paths that the other may lack.
  // Empty unless both sample counts are known and differ.
  OwnedPlanes predicted;

  double min_samples = 0;  // the lowest samples per pixel among the images that record it, or 0
  bool one_sided = false;  // only the test's noise is known, and nothing about the reference's fireflies

  bool measured = true;  // false if `variance` was estimated from the difference itself
  double rounding = 0;   // the relative error that the files' number formats and the devices' arithmetic explain

  // Below 2^-14, the error of half floats and of the film's fixed point is absolute, not relative.
  double rounding_of(double value) const { return rounding * (std::abs(value) + 0x1p-14); }
};

// Whether the colour seems to have been stored as half floats.
bool is_half_precision(const Image& image);

// Whether the file has a variance layer, of enough samples and with no bad value.
bool has_usable_variance(const NamedImage& file);

// Returns the noise, or a message that says why it is not known. Adds a warning if it had to be estimated from the
// difference.
std::variant<Noise, std::string> find_noise(const ImagePair& pair, const NamedImage& test,
                                            std::span<const NamedImage> references, bool reference_converged,
                                            std::vector<std::string>& warnings);

}  // namespace warpath
