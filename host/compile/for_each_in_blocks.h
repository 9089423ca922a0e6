// A parallel loop over items that are each too little work for a task, such as triangles.
#pragma once

#include <tbb/parallel_for.h>

namespace warpath {

template <typename Body>
void for_each_in_blocks(std::size_t count, const Body& body) {
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count, 2048), [&](const auto& range) {
    for (std::size_t i = range.begin(); i != range.end(); ++i) body(i);
  });
}

}  // namespace warpath
