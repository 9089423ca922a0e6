#include "host/compile/open_hulls.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include "bvh/build/triangle_boxes.h"
#include "host/compile/instances.h"
#include "host/compile/runs.h"
#include "host/compile/stages.h"
#include "host/compile/wide_triangle.h"

namespace warpath {
namespace {

constexpr std::uint64_t max_placed_triangles = 1U << 22;
constexpr std::uint64_t max_segment_tests = 1U << 30;  // of which boxes rule out nearly all
constexpr std::size_t segments_per_hull = 32;
constexpr double min_concavity = 1e-3;  // volume over area^1.5; a ball has 0.094

using SourceTriangles = std::span<const bvh::SourceTriangle>;

// Of the cones from the centroid to the triangles. The volume is negative if they face the centroid.
struct Cones {
  double area = 0;
  double volume = 0;

  static Cones of(SourceTriangles triangles) {
    struct Sums {
      double area = 0, volume = 0;
      Double3 normal{}, moment{};

      Sums operator+(const Sums& other) const {
        return {area + other.area, volume + other.volume, normal + other.normal, moment + other.moment};
      }
    };
    const auto add = [&](const tbb::blocked_range<std::size_t>& range, Sums sums) {
      for (std::size_t i = range.begin(); i < range.end(); ++i) {
        const WideTriangle triangle = widen(triangles[i].corners);
        const Double3 normal = triangle.scaled_normal() * 0.5;
        const Double3 center = (triangle[0] + triangle[1] + triangle[2]) * (1.0 / 3);
        const double size = std::sqrt(dot(normal, normal));
        sums = sums + Sums{size, dot(center, normal), normal, center * size};
      }
      return sums;
    };
    const Sums sums = tbb::parallel_deterministic_reduce(tbb::blocked_range<std::size_t>(0, triangles.size(), 4096),
                                                         Sums{}, add, std::plus<>());
    if (sums.area == 0) return {};
    return {sums.area, (sums.volume - dot(sums.moment, sums.normal) / sums.area) / 3};
  }
};

// The concave primitives of one material in one mesh.
struct Concave {
  std::vector<SourceTriangles> primitives;
  Cones cones;
};

std::map<std::uint32_t, Concave> find_concave(const bvh::SourceMesh& mesh, std::span<const TriangleRun> runs,
                                              std::span<const MaterialRecord> materials) {
  std::map<std::uint32_t, Concave> by_material;
  for_each_run(mesh, runs, [&](std::uint32_t index, std::size_t first, std::size_t end) {
    const MaterialRecord& material = materials[index];
    if (!material.is(MaterialRecord::culled) || material.is(MaterialRecord::emits) || material.hull_bit != 0) return;
    const SourceTriangles triangles = std::span(mesh).subspan(first, end - first);
    const Cones cones = Cones::of(triangles);
    if (cones.volume >= -min_concavity * cones.area * std::sqrt(cones.area)) return;
    Concave& concave = by_material[index];
    concave.primitives.push_back(triangles);
    concave.cones = {concave.cones.area + cones.area, concave.cones.volume + cones.volume};
  });
  return by_material;
}

// Along the normal of a point on a concave surface, and as far behind it as before it.
struct HullSegment {
  Double3 middle, direction;
  double reach;
  std::uint32_t material;
  Box box{};
  bool faces_body = false;
  bool is_covered = false;  // as the inside of a wall is by its outside

  void meet(const WideTriangle& triangle, std::uint32_t other_material) {
    const Double3 normal = unit(triangle.scaled_normal());
    const double cosine = dot(normal, direction);
    if (!(cosine < -0.5)) return;
    const double distance = dot(triangle[0] - middle, normal) / cosine;
    if (std::abs(distance) < 1e-3 * reach || std::abs(distance) > reach) return;
    if (!triangle.holds(middle + direction * distance, normal)) return;
    faces_body = faces_body || distance > 0;
    is_covered = is_covered || (distance < 0 && other_material != material);
  }
};

// Stratified by area. They reach as far as volume over area, so never across an empty room.
void add_segments(const Concave& concave, std::uint32_t material, const Placement& placement,
                  std::vector<HullSegment>& segments) {
  const double reach = -concave.cones.volume / concave.cones.area * mean_scale(placement);
  const double step = concave.cones.area / segments_per_hull;
  double next = step / 2;
  const std::size_t end = segments.size() + segments_per_hull;
  for (const SourceTriangles triangles : concave.primitives) {
    for (const bvh::SourceTriangle& source : triangles) {
      next -= length(widen(source.corners).scaled_normal()) / 2;
      while (next < 0 && segments.size() < end) {
        next += step;
        const WideTriangle triangle = widen(placed_facing(source.corners, placement));
        HullSegment segment{triangle.inner_point(), unit(triangle.scaled_normal()), reach, material};
        const Vec3 middle = to_vec3(segment.middle);
        const Vec3 half = abs(to_vec3(segment.direction * reach));
        segment.box = {middle - half, middle + half};
        segments.push_back(segment);
      }
    }
  }
}

void trace_segments(const CompiledGeometry& geometry, std::span<const bvh::SourceInstance> instances,
                    std::span<HullSegment> segments) {
  // Neighbours in a mesh mostly lie near each other, so one box rules out a block of them.
  constexpr std::size_t block_size = 64;
  std::array<Triangle, block_size> block{};
  for (const bvh::SourceInstance& instance : instances) {
    const bvh::SourceMesh& mesh = geometry.meshes[instance.mesh];
    for (std::size_t first = 0; first < mesh.size(); first += block_size) {
      const std::size_t count = std::min(block_size, mesh.size() - first);
      Box box;
      for (std::size_t i = 0; i < count; ++i) {
        block[i] = placed_facing(mesh[first + i].corners, instance.placement);
        box.grow(bvh::bounds(block[i]));
      }
      for (HullSegment& segment : segments) {
        if (!intersect(segment.box, box)) continue;
        for (std::size_t i = 0; i < count; ++i) {
          if (intersect(segment.box, bvh::bounds(block[i])))
            segment.meet(widen(block[i]), geometry.triangles[mesh[first + i].id].material);
        }
      }
    }
  }
}

// Where a model's parts overlap, its hull is covered, and such points have no vote.
bool votes_for_hull(std::span<const HullSegment> segments) {
  std::size_t exposed = 0;
  std::size_t hugging = 0;
  for (const HullSegment& segment : segments) {
    exposed += segment.is_covered ? 0 : 1;
    hugging += !segment.is_covered && segment.faces_body ? 1 : 0;
  }
  return 4 * hugging >= segments.size() && 3 * hugging >= 2 * exposed;
}

}  // namespace

std::vector<std::uint32_t> find_open_hulls(const CompiledGeometry& geometry,
                                           std::span<const MaterialRecord> materials) {
  std::vector<bvh::SourceInstance> instances = all_instances(geometry);
  std::erase_if(instances, [](const bvh::SourceInstance& instance) { return is_hidden(instance.placement); });
  std::uint64_t triangles = 0;
  for (const bvh::SourceInstance& instance : instances) triangles += geometry.meshes[instance.mesh].size();
  if (triangles > max_placed_triangles) return {};

  const std::vector<TriangleRun> runs = runs_by_id(geometry);
  std::vector<bool> is_searched(geometry.meshes.size());
  std::vector<HullSegment> segments;
  for (const bvh::SourceInstance& instance : instances) {
    if (is_searched[instance.mesh]) continue;
    is_searched[instance.mesh] = true;
    for (const auto& [material, concave] : find_concave(geometry.meshes[instance.mesh], runs, materials))
      add_segments(concave, material, instance.placement, segments);
  }
  if (segments.empty() || triangles * segments.size() > max_segment_tests) return {};

  trace_segments(geometry, instances, segments);
  std::vector<std::uint32_t> hulls;
  for (std::size_t first = 0; first + segments_per_hull <= segments.size(); first += segments_per_hull) {
    if (votes_for_hull(std::span(segments).subspan(first, segments_per_hull)))
      hulls.push_back(segments[first].material);
  }
  return hulls;
}

}  // namespace warpath
