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
#include "host/compare/shared_samples.h"
#include "host/compare/significance.h"

namespace warpath {
namespace {

struct Decision {
  Verdict verdict;
  std::string message;
};

std::string describe(const Place& place) {
  return fmt::format("{} at {},{}", colour_names.at(place.channel), place.x, place.y);
}

std::string percent(double share) { return std::isfinite(share) ? fmt::format("{:.3g}%", 100 * share) : "no size"; }

std::map<std::string, double> metrics_by_name(const Metrics& metrics) {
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
    if (!metrics_by_name({}).contains(metric)) {
      throw Error(fmt::format(
          "`CompareOptions::tolerances`: there is no metric {}; use rmse, relmse, mae, psnr, flip, max_abs or "
          "mean_ratio",
          metric));
    }
    if (!std::isfinite(limit) || (limit < 0 && metric != "psnr")) {
      throw Error(fmt::format(
          "`CompareOptions::tolerances`: {}={} is not a valid limit; give a finite number from 0 up", metric, limit));
    }
    if (metric == "flip" && !options.flip)
      throw Error("`CompareOptions::tolerances`: flip is not measured under `CompareOptions::flip = false`; drop one");
  }
}

Decision decide_by_tolerances(const Metrics& metrics, const std::map<std::string, double>& tolerances) {
  std::array<std::vector<std::string>, 2> by_success;
  for (const auto& [metric, limit] : tolerances) {
    const double value = metrics_by_name(metrics).at(metric);
    const bool within =
        metric == "psnr" ? value >= limit : std::abs(metric == "mean_ratio" ? value - 1 : value) <= limit;
    by_success[within].push_back(
        fmt::format("{} is {:.6g}, {} the tolerance of {}", metric, value, within ? "within" : "outside", limit));
  }
  const bool passed = by_success[0].empty();
  return {passed ? Verdict::noise : Verdict::different, fmt::format("{}", fmt::join(by_success[passed], "; "))};
}

Decision decide_on_non_finite(const Metrics& metrics, const NamedImage& test, std::span<const NamedImage> references) {
  const Place& place = metrics.first_non_finite;
  const auto value_in = [&](const NamedImage& file) {
    return colour_of(file.image)[place.channel][std::size_t{place.y} * file.image.width + place.x];
  };
  const NamedImage* source = &test;
  for (const NamedImage& file : references) {
    if (!std::isnan(value_in(*source)) && !std::isfinite(value_in(file))) source = &file;
  }
  return {Verdict::different,
          fmt::format("{} has {} in {} (values that are not finite: {})", source->name,
                      std::isnan(value_in(*source)) ? "a NaN" : "an infinity", describe(place), metrics.non_finite)};
}

std::string describe(const BiasTest& result, const ImagePair& pair) {
  const Evidence& evidence = result.evidence;
  if (evidence.p_value >= false_alarm_rate) {
    return fmt::format("noise explains the difference; a bias of {} would have been seen",
                       percent(evidence.detectable_bias));
  }
  if (result.by_single_pixels) return "the means agree, but single pixels differ by more than their noise";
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

Decision decide_by_statistics(const ImagePair& pair, const NamedImage& test, std::span<const NamedImage> references,
                              bool reference_converged, Comparison& comparison) {
  const std::optional<SharedSamples> dependence = find_shared_samples(test, references);
  if (dependence && dependence->same_samples) return {Verdict::unknown, dependence->message};
  const auto noise = find_noise(pair, test, references, reference_converged, comparison.warnings);
  if (const auto* reason = std::get_if<std::string>(&noise)) return {Verdict::unknown, *reason};
  const BiasTest result = test_for_bias(pair, std::get<Noise>(noise));
  const bool different = result.evidence.p_value < false_alarm_rate;
  // With common random numbers the variance is overestimated, which can hide a difference but cannot create one.
  if (dependence && !different) return {Verdict::unknown, dependence->message};
  comparison.evidence = result.evidence;
  return {different ? Verdict::different : Verdict::noise, describe(result, pair)};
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

  const Decision decision = [&]() -> Decision {
    if (metrics.non_finite > 0) return decide_on_non_finite(metrics, test, references);
    if (metrics.max_abs == 0) return {Verdict::identical, "every value of R, G and B is the same"};
    if (!options.tolerances.empty()) return decide_by_tolerances(metrics, options.tolerances);
    return decide_by_statistics(pair, test, references, options.reference_converged, comparison);
  }();
  comparison.verdict = decision.verdict;
  comparison.message = decision.message;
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
