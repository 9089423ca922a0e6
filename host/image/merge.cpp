#include <algorithm>
#include <limits>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <warpath/error.h>
#include <warpath/merge.h>

#include "host/image/exr/format.h"
#include "host/image/gbuffer_channels.h"
#include "host/image/job_ranges.h"
#include "host/image/planes.h"

namespace warpath {
namespace {

// These change the noise, and not the picture that the samples converge to. Each is with what its absence means.
const std::map<std::string, std::string>& sampling_settings() {
  static const std::map<std::string, std::string> settings{
      {"guiding", "off"}, {"roulette", "throughput"}, {"sampler", "sobol"}, {"strategy", "mis"}};
  return settings;
}

const Provenance& require_provenance(const Image& image, const std::string& name) {
  if (image.format_version > exr_format_version) {
    throw Error(
        fmt::format("{}: it is in version {} of warpath's EXR format, and this build knows version {}; use a "
                    "newer warpath",
                    name, image.format_version, exr_format_version));
  }
  if (image.provenance) return *image.provenance;
  throw Error(fmt::format("{}: warpath did not render it, so it cannot be resumed or merged; name another file", name));
}

std::string describe_size(const Image& image) {
  std::string size = fmt::format("{}x{}", image.width, image.height);
  const bool whole = image.frame_width == 0 || (image.frame_width == image.width && image.frame_height == image.height);
  if (whole && image.left == 0 && image.top == 0) return size;
  return fmt::format("{} at {},{} of {}x{}", size, image.left, image.top, image.frame_width, image.frame_height);
}

std::string setting(const Provenance& provenance, const std::string& name, const std::string& if_absent = "unset") {
  const auto found = provenance.settings.find(name);
  return found == provenance.settings.end() ? if_absent : found->second;
}

// Keeps each distinct value once, in sorted order, so that the order of the parts does not show.
void join_distinct(std::string& joined, const std::string& added) {
  constexpr std::string_view separator = " + ";
  const std::string both = fmt::format("{}{}{}{}", joined, separator, added, separator);
  std::vector<std::string> values;
  for (std::size_t at = 0, end = 0; (end = both.find(separator, at)) != std::string::npos;
       at = end + separator.size()) {
    values.push_back(both.substr(at, end - at));
  }
  std::ranges::sort(values);
  joined = fmt::format("{}", fmt::join(values.begin(), std::unique(values.begin(), values.end()), separator));
}

void add_provenance(Provenance& total, const Provenance& part) {
  for (const auto member : {&Provenance::build, &Provenance::device, &Provenance::arithmetic, &Provenance::launch}) {
    join_distinct(total.*member, part.*member);
  }
  for (const auto& [name, if_absent] : sampling_settings()) {
    std::string joined = setting(total, name, if_absent);
    join_distinct(joined, setting(part, name, if_absent));
    if (joined != if_absent) total.settings[name] = joined;
  }
  total.planned_samples = std::max(total.planned_samples, part.planned_samples);
  total.jobs = unite(total.jobs, part.jobs);
  total.render_seconds += part.render_seconds;
  total.is_unlit = total.is_unlit || part.is_unlit;
}

std::vector<JobRange> find_missing(const Image& image) {
  const Provenance& provenance = *image.provenance;
  const std::uint64_t pixels = count_pixels(image);
  const std::uint64_t samples =
      std::min(provenance.planned_samples, std::numeric_limits<std::uint64_t>::max() / pixels);
  const JobRange planned{0, std::max(samples * pixels, provenance.jobs.empty() ? 0 : provenance.jobs.back().end)};
  return subtract({&planned, 1}, provenance.jobs);
}

}  // namespace

std::vector<std::string> require_same_render(const Image& a, const Image& b, const std::string& a_name,
                                             const std::string& b_name) {
  const Provenance& first = require_provenance(a, a_name);
  const Provenance& second = require_provenance(b, b_name);
  std::vector<std::string> differences;
  const auto note = [&](const std::string& what, const auto& in_a, const auto& in_b) {
    if (in_a != in_b) differences.push_back(fmt::format("{} ({} against {})", what, in_a, in_b));
  };
  note("size", describe_size(a), describe_size(b));
  note("scene", first.scene_hash, second.scene_hash);
  note("seed", first.seed, second.seed);
  std::map<std::string, std::string> settings = first.settings;
  settings.insert(second.settings.begin(), second.settings.end());
  // A view that shows no back face is the same with culling and without.
  if (setting(first, "culling") == "unseen" || setting(second, "culling") == "unseen") settings.erase("culling");
  for (const auto& [name, if_absent] : sampling_settings()) settings.erase(name);
  for (const auto& [name, value] : settings) note(name, setting(first, name), setting(second, name));
  if (a.sums && b.sums) {
    note("layers", fmt::format("{}", fmt::join(a.sums->channels, ",")),
         fmt::format("{}", fmt::join(b.sums->channels, ",")));
  }
  if (!differences.empty()) {
    throw Error(
        fmt::format("{} and {} differ in {}; only parts of one render can be joined, so use the same scene and "
                    "options, or another file",
                    a_name, b_name, fmt::join(differences, ", ")));
  }

  note("build", first.build, second.build);
  for (const auto& [name, if_absent] : sampling_settings())
    note(name, setting(first, name, if_absent), setting(second, name, if_absent));
  note("arithmetic", first.arithmetic, second.arithmetic);
  for (std::string& difference : differences) {
    difference = fmt::format("{} and {} differ in {}, so the result may not have an unbroken render's bits", a_name,
                             b_name, difference);
  }
  return differences;
}

void require_sums(const Image& image, const std::string& name) {
  require_provenance(image, name);
  if (!image.sums && image.find("R") != nullptr && image.find(variance_names[0]) == nullptr) {
    throw Error(
        fmt::format("{}: it holds no variances or sums, as `OutputOptions::half` leaves them out, so it cannot be "
                    "resumed or merged; render it again without that",
                    name));
  }
  if (!image.sums) {
    throw Error(
        fmt::format("{}: it holds no exact sums, so it cannot be resumed or merged; render it with `Plan::shard`, "
                    "`Plan::resume`, `Plan::checkpoint_every` or `Plan::time_limit`",
                    name));
  }
  check_sums_shape(image);
}

void Merger::add(Image part, const std::string& name) {
  require_sums(part, name);
  std::erase_if(part.channels, std::not_fn(is_gbuffer_channel));
  Image& total = merged_.image;
  if (parts_.empty()) {
    parts_.push_back({name, *part.provenance});
    total = std::move(part);
    return;
  }
  const std::vector<std::string> warnings = require_same_render(total, part, parts_[0].name, name);
  for (const Part& earlier : parts_) {
    const std::vector<JobRange> shared = intersect(earlier.provenance.jobs, part.provenance->jobs);
    if (shared.empty()) continue;
    throw Error(fmt::format("{} and {} overlap in samples {}; give each sample once", earlier.name, name,
                            describe_samples(shared, count_pixels(part))));
  }
  merged_.warnings.insert(merged_.warnings.end(), warnings.begin(), warnings.end());
  std::ranges::transform(total.sums->words, part.sums->words, total.sums->words.begin(), std::plus());
  for (Channel& channel : part.channels) {
    if (total.find(channel.name) == nullptr) total.channels.push_back(std::move(channel));
  }
  parts_.push_back({name, *part.provenance});
}

Merged Merger::finish() && {
  if (parts_.empty()) throw Error("there is nothing to merge; give at least one part");
  // Until now the total has kept the first part's provenance, against which each other part was checked.
  for (const Part& part : std::span(parts_).subspan(1)) add_provenance(*merged_.image.provenance, part.provenance);
  std::vector<Channel> gbuffer = std::move(merged_.image.channels);
  develop(merged_.image);
  std::ranges::move(gbuffer, std::back_inserter(merged_.image.channels));
  merged_.missing = find_missing(merged_.image);
  if (!merged_.missing.empty()) {
    merged_.warnings.push_back(
        fmt::format("samples {} are missing; merge them in later, or render them with `Plan::resume`",
                    describe_samples(merged_.missing, count_pixels(merged_.image))));
  }
  return std::move(merged_);
}

}  // namespace warpath
