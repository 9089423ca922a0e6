// Images made from formulas, for tests.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/image.h>

namespace warpath::test {

using PixelFormula = std::function<double(int x, int y, int channel)>;
using SampleFormula = std::function<double(int x, int y, int channel, std::uint64_t sample)>;

// R, G and B alone, as from another program.
Image paint(int width, int height, const PixelFormula& value);

// A developed image with provenance and sums, as if those jobs had been rendered.
Image expose_film(int width, int height, const std::vector<JobRange>& jobs, const SampleFormula& value,
                  const std::vector<std::string>& channels = {"R", "G", "B"});

// From 0 to 1, and different for all arguments.
double scramble(int x, int y, int channel, std::uint64_t sample);

inline auto says(const std::string& text) { return Catch::Matchers::ContainsSubstring(text); }

}  // namespace warpath::test
