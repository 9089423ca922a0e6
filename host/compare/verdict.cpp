#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <warpath/compare.h>
#include <warpath/error.h>

#include "host/compare/flip.h"
#include "host/compare/noise.h"
#include "host/compare/pair.h"
#include "host/compare/sharing.h"
#include "host/compare/significance.h"

namespace warpath {
namespace {

struct Ruling {
  Verdict verdict;
  std::string message;
};

std::string describe(const Place& place) {
  return fmt::format("{} at {},{}", colour_names.at(place.channel), place.x, place.y);
}

std::string percent(double share) { return std::isfinite(share) ? fmt::format("{:.3g}%", 100 * share) : "no amount"; }

std::map<std::string, double> judged_values(const Metrics& metrics) {
  return {{"rmse", metrics.rmse},
          {"relmse", metrics.relmse},
          {"mae", metrics.mae},
          {"psnr", metrics.psnr},
          {"flip", metrics.flip.value_or(std::numeric_limits<double>::quiet_NaN())},
          {"max_abs", metrics.max_abs},
          {"mean_ratio", metrics.mean_ratio}};
}

void check_tolerances(const CompareOptions& options) {
  for (const auto& [metric, limit] : options.tolerances) {
    if (!judged_values({}).contains(metric)) {
      throw Error(fmt::format(
          "`CompareOptions::tolerances`: there is no metric {}; use rmse, relmse, mae, psnr, flip, max_abs or "
          "mean_ratio",
          metric));
    }
    if (!std::isfinite(limit) || (limit < 0 && metric != "psnr")) {
      throw Error(fmt::format("`CompareOptions::tolerances`: {}={} is no limit; give a finite number from 0 up", metric,
                              limit));
    }
    if (metric == "flip" && !options.flip)
      throw Error("`CompareOptions::tolerances`: flip is not measured under `CompareOptions::flip = false`; drop one");
  }
}

Ruling rule_by_tolerances(const Metrics& metrics, const std::map<std::string, double>& tolerances) {
  std::array<std::vector<std::string>, 2> by_success;
  for (const auto& [metric, limit] : tolerances) {
    const double value = judged_values(metrics).at(metric);
    const bool within =
        metric == "psnr" ? value >= limit : std::abs(metric == "mean_ratio" ? value - 1 : value) <= limit;
    by_success[within].push_back(
        fmt::format("{} is {:.6g}, {} the tolerance of {}", metric, value, within ? "within" : "outside", limit));
  }
  const bool passed = by_success[0].empty();
  return {passed ? Verdict::noise : Verdict::different, fmt::format("{}", fmt::join(by_success[passed], "; "))};
}

Ruling rule_on_non_finite(const Metrics& metrics, const NamedImage& test, std::span<const NamedImage> references) {
  const Place& place = metrics.first_non_finite;
  const auto value_in = [&](const NamedImage& file) {
    return colour_of(file.image)[place.channel][std::size_t{place.y} * file.image.width + place.x];
  };
  const NamedImage* culprit = &test;
  for (const NamedImage& file : references) {
    if (!std::isnan(value_in(*culprit)) && !std::isfinite(value_in(file))) culprit = &file;
  }
  return {Verdict::different,
          fmt::format("{} has {} in {} (values that are not finite: {})", culprit->name,
                      std::isnan(value_in(*culprit)) ? "a NaN" : "an infinity", describe(place), metrics.non_finite)};
}

std::string describe(const Finding& finding, const ImagePair& pair) {
  const Evidence& evidence = finding.evidence;
  if (evidence.p_value >= false_alarm_rate) {
    return fmt::format("noise explains the difference; a bias of {} would have been seen",
                       percent(evidence.detectable_bias));
  }
  if (finding.scattered) return "the means agree, but single pixels differ by more than their noise";
  const Region& region = evidence.region;
  const std::string where =
      region.width == pair.width && region.height == pair.height
          ? "over the whole image"
          : fmt::format("in the {}x{} pixels at {},{}", region.width, region.height, region.corner.x, region.corner.y);
  const std::string change =
      region.reference_mean > 0 ? fmt::format(" ({:+.3g}%)", 100 * (region.test_mean / region.reference_mean - 1)) : "";
  return fmt::format("{} is {:.5g} against {:.5g}{} {}, which noise does not explain",
                     colour_names.at(region.corner.channel), region.test_mean, region.reference_mean, change, where);
}

Ruling rule_by_statistics(const ImagePair& pair, const NamedImage& test, std::span<const NamedImage> references,
                          bool reference_converged, Comparison& comparison) {
  const std::optional<Sharing> sharing = find_sharing(test, references);
  if (sharing && sharing->same_samples) return {Verdict::unknown, sharing->message};
  const auto noise = find_noise(pair, test, references, reference_converged, comparison.warnings);
  if (const auto* reason = std::get_if<std::string>(&noise)) return {Verdict::unknown, *reason};
  const Finding finding = test_for_bias(pair, std::get<Noise>(noise));
  const bool different = finding.evidence.p_value < false_alarm_rate;
  // Common random numbers can hide a difference among noise that is not there, but cannot make one.
  if (sharing && !different) return {Verdict::unknown, sharing->message};
  comparison.evidence = finding.evidence;
  return {different ? Verdict::different : Verdict::noise, describe(finding, pair)};
}

bool all_finite(const ColourPlanes& planes) {
  return std::ranges::all_of(
      planes, [](Plane plane) { return std::ranges::all_of(plane, [](float value) { return std::isfinite(value); }); });
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array names = {"identical", "noise", "different", "unknown"};
  return names.at(static_cast<std::size_t>(verdict));
}

Comparison compare(const NamedImage& test, std::span<const NamedImage> references, const CompareOptions& options) {
  check_tolerances(options);
  const ImagePair pair(test, references);
  Comparison comparison{.metrics = measure(pair)};
  Metrics& metrics = comparison.metrics;
  if (options.flip && all_finite(pair.test) && all_finite(pair.reference)) {
    metrics.flip = metrics.max_abs == 0 ? 0 : mean_hdr_flip(pair);
  }
  for (const auto& [name, image] : references) {
    if (image.left == test.image.left && image.top == test.image.top) continue;
    comparison.warnings.push_back(
        fmt::format("{} starts at {},{} of its frame and {} at {},{}; their corners were aligned", test.name,
                    test.image.left, test.image.top, name, image.left, image.top));
  }

  const Ruling ruling = [&]() -> Ruling {
    if (metrics.non_finite > 0) return rule_on_non_finite(metrics, test, references);
    if (metrics.max_abs == 0) return {Verdict::identical, "every value of R, G and B is the same"};
    if (!options.tolerances.empty()) return rule_by_tolerances(metrics, options.tolerances);
    return rule_by_statistics(pair, test, references, options.reference_converged, comparison);
  }();
  comparison.verdict = ruling.verdict;
  comparison.message = ruling.message;
  return comparison;
}

std::vector<std::pair<std::string, std::string>> tabulate(const Comparison& comparison) {
  const Metrics& metrics = comparison.metrics;
  std::vector<std::pair<std::string, std::string>> rows = {{"RMSE", fmt::format("{:.5g}", metrics.rmse)},
                                                           {"relMSE", fmt::format("{:.5g}", metrics.relmse)},
                                                           {"MAE", fmt::format("{:.5g}", metrics.mae)},
                                                           {"PSNR", fmt::format("{:.2f} dB", metrics.psnr)},
                                                           {"Mean ratio", fmt::format("{:.6f}", metrics.mean_ratio)}};
  if (metrics.flip) rows.emplace_back("HDR-FLIP", fmt::format("{:.5f}", *metrics.flip));
  if (metrics.max_abs > 0) {
    rows.emplace_back("Worst pixel", fmt::format("{:.5g}, in {}", metrics.max_abs, describe(metrics.worst)));
  }
  if (const std::optional<Evidence>& evidence = comparison.evidence) {
    rows.emplace_back("p-value", fmt::format("{:.2g}", evidence->p_value));
    rows.emplace_back("Detectable bias",
                      fmt::format("{} of the image, {} of a 16x16 tile", percent(evidence->detectable_bias),
                                  percent(evidence->detectable_tile_bias)));
  }
  return rows;
}

}  // namespace warpath
