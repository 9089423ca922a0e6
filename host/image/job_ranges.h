// Sets of jobs. Every result is in normal form: its ranges are sorted, not empty, disjoint and not adjacent.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <warpath/image.h>

namespace warpath {

// The arguments of these three may be in any order, and may overlap.
std::vector<JobRange> unite(std::span<const JobRange> a, std::span<const JobRange> b);
std::vector<JobRange> subtract(std::span<const JobRange> from, std::span<const JobRange> taken);
std::vector<JobRange> intersect(std::span<const JobRange> a, std::span<const JobRange> b);

// The jobs of `count` consecutive pixels from `first`, out of `pixels`, renumbered as if those were a whole image.
std::vector<JobRange> jobs_of_pixels(std::span<const JobRange> ranges, std::uint64_t pixels, std::uint64_t first,
                                     std::uint64_t count);

// The ranges must be disjoint.
std::uint64_t count_jobs(std::span<const JobRange> ranges);

// How many even and how many odd samples a pixel has. `rank` is its position in job order, out of `pixels`.
std::array<std::uint64_t, 2> count_halves(std::span<const JobRange> ranges, std::uint64_t pixels, std::uint64_t rank);

// Text for messages, such as "0-63, 128-130 (in part)": the first and the last sample that each range touches.
std::string describe_samples(std::span<const JobRange> ranges, std::uint64_t pixels);

}  // namespace warpath
