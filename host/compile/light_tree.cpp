#include "host/compile/light_tree.h"

#include <algorithm>
#include <array>

#include <tbb/parallel_invoke.h>

#include "megakernel/shade/frame.h"

namespace warpath {
namespace {

constexpr int bins = 12;

// Past this depth, halves of equal count keep the trails of up to 2^30 lights within their 64 bits.
constexpr int deepest_weighed_split = 34;

// A subtree with fewer lights than this is built on one thread.
constexpr std::size_t min_shared = 256;

template <typename... Jobs>
void run_all(std::size_t lights, const Jobs&... jobs) {
  if (lights >= min_shared) return tbb::parallel_invoke(jobs...);
  (jobs(), ...);
}

// The policy's own series, so that the tree does not depend on the machine's maths library.
Vec2 on_circle(float radians) { return ExactMath::on_circle(radians / (2 * pi)); }

float cost(const LightCluster& cluster) {
  if (cluster.box.empty()) return 0;
  const Vec3 size = cluster.box.extent();
  const float solid_angle = 1 - on_circle(min(cluster.spread + pi / 2, pi)).x;
  // The diagonal, since the area would be zero for a row of lights.
  return cluster.intensity * dot(size, size) * solid_angle;
}

// Returns how many lights it has put first.
std::size_t split(std::span<LightCluster> lights, int depth) {
  Box centers;
  for (const LightCluster& light : lights) centers.grow(light.box.center());
  const auto bin_of = [&](const LightCluster& light, int axis) {
    const float place = (light.box.center() - centers.lower)[axis] / centers.extent()[axis];
    return min(static_cast<int>(place * bins), bins - 1);
  };

  if (depth >= deepest_weighed_split || lights.size() <= 2) return lights.size() / 2;

  struct Cut {
    float cost = infinity;
    int axis = -1;
    int bin = 0;
  };
  std::array<Cut, 3> cuts;
  const auto weigh = [&](int axis) {
    if (centers.extent()[axis] <= 0) return;
    std::array<LightCluster, bins> below;
    for (const LightCluster& light : lights) below[bin_of(light, axis)].merge(light);
    std::array<LightCluster, bins> above = below;
    for (int bin = 1; bin < bins; ++bin) {
      below[bin].merge(below[bin - 1]);
      above[bins - 1 - bin].merge(above[bins - bin]);
    }
    for (int bin = 1; bin < bins; ++bin) {
      const float total = cost(below[bin - 1]) + cost(above[bin]);
      if (total < cuts[axis].cost) cuts[axis] = {total, axis, bin};
    }
  };
  run_all(lights.size(), [&] { weigh(0); }, [&] { weigh(1); }, [&] { weigh(2); });
  const Cut best = std::ranges::min(cuts, {}, &Cut::cost);
  if (best.axis < 0) return lights.size() / 2;
  const auto goes_first = [&](const LightCluster& light) { return bin_of(light, best.axis) < best.bin; };
  return std::stable_partition(lights.begin(), lights.end(), goes_first) - lights.begin();
}

LightNode node_of(const LightCluster& cluster) {
  return {.center = cluster.box.center(),
          .intensity = cluster.two_sided ? -cluster.intensity : cluster.intensity,
          .half_extent = cluster.box.extent() * 0.5F,
          .cos_spread = on_circle(cluster.spread).x,
          .axis = cluster.axis,
          .content = cluster.content};
}

// The tree over n lights fills 2 (n - 1) nodes from `pair` on, so each subtree knows its place beforehand.
LightCluster build(std::span<LightCluster> lights, std::span<LightNode> nodes, std::uint32_t pair, int depth) {
  if (lights.size() == 1) return lights[0];
  const auto middle = static_cast<std::uint32_t>(split(lights, depth));
  LightCluster first;
  LightCluster second;
  run_all(
      lights.size(), [&] { first = build(lights.first(middle), nodes, pair + 2, depth + 1); },
      [&] { second = build(lights.subspan(middle), nodes, pair + 2 * middle, depth + 1); });
  nodes[pair] = node_of(first);
  nodes[pair + 1] = node_of(second);
  first.merge(second);
  first.content = {pair, LightReference::pair};
  return first;
}

}  // namespace

void LightCluster::merge(const LightCluster& other) {
  if (other.box.empty()) return;
  if (box.empty()) {
    *this = other;
    return;
  }
  box.grow(other.box);
  intensity += other.intensity;
  two_sided = two_sided || other.two_sided;

  const Vec3 toward = two_sided && dot(axis, other.axis) < 0 ? -other.axis : other.axis;
  const Vec3 across = cross(axis, toward);
  const float apart = 2 * pi * turns_of<ExactMath>(dot(axis, toward), sqrtf(dot(across, across)));
  if (apart + other.spread <= spread) return;
  if (apart + spread <= other.spread) {
    axis = toward;
    spread = other.spread;
    return;
  }
  const float joint = 0.5F * (spread + apart + other.spread);
  const Vec2 turn = on_circle(joint - spread);
  axis = normalize<ExactMath>(madd(axis, turn.x, frame_along<ExactMath>(axis, toward).x * turn.y));
  spread = min(joint + 1e-4F, pi);
}

LightCluster build_light_tree(std::span<LightCluster> lights, std::vector<LightNode>& nodes) {
  const auto root = static_cast<std::uint32_t>(nodes.size());
  nodes.resize(root + 2 * (lights.size() - 1));
  return build(lights, nodes, root, 0);
}

}  // namespace warpath
