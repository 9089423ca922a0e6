// Detecting images that share samples. The statistical tests assume independent noise.
#pragma once

#include <optional>
#include <span>
#include <string>

#include <warpath/compare.h>

namespace warpath {

struct SharedSamples {
  std::string message;
  bool same_samples = false;  // false if only the random numbers are shared, with another scene or other settings
};

// Checks the test against each reference, and the references against each other. All must have one size.
std::optional<SharedSamples> find_shared_samples(const NamedImage& test, std::span<const NamedImage> references);

}  // namespace warpath
