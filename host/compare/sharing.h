// Noticing images whose noise is not independent, which the statistical tests assume it to be.
#pragma once

#include <optional>
#include <span>
#include <string>

#include <warpath/compare.h>

namespace warpath {

struct Sharing {
  std::string message;
  bool same_samples = false;  // and not merely the same random numbers, spent on another scene or other settings
};

// Between the test and a reference, or between two references. All must be of one size.
std::optional<Sharing> find_sharing(const NamedImage& test, std::span<const NamedImage> references);

}  // namespace warpath
