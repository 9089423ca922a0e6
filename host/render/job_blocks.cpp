#include "host/render/job_blocks.h"

#include <algorithm>
#include <bit>

#include "host/image/job_ranges.h"

namespace warpath {

JobBlock first_block(JobRange jobs, std::uint64_t pixels, std::uint64_t max_samples, std::uint64_t max_group) {
  const std::uint64_t first_pixel = jobs.begin % pixels;
  const std::uint64_t count = jobs.end - jobs.begin;
  if (first_pixel > 0 || count < pixels) {
    return {jobs.begin / pixels, 1, static_cast<std::uint32_t>(first_pixel),
            static_cast<std::uint32_t>(std::min(count, pixels - first_pixel))};
  }
  const std::uint64_t samples = std::clamp<std::uint64_t>(max_samples, 1, count / pixels);
  const std::uint64_t group = std::bit_floor(std::clamp<std::uint64_t>(std::min(max_group, samples), 1, largest_group));
  return {jobs.begin / pixels, samples / group * group, 0, static_cast<std::uint32_t>(pixels),
          static_cast<std::uint32_t>(group)};
}

std::vector<JobRange> film_jobs_of(const JobBlock& block, std::span<const JobRange> ranges, std::uint64_t pixels) {
  const std::uint64_t group_jobs = std::uint64_t{block.group} * block.pixels;
  const auto row_start = [&](std::uint64_t sample) {
    return (block.first_sample + sample) * pixels + block.first_pixel;
  };
  std::vector<JobRange> jobs;

  // The jobs from `begin` to `end` of one group.
  const auto add_part = [&](std::uint64_t group, std::uint64_t begin, std::uint64_t end) {
    for (std::uint64_t place = 0; place < block.group; ++place) {
      const auto pixels_before = [&](std::uint64_t job) { return (job + block.group - 1 - place) / block.group; };
      const std::uint64_t start = row_start(group * block.group + place);
      jobs.push_back({start + pixels_before(begin), start + pixels_before(end)});
    }
  };
  for (const JobRange& range : ranges) {
    const std::uint64_t first = range.begin / group_jobs;
    const std::uint64_t last = range.end / group_jobs;
    add_part(first, range.begin % group_jobs, first == last ? range.end % group_jobs : group_jobs);
    if (first == last) continue;
    // Only a block of the whole film has several groups, so those between are consecutive.
    jobs.push_back({row_start((first + 1) * block.group), row_start(last * block.group)});
    add_part(last, 0, range.end % group_jobs);
  }
  return unite(jobs, {});
}

std::uint64_t round_up_to_group(const JobBlock& block, std::uint64_t jobs) {
  const std::uint64_t group_jobs = block.group == 1 ? 1 : std::uint64_t{block.group} * block.pixels;
  return (jobs + group_jobs - 1) / group_jobs * group_jobs;
}

}  // namespace warpath
