// The reduction of a film's noise on the GPU.
#pragma once

#include "megakernel/path/film.h"

namespace warpath {

struct NoiseLaunch {
  Film film;
  std::uint32_t samples_per_half;
  std::uint64_t* total;  // every pixel's pixel_noise() is added to it
};

// For cudaLaunchKernel() with a grid of any size, and one argument of type NoiseLaunch.
const void* noise_kernel_address();

}  // namespace warpath
