// How much of the difference between two pictures their noise explains.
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
  // Of each pixel's difference, with as little as one degree of freedom. Summed over an area, it is the variance of the
  // area's sum: where neighbours are correlated, it has been raised to make up for that.
  OwnedPlanes variance;

  // The same, predicted from the image with more samples alone, which has met rare paths that the other has missed.
  // Empty unless both counts are known, and differ.
  OwnedPlanes predicted;

  double fewest_samples = 0;  // a pixel, in any of the images that say; else 0
  bool one_sided = false;     // only the test's noise is known, so the reference says nothing of its own rare paths

  bool measured = true;  // false if `variance` was estimated from the difference itself
  double rounding = 0;   // the relative error that the files' number formats and the devices' arithmetic explain

  // Below 2^-14, halves and the film's fixed point have an absolute error.
  double rounding_of(double value) const { return rounding * (std::abs(value) + 0x1p-14); }
};

// The noise, or why it is not known. Adds a warning if it had to be estimated from the difference.
std::variant<Noise, std::string> find_noise(const ImagePair& pair, const NamedImage& test,
                                            std::span<const NamedImage> references, bool reference_converged,
                                            std::vector<std::string>& warnings);

}  // namespace warpath
