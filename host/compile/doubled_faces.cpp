#include "host/compile/doubled_faces.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <ranges>

#include <tbb/concurrent_vector.h>
#include <tbb/parallel_sort.h>

#include "host/compile/for_each_in_blocks.h"
#include "host/compile/triangle_flags.h"
#include "host/compile/wide_triangle.h"

namespace warpath {
namespace {

// Bounds the time spent at the hub of a large fan, whose triangles find their twins at their other corners.
constexpr std::ptrdiff_t max_neighbours = 256;

// The normal in three bytes. It is coarse, so that all triangles of a polygon agree on it.
struct Direction {
  std::int8_t x, y, z;

  static Direction of(const Triangle& corners) {
    const Double3 normal = widen(corners).scaled_normal();
    if (normal == Double3{}) return {};  // a triangle that deforms may have no area at rest
    const double scale = 16 / length(normal);
    const auto round = [&](double value) { return static_cast<std::int8_t>(std::lrint(value * scale)); };
    return {round(normal[0]), round(normal[1]), round(normal[2])};
  }

  bool operator==(const Direction&) const = default;
};

// A hash of a corner's position and of the direction that its triangle faces, or of the reverse.
std::uint64_t key_of(Vec3 corner, Direction direction, int sign) {
  const auto bits = [](float value) -> std::uint64_t { return std::bit_cast<std::uint32_t>(value + 0.0F); };
  const auto facing = static_cast<std::uint32_t>(sign * (direction.x + 64 * direction.y + 4096 * direction.z));
  std::uint64_t key = (bits(corner.x) << 32 | bits(corner.y)) * 0x9E3779B97F4A7C15U;
  key = (key ^ key >> 32 ^ (bits(corner.z) << 32 | facing)) * 0xD6E8FEB86659FD93U;
  return (key ^ key >> 32) * 0xD6E8FEB86659FD93U;
}

std::array<Vec3, 3> corners_of(const bvh::SourceTriangle& triangle) {
  return {triangle.corners.a, triangle.corners.b, triangle.corners.c};
}

struct Corner {
  std::uint64_t key;
  std::uint32_t triangle;  // in the mesh
  std::uint32_t corner;

  auto operator<=>(const Corner&) const = default;
};

// The corners, sorted, of the triangles that may have a reversed one at each corner. A Bloom filter rules out nearly
// all others, so that a mesh without doubled faces is never sorted.
std::vector<Corner> suspect_corners(const bvh::SourceMesh& mesh, std::span<Direction> directions) {
  std::vector<std::uint32_t> seen(std::bit_ceil(mesh.size()));
  const auto word = [&](std::uint64_t key) { return std::atomic_ref(seen[key >> 32 & (seen.size() - 1)]); };
  const auto bit = [](std::uint64_t key) { return 1U << (key >> 27 & 31U); };
  const auto is_seen = [&](std::uint64_t key) { return (word(key).load(std::memory_order_relaxed) & bit(key)) != 0; };
  for_each_in_blocks(mesh.size(), [&](std::size_t i) {
    directions[i] = Direction::of(mesh[i].corners);
    for (const Vec3 corner : corners_of(mesh[i])) {
      const std::uint64_t key = key_of(corner, directions[i], 1);
      if (!is_seen(key)) word(key).fetch_or(bit(key), std::memory_order_relaxed);
    }
  });
  tbb::concurrent_vector<Corner> found;
  for_each_in_blocks(mesh.size(), [&](std::size_t i) {
    if (directions[i] == Direction{}) return;
    const std::array corners = corners_of(mesh[i]);
    for (const Vec3 corner : corners) {
      if (!is_seen(key_of(corner, directions[i], -1))) return;
    }
    for (std::uint32_t k = 0; k < 3; ++k)
      found.push_back({key_of(corners[k], directions[i], 1), static_cast<std::uint32_t>(i), k});
  });
  std::vector<Corner> sorted(found.begin(), found.end());
  tbb::parallel_sort(sorted);
  return sorted;
}

// Whether `own` lies in the plane of `other`, and within its angle at that corner.
bool covers_corner(const WideTriangle& other, std::uint32_t corner, const WideTriangle& own) {
  const Double3 inside = own.inner_point() - other[corner];
  const Double3 normal = unit(other.scaled_normal());
  return std::abs(dot(inside, normal)) <= 0x1p-16 * own.magnitude() &&
         dot(cross(other[(corner + 1) % 3] - other[corner], inside), normal) >= 0 &&
         dot(cross(inside, other[(corner + 2) % 3] - other[corner]), normal) >= 0;
}

}  // namespace

std::vector<std::uint32_t> find_doubled_faces(const bvh::SourceMesh& mesh,
                                              std::span<const TriangleAttributes> triangles,
                                              std::span<const MaterialRecord> materials) {
  std::vector<Direction> directions(mesh.size());
  const std::vector<Corner> corners = suspect_corners(mesh, directions);
  const auto need_sides = [&](const TriangleAttributes& first, const TriangleAttributes& second) {
    const TriangleFlags flags = TriangleFlags::of(materials[first.material]);
    if (flags.solid || materials[second.material].is(MaterialRecord::solid)) return false;
    return first.material != second.material || !flags.plain || first.has_extras || second.has_extras;
  };
  const auto is_doubled = [&](std::uint32_t index) {
    const WideTriangle own = widen(mesh[index].corners);
    int covered = 0;
    for (const Vec3 corner : corners_of(mesh[index])) {
      const auto neighbours =
          std::ranges::equal_range(corners, key_of(corner, directions[index], -1), {}, &Corner::key);
      bool is_covered = false;
      for (const Corner& neighbour : neighbours | std::views::take(max_neighbours)) {
        if (!need_sides(triangles[mesh[index].id], triangles[mesh[neighbour.triangle].id])) continue;
        const WideTriangle other = widen(mesh[neighbour.triangle].corners);
        if (std::ranges::is_permutation(own, other)) return true;
        is_covered = is_covered || covers_corner(other, neighbour.corner, own);
      }
      covered += is_covered ? 1 : 0;
    }
    return covered == 3;
  };
  tbb::concurrent_vector<std::uint32_t> ids;
  for_each_in_blocks(corners.size(), [&](std::size_t i) {
    if (corners[i].corner == 0 && is_doubled(corners[i].triangle)) ids.push_back(mesh[corners[i].triangle].id);
  });
  return {ids.begin(), ids.end()};
}

}  // namespace warpath
