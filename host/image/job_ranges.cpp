#include "host/image/job_ranges.h"

#include <algorithm>

#include <fmt/format.h>

namespace warpath {

std::vector<JobRange> unite(std::span<const JobRange> a, std::span<const JobRange> b) {
  std::vector<JobRange> all(a.begin(), a.end());
  all.insert(all.end(), b.begin(), b.end());
  std::ranges::sort(all, {}, &JobRange::begin);
  std::vector<JobRange> united;
  for (const JobRange& range : all) {
    if (range.begin >= range.end) continue;
    if (united.empty() || united.back().end < range.begin) united.push_back(range);
    united.back().end = std::max(united.back().end, range.end);
  }
  return united;
}

std::vector<JobRange> subtract(std::span<const JobRange> from, std::span<const JobRange> taken) {
  const std::vector<JobRange> holes = unite(taken, {});
  std::vector<JobRange> left;
  for (JobRange range : unite(from, {})) {
    auto hole = std::ranges::upper_bound(holes, range.begin, {}, &JobRange::end);
    for (; hole != holes.end() && hole->begin < range.end; ++hole) {
      if (range.begin < hole->begin) left.push_back({range.begin, hole->begin});
      range.begin = hole->end;
    }
    if (range.begin < range.end) left.push_back(range);
  }
  return left;
}

std::vector<JobRange> intersect(std::span<const JobRange> a, std::span<const JobRange> b) {
  return subtract(a, subtract(a, b));
}

std::vector<JobRange> jobs_of_pixels(std::span<const JobRange> ranges, std::uint64_t pixels, std::uint64_t first,
                                     std::uint64_t count) {
  const auto before = [&](std::uint64_t job) {
    return job / pixels * count + std::clamp(job % pixels, first, first + count) - first;
  };
  std::vector<JobRange> jobs;
  for (const JobRange& range : ranges) jobs.push_back({before(range.begin), before(range.end)});
  return unite(jobs, {});
}

std::uint64_t count_jobs(std::span<const JobRange> ranges) {
  std::uint64_t count = 0;
  for (const JobRange& range : ranges) count += range.end - range.begin;
  return count;
}

std::array<std::uint64_t, 2> count_halves(std::span<const JobRange> ranges, std::uint64_t pixels, std::uint64_t rank) {
  const auto samples_before = [&](std::uint64_t job) { return job / pixels + (rank < job % pixels ? 1 : 0); };
  std::array<std::uint64_t, 2> counts{};
  for (const JobRange& range : ranges) {
    const std::uint64_t first = samples_before(range.begin);
    const std::uint64_t end = samples_before(range.end);
    const std::uint64_t odd = end / 2 - first / 2;
    counts[0] += end - first - odd;
    counts[1] += odd;
  }
  return counts;
}

std::string describe_samples(std::span<const JobRange> ranges, std::uint64_t pixels) {
  std::string text;
  for (const JobRange& range : ranges) {
    const std::uint64_t first = range.begin / pixels;
    const std::uint64_t last = (range.end - 1) / pixels;
    text += fmt::format("{}{}", text.empty() ? "" : ", ", first);
    if (last != first) text += fmt::format("-{}", last);
    if (range.begin % pixels != 0 || range.end % pixels != 0) text += " (in part)";
  }
  return text.empty() ? "none" : text;
}

}  // namespace warpath
