#include "host/render/guiding/judgement.h"

#include <algorithm>
#include <array>
#include <functional>

namespace warpath {
namespace {

// With fewer first bounces that hit a surface, the scene is so open that BSDF samples find its light.
constexpr double min_enclosed_share = 0.5;

// With more vertices that find a light at once, there is too little to learn to pay for the guided kernel.
constexpr double max_lit_share = 0.4;
constexpr double rarely_lit_share = 0.0625;

constexpr double harmful_ratio = 1.25;

// Of the mean radiance. The cap keeps one firefly from deciding.
constexpr double brightest = 256;

}  // namespace

Probe probe_of(std::span<const PilotPath> paths) {
  const auto sum = [&](const auto& value) {
    double total = 0;
    for (const PilotPath& path : paths) total += std::invoke(value, path);
    return total;
  };
  const double radiance = sum(&PilotPath::radiance);
  const double vertices = sum(&PilotPath::vertices);
  const double lit = sum(&PilotPath::lit);
  const double hits = sum([](const PilotPath& path) { return path.vertices > 0 ? 1 : 0; });
  const double enclosed = sum([](const PilotPath& path) { return path.is_enclosed; });
  return {.may_gain = radiance > 0 && lit < max_lit_share * vertices && enclosed >= min_enclosed_share * hits,
          .is_rarely_lit = lit < rarely_lit_share * vertices,
          .vertices_a_path = vertices / static_cast<double>(paths.size()),
          .scale = radiance > 0 ? static_cast<float>(std::min(hits / radiance, 1e30)) : 1};
}

// The variance is weighed as by relMSE, tile by tile, but with an offset that follows the picture's brightness.
bool guide_does_harm(std::span<const PilotPath> unguided, std::span<const PilotPath> guided, double scale) {
  constexpr std::size_t tiles = std::size_t{PilotPath::tiles_a_side} * PilotPath::tiles_a_side;
  const auto radiance = [&](const PilotPath& path) { return std::min(path.radiance * scale, brightest); };
  std::array<double, tiles> means{};
  for (const std::span<const PilotPath> run : {unguided, guided}) {
    for (const PilotPath& path : run) means[path.tile] += radiance(path) * tiles / static_cast<double>(2 * run.size());
  }
  const auto cost = [&](std::span<const PilotPath> run) {
    double variance = 0;
    double rays = 0;
    for (std::size_t at = 0; at < run.size(); at += 2) {
      const double difference = radiance(run[at]) - radiance(run[at + 1]);
      variance += difference * difference / (means[run[at].tile] * means[run[at].tile] + 0.1);
      rays += run[at].rays + run[at + 1].rays;
    }
    return variance * rays / static_cast<double>(run.size() * run.size());
  };
  return cost(guided) > harmful_ratio * cost(unguided);
}

}  // namespace warpath
