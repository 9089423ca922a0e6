// The primitive references that the top-down builder partitions, and deterministic parallel passes over them.
#pragma once

#include <functional>
#include <numeric>
#include <span>

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include "bvh/build/binary_tree.h"

namespace warpath::bvh {

// A primitive, or the part of it that lies in a box: Stich, Friedrich and Dietrich's "reference".
struct Fragment {
  Box box;
  std::uint32_t primitive;
};

// Cuts a fragment at ascending `planes` across `axis`, all strictly inside its box, and bounds the pieces, of which
// there is one more than of planes. Each piece lies within the fragment's box and is not empty.
using Clipper = std::function<void(const Fragment&, int axis, std::span<const float> planes, std::span<Box> pieces)>;

inline constexpr std::size_t fragments_per_task = 4096;

// Calls `add` on every fragment with one of several empty sums, and joins those by Sum::merge, which must be exact.
template <typename Sum, typename Add>
Sum accumulate(std::span<const Fragment> fragments, const Add& add) {
  const auto add_range = [&](const tbb::blocked_range<std::size_t>& range, Sum sum) {
    for (std::size_t i = range.begin(); i < range.end(); ++i) add(sum, fragments[i]);
    return sum;
  };
  if (fragments.size() <= fragments_per_task) {
    Sum sum;
    for (const Fragment& fragment : fragments) add(sum, fragment);
    return sum;
  }
  return tbb::parallel_reduce(tbb::blocked_range<std::size_t>(0, fragments.size(), fragments_per_task), Sum{},
                              add_range, [](Sum a, const Sum& b) {
                                a.merge(b);
                                return a;
                              });
}

// The fragments that `keep` accepts, in their order, with capacity for `spare` more.
template <typename Predicate>
std::vector<Fragment> select(std::span<const Fragment> fragments, std::size_t spare, const Predicate& keep) {
  const std::size_t chunks = (fragments.size() + fragments_per_task - 1) / fragments_per_task;
  const auto for_each_chunk = [&](const auto& visit) {
    const auto visit_chunk = [&](std::size_t i) {
      const auto rest = fragments.subspan(i * fragments_per_task);
      visit(i, rest.first(std::min(rest.size(), fragments_per_task)));
    };
    chunks == 1 ? visit_chunk(0) : tbb::parallel_for(std::size_t{0}, chunks, visit_chunk);
  };
  std::vector<std::size_t> starts(chunks + 1);
  for_each_chunk([&](std::size_t i, auto chunk) { starts[i + 1] = std::ranges::count_if(chunk, keep); });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  std::vector<Fragment> kept;
  kept.reserve(starts.back() + spare);
  kept.resize(starts.back());
  for_each_chunk([&](std::size_t i, auto chunk) { std::ranges::copy_if(chunk, kept.data() + starts[i], keep); });
  return kept;
}

}  // namespace warpath::bvh
