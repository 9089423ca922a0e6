#include "bvh/build/top_down.h"

#include "bvh/build/large_array.h"
#include "bvh/build/splits.h"

namespace warpath::bvh {
namespace {

// Spatial splits are tried where the sides of the object split overlap by this share of the root's area.
constexpr float min_overlap = 1e-5F;

constexpr std::size_t min_parallel_fragments = 256;

struct Summary {
  Box box;
  Box centers;

  void merge(const Summary& other) {
    box.grow(other.box);
    centers.grow(other.centers);
  }
};

Summary summarize(std::span<const Fragment> fragments) {
  return accumulate<Summary>(fragments, [](Summary& sum, const Fragment& fragment) {
    sum.box.grow(fragment.box);
    sum.centers.grow(fragment.box.center());
  });
}

// The fragments of one subtree. They lie in `storage`, or in that of an ancestor.
struct Group {
  std::span<Fragment> fragments;
  std::vector<Fragment> storage;

  explicit Group(std::span<Fragment> borrowed) : fragments(borrowed) {}
  explicit Group(std::vector<Fragment>&& owned) : fragments(owned), storage(std::move(owned)) {}
};

using Groups = std::pair<Group, Group>;

Groups adopt(Halves halves, Group& parent) {
  parent.storage = std::vector<Fragment>();
  return {Group(std::move(halves.left)), Group(std::move(halves.right))};
}

Groups cut_at(std::size_t left_count, const Group& group) {
  return {Group(group.fragments.first(left_count)), Group(group.fragments.subspan(left_count))};
}

Groups partition_by_object(const ObjectSplit& split, Group& group) {
  const auto goes_left = [&](const Fragment& fragment) { return split.goes_left(fragment); };
  if (group.fragments.size() > 16 * fragments_per_task) {
    return adopt({select(group.fragments, 0, goes_left), select(group.fragments, 0, std::not_fn(goes_left))}, group);
  }
  std::ranges::partition(group.fragments, goes_left);
  return cut_at(split.left.count, group);
}

Groups partition_at_median(const Box& centers, Group& group) {
  const Vec3 extent = centers.extent();
  const float longest = max_component(extent);
  const int axis = extent.x == longest ? 0 : extent.y == longest ? 1 : 2;
  const std::size_t half = group.fragments.size() / 2;
  if (longest > 0) {
    std::ranges::nth_element(group.fragments, group.fragments.begin() + static_cast<std::ptrdiff_t>(half), {},
                             [&](const Fragment& fragment) { return fragment.box.center()[axis]; });
  }
  return cut_at(half, group);
}

float overlap_area(const Split& split) {
  const Box overlap{max(split.left.box.lower, split.right.box.lower), min(split.left.box.upper, split.right.box.upper)};
  return overlap.empty() ? 0 : overlap.half_area();
}

// A subtree's weight when the split budget is divided. Large fragments are the ones worth cutting, and it takes a
// number of cuts that grows with their length. Lengths count in whole steps of the parent's, so that the sum is exact.
std::uint64_t split_weight(std::span<const Fragment> fragments, const Box& parent) {
  struct Total {
    std::uint64_t steps = 0;
    void merge(const Total& other) { steps += other.steps; }
  };
  const float area = parent.half_area();
  const auto add = [&](Total& total, const Fragment& fragment) {
    total.steps += 1 + static_cast<std::uint32_t>(0x1p24F * sqrtf(min(fragment.box.half_area() / area, 1.0F)));
  };
  return accumulate<Total>(fragments, add).steps;
}

class TopDown {
 public:
  TopDown(std::span<BinaryNode> nodes, const Clipper& clip, const Box& scene, const std::stop_token& stop)
      : nodes_(nodes), clip_(clip), stop_(stop), min_overlap_area_(min_overlap * scene.half_area()) {}

  // The subtree takes the 2 x (fragments + budget) - 1 nodes from `index` on, so no task waits for another's count.
  void build(std::uint32_t index, Group group, std::size_t budget, int levels) const {
    const std::size_t count = group.fragments.size();
    if (count == 1) {
      nodes_[index] = {group.fragments[0].box, group.fragments[0].primitive};
      return;
    }
    if (stop_.stop_requested()) return;
    const Summary summary = summarize(group.fragments);
    Groups sides = partition(group, summary, budget, levels);
    const std::size_t left_count = sides.first.fragments.size();
    budget -= left_count + sides.second.fragments.size() - count;
    const std::size_t left_budget = left_share(budget, sides, summary.box);

    const auto right_index = static_cast<std::uint32_t>(index + 2 * (left_count + left_budget));
    nodes_[index] = {summary.box, index + 1, right_index};
    run_both(
        count >= min_parallel_fragments, [&] { build(index + 1, std::move(sides.first), left_budget, levels - 1); },
        [&] { build(right_index, std::move(sides.second), budget - left_budget, levels - 1); });
  }

 private:
  // A split is accepted only if median splits could finish both sides within the remaining depth.
  static bool fits(std::size_t left, std::size_t right, int levels) {
    return left > 0 && right > 0 && std::max(left, right) <= std::uint64_t{1} << (levels - 1);
  }

  static std::size_t left_share(std::size_t budget, const Groups& sides, const Box& box) {
    if (budget == 0) return 0;
    const auto left = static_cast<double>(split_weight(sides.first.fragments, box));
    const auto right = static_cast<double>(split_weight(sides.second.fragments, box));
    return std::llround(static_cast<double>(budget) * (left / (left + right)));
  }

  Groups partition(Group& group, const Summary& summary, std::size_t budget, int levels) const {
    if (group.fragments.size() == 2 && budget == 0) return cut_at(1, group);
    const ObjectSplit object = find_object_split(group.fragments, summary.centers, budget > 0);
    // Where all centres coincide, a useful plane cuts nearly every fragment.
    const bool affordable = budget >= (object.found() ? 1 : group.fragments.size());
    if (affordable && (object.found() ? overlap_area(object) : summary.box.half_area()) > min_overlap_area_) {
      const float cost_to_beat = min(object.cost, summary.box.half_area() * static_cast<float>(group.fragments.size()));
      const SpatialSplit spatial = find_spatial_split(group.fragments, summary.box, budget, clip_);
      if (spatial.cost < cost_to_beat) {
        Halves halves = apply(spatial, group.fragments, budget, clip_);
        if (fits(halves.left.size(), halves.right.size(), levels)) return adopt(std::move(halves), group);
      }
    }
    if (fits(object.left.count, object.right.count, levels)) return partition_by_object(object, group);
    return partition_at_median(summary.centers, group);
  }

  std::span<BinaryNode> nodes_;
  const Clipper& clip_;
  const std::stop_token& stop_;
  float min_overlap_area_;
};

}  // namespace

BinaryTree build_top_down(std::vector<Fragment> fragments, int max_depth, const SpatialSplits& spatial,
                          const std::stop_token& stop) {
  BinaryTree tree;
  if (fragments.empty()) return tree;
  resize_large(tree.nodes, 2 * (fragments.size() + spatial.budget) - 1);
  const TopDown builder(tree.nodes, spatial.clip, summarize(fragments).box, stop);
  builder.build(tree.root, Group(std::move(fragments)), spatial.budget, max_depth);
  return tree;
}

}  // namespace warpath::bvh
