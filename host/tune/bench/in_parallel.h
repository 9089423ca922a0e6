// A parallel loop over ranges of indices, on the threads of the current arena.
#pragma once

#include <cstdint>
#include <functional>

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

namespace warpath {

inline void in_parallel(std::uint32_t count, const std::function<void(std::uint32_t first, std::uint32_t end)>& work) {
  using Range = tbb::blocked_range<std::uint32_t>;
  tbb::parallel_for(Range(0, count), [&](const Range& range) { work(range.begin(), range.end()); });
}

}  // namespace warpath
