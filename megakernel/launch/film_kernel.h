// Summing a film up on the GPU.
#pragma once

#include "megakernel/path/film_summary.h"

namespace warpath {

struct FilmLaunch {
  FilmSummary summary;
  std::uint64_t* total;  // every pixel's share is added to it
};

// For cudaLaunchKernel() with a grid of any size, and one argument of type FilmLaunch.
const void* film_kernel_address();

}  // namespace warpath
