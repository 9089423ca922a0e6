// Parallel loops over the vertices or triangles of one primitive, since a whole scan may be a single primitive.
#pragma once

#include <cstddef>
#include <vector>

#include <tbb/parallel_for.h>

#include "bvh/build/large_array.h"

namespace warpath::import {

// `count` zeroed items, whose memory pages are touched in parallel.
template <typename Item>
std::vector<Item> make_array(std::size_t count) {
  std::vector<Item> items;
  bvh::resize_large(items, count);
  return items;
}

// Calls body(first, end) for ranges that together cover 0 to `count`.
template <typename Body>
void for_each_block(std::size_t count, const Body& body) {
  constexpr std::size_t grain = 4096;
  if (count <= grain) return body(std::size_t{0}, count);
  // An error in another task must not cancel this loop, or its caller would go on with half its results.
  tbb::task_group_context uncancelled(tbb::task_group_context::isolated);
  tbb::parallel_for(
      tbb::blocked_range<std::size_t>(0, count, grain), [&](const auto& block) { body(block.begin(), block.end()); },
      uncancelled);
}

// Calls body(item) for each.
template <typename Items, typename Body>
void for_each_item(Items& items, const Body& body) {
  for_each_block(items.size(), [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) body(items[i]);
  });
}

}  // namespace warpath::import
