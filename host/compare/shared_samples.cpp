#include "host/compare/shared_samples.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/image/job_ranges.h"
#include "host/image/planes.h"

namespace warpath {
namespace {

// Whether `other` repeats the noise of warpath's render `own`, as a converted copy of it does. An independent image
// comes within a tenth of a standard deviation in about 6% of the noisy values.
bool repeats_noise(const Image& own, const Image& other) {
  if (!own.provenance || !own.find(variance_names[0])) return false;
  std::size_t noisy = 0;
  std::size_t repeated = 0;
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const Plane values = colour_of(own)[channel];
    const Plane others = colour_of(other)[channel];
    const Plane variance = plane_of(own, variance_names[channel]);
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (!(variance[at] > 1e-4F * values[at] * values[at])) continue;  // rounding to half is below a tenth of this
      const float difference = values[at] - others[at];
      ++noisy;
      repeated += difference * difference < 0.01F * variance[at] ? 1 : 0;
    }
  }
  return noisy >= 64 && 5 * repeated > 4 * noisy;
}

std::optional<SharedSamples> check_independence_by_pixels(const NamedImage& a, const NamedImage& b) {
  const auto same = [](Plane first, Plane second) { return std::ranges::equal(first, second); };
  const bool identical = std::ranges::equal(colour_of(a.image), colour_of(b.image), same);
  if (!identical && !repeats_noise(a.image, b.image) && !repeats_noise(b.image, a.image)) return std::nullopt;
  return SharedSamples{
      fmt::format("{} and {} have the same noise, so they share samples; give renders of different seeds", a.name,
                  b.name),
      identical};
}

std::optional<SharedSamples> check_independence(const NamedImage& a, const NamedImage& b) {
  if (!a.image.provenance || !b.image.provenance) return check_independence_by_pixels(a, b);
  const Provenance& first = *a.image.provenance;
  const Provenance& second = *b.image.provenance;
  const std::vector<JobRange> shared = intersect(first.jobs, second.jobs);
  if (first.seed != second.seed || shared.empty()) return std::nullopt;
  return SharedSamples{
      fmt::format("{} and {} share samples {} of seed {}, so their noise is not independent; render one "
                  "with another `Settings::seed`",
                  a.name, b.name, describe_samples(shared, count_pixels(a.image)), first.seed),
      first.scene_hash == second.scene_hash && first.settings == second.settings};
}

}  // namespace

std::optional<SharedSamples> find_shared_samples(const NamedImage& test, std::span<const NamedImage> references) {
  std::optional<SharedSamples> found;
  for (std::size_t at = 0; at < references.size(); ++at) {
    for (const NamedImage& other : references.first(at)) {
      if (const auto dependence = check_independence(other, references[at]))
        return SharedSamples{dependence->message, true};
    }
    if (found && found->same_samples) continue;
    if (const auto dependence = check_independence(test, references[at])) found = dependence;
  }
  return found;
}

}  // namespace warpath
