// Telling whether two renders differ by more than their noise. docs/compare.md describes the tests.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <warpath/image.h>

namespace warpath {

struct NamedImage {
  std::string name;  // for messages
  Image image;
};

struct CompareOptions {
  bool flip = true;
  bool reference_converged = false;  // take the reference to have no noise

  // Limits by metric, which replace the statistical tests: rmse, relmse, mae, flip and max_abs at most, psnr at least,
  // and mean_ratio at most that far from 1.
  std::map<std::string, double> tolerances;
};

// Counted from the top left of the pixels held. Channels 0, 1 and 2 are R, G and B.
struct Place {
  std::uint32_t x = 0;
  std::uint32_t y = 0;
  int channel = 0;
};

// Over R, G and B, leaving out values that are not finite. t is the test and r the reference.
struct Metrics {
  double rmse = 0;
  double relmse = 0;  // mean of (t - r)^2 / (r^2 + 0.01)
  double mae = 0;
  double psnr = 0;  // in decibels, for a peak of 1
  double max_abs = 0;
  Place worst;                 // where max_abs is
  double mean_ratio = 1;       // sum of t over sum of r
  std::optional<double> flip;  // mean HDR-FLIP; absent if not wanted, or if a value is not finite

  std::uint64_t non_finite = 0;  // NaNs, and infinities that the other image does not have
  Place first_non_finite;
};

struct Region {
  Place corner;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  double test_mean = 0;  // of the corner's channel
  double reference_mean = 0;
};

struct Evidence {
  double p_value = 1;  // bounds the chance of such a difference from noise alone, over all the tests
  Region region;       // the tile, or the whole image, where the difference stands out most

  // The gains, as fractions, that would be caught nine times in ten: over the whole image, and in its median tile of
  // 16x16 pixels.
  double detectable_bias = 0;
  double detectable_tile_bias = 0;
};

enum class Verdict { identical, noise, different, unknown };

std::string_view name_of(Verdict verdict);

struct Comparison {
  Verdict verdict = Verdict::unknown;
  std::string message;  // why, in one line
  Metrics metrics;
  std::optional<Evidence> evidence;  // present if the statistical tests gave the verdict
  std::vector<std::string> warnings;
};

// Several references are renders of independent seeds, and are averaged. Throws if the sizes differ.
Comparison compare(const NamedImage& test, std::span<const NamedImage> references, const CompareOptions& options = {});

// The figures as people read them: a label and a value for each.
std::vector<std::pair<std::string, std::string>> tabulate(const Comparison& comparison);

// A PNG of the relative difference: orange where the test is brighter, blue where darker, magenta where not finite.
void write_heat_map(const NamedImage& test, std::span<const NamedImage> references, const std::filesystem::path& file);

// One HTML page that needs no other file.
void write_comparison_page(const NamedImage& test, std::span<const NamedImage> references, const Comparison& comparison,
                           const std::filesystem::path& file);

}  // namespace warpath
