#include "host/compile/covers.h"

#include "host/compile/instances.h"
#include "host/compile/wide_triangle.h"

namespace warpath {
namespace {

constexpr std::uint32_t max_card_triangles = 16;
constexpr std::uint64_t max_tests = 1U << 24;
constexpr std::size_t max_lamps = 256;
constexpr double parallel = 0.999;

// A ray from within a card's triangle, along its normal.
struct Probe {
  Double3 origin, direction;
  double reach;
  std::uint32_t material;
  std::size_t group = 0;  // of the card's instance

  // Only a parallel front counts, and not one that the card touches.
  bool meets(const WideTriangle& triangle, const Double3& normal) const {
    if (dot(normal, direction) > -parallel) return false;
    const double distance = dot(triangle[0] - origin, normal) / dot(direction, normal);
    if (distance < 1e-3 * reach || distance > reach) return false;
    return triangle.holds(origin + direction * distance, normal);
  }
};

// Adds none unless all the triangles are parallel. A card with a lamp close before it is a ceiling or a wall.
void add_probes(std::span<const bvh::SourceTriangle> cards, const GroupedInstance& instance, std::uint32_t material,
                std::span<const Double3> lamps, std::vector<Probe>& probes) {
  const std::size_t first = probes.size();
  for (const bvh::SourceTriangle& source : cards) {
    const WideTriangle triangle = widen(placed_facing(source.corners, instance.placement));
    const Double3 normal = triangle.scaled_normal();
    probes.push_back({triangle.inner_point(), unit(normal), std::sqrt(length(normal)) / 4, material, instance.group});
    const Probe& probe = probes.back();
    const auto lights_it = [&](const Double3& lamp) {
      return Probe{lamp, probe.direction * -1, probe.reach, material}.meets(triangle, probe.direction);
    };
    if (std::abs(dot(probe.direction, probes[first].direction)) < parallel || std::ranges::any_of(lamps, lights_it))
      return probes.resize(first);
  }
}

}  // namespace

std::vector<std::uint32_t> find_covers(const CompiledGeometry& geometry, std::span<const MaterialRecord> materials,
                                       std::span<const Double3> points) {
  std::map<std::uint32_t, TriangleRun> small_runs;  // by first id
  for (const TriangleRun& run : geometry.runs) {
    const MaterialRecord& material = materials[run.material];
    const bool is_small = run.end_id > run.first_id && run.end_id - run.first_id <= max_card_triangles;
    if (is_small && material.is(MaterialRecord::culled) && !material.is(MaterialRecord::emits))
      small_runs[run.first_id] = run;
  }
  if (small_runs.empty()) return {};
  const std::vector<GroupedInstance> instances = grouped_instances(geometry);
  std::uint64_t triangles = 0;
  for (const GroupedInstance& instance : instances) triangles += geometry.meshes[instance.mesh].size();
  if (triangles * small_runs.size() > max_tests) return {};

  std::vector<Double3> lamps(points.begin(), points.end());
  for (const GroupedInstance& instance : instances) {
    for (const bvh::SourceTriangle& source : geometry.meshes[instance.mesh]) {
      if (source.id >= geometry.emitter_count) break;
      const WideTriangle triangle = widen(placed(source.corners, instance.placement));
      lamps.push_back((triangle[0] + triangle[1] + triangle[2]) * (1.0 / 3));
    }
  }
  if (lamps.size() > max_lamps) lamps.resize(max_lamps);

  std::vector<Probe> probes;
  for (const GroupedInstance& instance : instances) {
    const std::span mesh(geometry.meshes[instance.mesh]);
    for (std::size_t i = 0; i < mesh.size(); ++i) {
      const auto found = small_runs.find(mesh[i].id);
      if (found == small_runs.end()) continue;
      const TriangleRun& run = found->second;
      add_probes(mesh.subspan(i, run.end_id - run.first_id), instance, run.material, lamps, probes);
    }
  }
  if (probes.empty() || triangles * probes.size() > max_tests) return {};

  std::vector<std::uint32_t> covers;
  for (const GroupedInstance& instance : instances) {
    for (const bvh::SourceTriangle& source : geometry.meshes[instance.mesh]) {
      const WideTriangle triangle = widen(placed_facing(source.corners, instance.placement));
      const Double3 normal = unit(triangle.scaled_normal());
      for (const Probe& probe : probes) {
        if (probe.group == instance.group && probe.meets(triangle, normal)) covers.push_back(probe.material);
      }
    }
  }
  return covers;
}

}  // namespace warpath
