// Mapping a job's index in a launch to its view, pixel and sample.
#pragma once

#include "megakernel/path/job_order.h"

namespace warpath {

// Division of numbers below 2^31 by a multiplication (Granlund and Montgomery 1994).
struct Divisor {
  std::uint32_t value;
  std::uint32_t multiplier;
  std::uint32_t shift;

  static WARPATH_FUNCTION Divisor of(std::uint32_t value) {
    std::uint32_t shift = 31;
    while ((std::uint64_t{1} << (shift - 31)) < value) ++shift;
    return {value, static_cast<std::uint32_t>(((std::uint64_t{1} << shift) + value - 1) / value), shift};
  }

  WARPATH_FUNCTION std::uint32_t quotient(std::uint32_t number) const {
    return static_cast<std::uint32_t>(std::uint64_t{number} * multiplier >> shift);
  }
};

// One sample of one pixel of one view.
struct Job {
  std::uint32_t x, y;  // within the crop window
  std::uint32_t sample;
  std::uint32_t view;
};

// A rectangle of jobs: a range of samples for a range of pixels. Pixels are numbered by view, and within a view by
// rank_of_pixel(). The samples are taken in groups, and each pixel gets a whole group before the next pixel begins.
// Rays through one pixel visit the same nodes and materials, so larger groups trace faster.
struct JobBlock {
  std::uint64_t first_sample = 0;
  std::uint64_t samples = 0;  // a multiple of `group`
  std::uint32_t first_pixel = 0;
  std::uint32_t pixels = 0;
  std::uint32_t group = 1;  // a power of two

  WARPATH_FUNCTION std::uint64_t size() const { return samples * pixels; }
};

// The consecutive jobs of a block that one launch traces. A block counts its jobs in 64 bits, and a launch in 32.
struct JobSlice {
  static constexpr std::uint32_t max_jobs = 1U << 30;

  std::uint32_t count;
  std::uint32_t group_bits;
  std::uint32_t first_in_group, first_in_block;  // of the first job: its place in its group, and its pixel in the block
  std::uint32_t first_sample;                    // of the first job's group
  std::uint32_t first_pixel;                     // of the block
  std::uint32_t height;
  Divisor block_pixels, view_pixels, band_pixels;

  // `count` jobs from the block's job `first`, in views of that size.
  static WARPATH_FUNCTION JobSlice of(const JobBlock& block, std::uint64_t first, std::uint32_t count,
                                      std::uint32_t width, std::uint32_t height) {
    std::uint32_t group_bits = 0;
    while ((1U << group_bits) < block.group) ++group_bits;
    const std::uint64_t groups = first >> group_bits;
    return {count,
            group_bits,
            static_cast<std::uint32_t>(first % block.group),
            static_cast<std::uint32_t>(groups % block.pixels),
            static_cast<std::uint32_t>(block.first_sample + groups / block.pixels * block.group),
            block.first_pixel,
            height,
            Divisor::of(block.pixels),
            Divisor::of(width * height),
            Divisor::of(band_rows * width)};
  }

  // `jobs` of these, after the first `skipped`.
  WARPATH_FUNCTION JobSlice part(std::uint32_t skipped, std::uint32_t jobs) const {
    const std::uint32_t place = first_in_group + skipped;
    const std::uint32_t groups = first_in_block + (place >> group_bits);
    const std::uint32_t passes = block_pixels.quotient(groups);
    JobSlice rest = *this;
    rest.count = jobs;
    rest.first_in_group = place & ((1U << group_bits) - 1);
    rest.first_in_block = groups - passes * block_pixels.value;
    rest.first_sample += passes << group_bits;
    return rest;
  }

  WARPATH_FUNCTION Job operator[](std::uint32_t index) const {
    const JobSlice job = part(index, 1);
    const std::uint32_t pixel = first_pixel + job.first_in_block;
    const std::uint32_t view = view_pixels.quotient(pixel);

    // The inverse of rank_of_pixel().
    const std::uint32_t rank = pixel - view * view_pixels.value;
    const std::uint32_t band = band_pixels.quotient(rank);
    const std::uint32_t in_band = rank - band * band_pixels.value;
    const std::uint32_t rows = min(band_rows, height - band * band_rows);
    const std::uint32_t x = rows == 3 ? in_band / 3 : in_band >> (rows / 2);
    return {x, band * band_rows + in_band - x * rows, job.first_sample + job.first_in_group, view};
  }
};

}  // namespace warpath
