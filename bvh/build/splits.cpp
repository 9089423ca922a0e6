#include "bvh/build/splits.h"

#include <array>

namespace warpath::bvh {
namespace {

// Most nodes are small, and clearing and sweeping the bins is most of their cost.
constexpr std::size_t small_node = 16;
constexpr int few_bins = 8;
constexpr int many_bins = 32;

// Large nodes are few, and every ray visits some. Finer bins paid there for object splits, but not for spatial ones.
constexpr std::size_t large_node = 1000;
constexpr int max_bins = 128;

struct Bin {
  Box box;
  std::uint32_t entries = 0;  // fragments that begin here
  std::uint32_t exits = 0;    // and that end here
};

template <int bins>
struct Bins {
  std::array<std::array<Bin, bins>, 3> axes;

  void merge(const Bins& other) {
    for (int axis = 0; axis < 3; ++axis) {
      for (int i = 0; i < bins; ++i) {
        axes[axis][i].box.grow(other.axes[axis][i].box);
        axes[axis][i].entries += other.axes[axis][i].entries;
        axes[axis][i].exits += other.axes[axis][i].exits;
      }
    }
  }

  // Fills `best` with the cheapest split into at most `limit` fragments, and returns its first bin on the right.
  int sweep(std::size_t limit, Split& best) const {
    int best_bin = 0;
    std::array<Side, bins> rights;
    for (int axis = 0; axis < 3; ++axis) {
      Side right;
      for (int i = bins - 1; i > 0; --i) {
        right.merge({axes[axis][i].box, axes[axis][i].exits});
        rights[i] = right;
      }
      Side left;
      for (int i = 1; i < bins; ++i) {
        left.merge({axes[axis][i - 1].box, axes[axis][i - 1].entries});
        if (left.count == 0 || rights[i].count == 0 || std::size_t{left.count} + rights[i].count > limit) continue;
        const float cost = left.cost() + rights[i].cost();
        if (cost < best.cost) {
          best = {cost, axis, left, rights[i]};
          best_bin = i;
        }
      }
    }
    return best_bin;
  }
};

template <int bins>
ObjectSplit object_split(std::span<const Fragment> fragments, const Box& centers) {
  ObjectSplit split;
  split.grid = BinGrid::over(centers, bins);
  const auto add = [grid = split.grid](Bins<bins>& sum, const Fragment& fragment) {
    const Box box = fragment.box;
    const Vec3 center = box.center();
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      Bin& bin = sum.axes[axis][grid.bin(center[axis], axis)];
      bin.box.grow(box);
      ++bin.entries;
      ++bin.exits;
    }
  };
  split.first_right_bin = accumulate<Bins<bins>>(fragments, add).sweep(fragments.size(), split);
  return split;
}

// The planes between the bins of one axis. The grid only guesses a bin: comparing with the planes decides, so that
// binning agrees with `apply`.
template <int bins>
struct BinPlanes {
  std::array<float, bins - 1> positions;

  BinPlanes(const Box& box, int axis) {
    for (int i = 1; i < bins; ++i) {
      positions[i - 1] = mix(box.lower[axis], box.upper[axis], static_cast<float>(i) / bins);
    }
  }

  int last_bin(float upper, int guess) const {
    while (guess > 0 && positions[guess - 1] >= upper) --guess;
    while (guess < bins - 1 && positions[guess] < upper) ++guess;
    return guess;
  }

  int first_bin(float lower, int last) const {
    while (last > 0 && positions[last - 1] > lower) --last;
    return last;
  }
};

template <int bins>
struct ChoppedBins : Bins<bins> {
  std::array<Box, bins> pieces;  // scratch
};

template <int bins>
SpatialSplit spatial_split(std::span<const Fragment> fragments, const Box& box, std::size_t budget,
                           const Clipper& clip) {
  const BinGrid grid = BinGrid::over(box, bins);
  const std::array<BinPlanes<bins>, 3> bin_planes{{{box, 0}, {box, 1}, {box, 2}}};
  const auto add = [&](ChoppedBins<bins>& sum, const Fragment& fragment) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const float upper = fragment.box.upper[axis];
      const int last = bin_planes[axis].last_bin(upper, grid.bin(upper, axis));
      const int first = bin_planes[axis].first_bin(fragment.box.lower[axis], last);
      auto& row = sum.axes[axis];
      ++row[first].entries;
      ++row[last].exits;
      if (first == last) {
        row[first].box.grow(fragment.box);
        continue;
      }
      const auto planes = std::span(bin_planes[axis].positions).subspan(first, last - first);
      clip(fragment, axis, planes, std::span(sum.pieces).first(planes.size() + 1));
      for (int i = first; i <= last; ++i) row[i].box.grow(sum.pieces[i - first]);
    }
  };
  SpatialSplit split;
  const int first_right_bin = accumulate<ChoppedBins<bins>>(fragments, add).sweep(fragments.size() + budget, split);
  if (split.found()) split.position = bin_planes[split.axis].positions[first_right_bin - 1];
  return split;
}

}  // namespace

BinGrid BinGrid::over(const Box& box, int bins) {
  const auto scale = [&](float extent) { return extent > 0x1p-100F ? static_cast<float>(bins) / extent : 0; };
  const Vec3 extent = box.extent();
  return {box.lower, {scale(extent.x), scale(extent.y), scale(extent.z)}, bins};
}

ObjectSplit find_object_split(std::span<const Fragment> fragments, const Box& centers, bool fine) {
  if (fine && fragments.size() > large_node) return object_split<max_bins>(fragments, centers);
  return fragments.size() <= small_node ? object_split<few_bins>(fragments, centers)
                                        : object_split<many_bins>(fragments, centers);
}

SpatialSplit find_spatial_split(std::span<const Fragment> fragments, const Box& box, std::size_t budget,
                                const Clipper& clip) {
  return fragments.size() <= small_node ? spatial_split<few_bins>(fragments, box, budget, clip)
                                        : spatial_split<many_bins>(fragments, box, budget, clip);
}

Halves apply(const SpatialSplit& split, std::span<const Fragment> fragments, std::size_t budget, const Clipper& clip) {
  const auto reaches_right = [&](const Fragment& f) { return f.box.upper[split.axis] > split.position; };
  const auto reaches_left = [&](const Fragment& f) { return f.box.lower[split.axis] < split.position; };
  const auto crossing = select(fragments, 0, [&](const Fragment& f) { return reaches_left(f) && reaches_right(f); });
  Halves halves{
      select(fragments, crossing.size(), [&](const Fragment& f) { return !reaches_right(f); }),
      select(fragments, crossing.size(), [&](const Fragment& f) { return reaches_right(f) && !reaches_left(f); })};

  Side left = split.left;
  Side right = split.right;
  for (const Fragment& fragment : crossing) {
    const Side whole_left{merged(left.box, fragment.box), left.count};
    const Side whole_right{merged(right.box, fragment.box), right.count};
    const float cost_left = whole_left.cost() + Side{right.box, right.count - 1}.cost();
    const float cost_right = whole_right.cost() + Side{left.box, left.count - 1}.cost();
    if (budget > 0 && left.cost() + right.cost() < min(cost_left, cost_right)) {
      std::array<Box, 2> pieces;
      clip(fragment, split.axis, {&split.position, 1}, pieces);
      halves.left.push_back({pieces[0], fragment.primitive});
      halves.right.push_back({pieces[1], fragment.primitive});
      --budget;
    } else if (cost_left <= cost_right) {
      halves.left.push_back(fragment);
      left = whole_left;
      --right.count;
    } else {
      halves.right.push_back(fragment);
      right = whole_right;
      --left.count;
    }
  }
  return halves;
}

}  // namespace warpath::bvh
