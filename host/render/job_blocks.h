// The order in which a render's jobs are traced.
//
// Images and files number jobs by sample and then by pixel (see JobRange). Launches take them in blocks, which give
// each pixel a group of samples at a time (see JobBlock). The order changes no bit, and no file records it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <warpath/image.h>

#include "megakernel/path/job.h"

namespace warpath {

// One warp's batch is then one pixel.
inline constexpr std::uint32_t largest_group = 32;

// The largest block that begins `jobs`, on a film of `pixels`. It has at most `max_samples`, in groups of at most
// `max_group`; both count as at least 1.
JobBlock first_block(JobRange jobs, std::uint64_t pixels, std::uint64_t max_samples, std::uint64_t max_group);

// Converts ranges in the block's order to the film's.
std::vector<JobRange> film_jobs_of(const JobBlock& block, std::span<const JobRange> ranges, std::uint64_t pixels);

// The least number of the block's jobs, from `jobs` up, that are also its first jobs in the film's order.
std::uint64_t round_up_to_group(const JobBlock& block, std::uint64_t jobs);

}  // namespace warpath
