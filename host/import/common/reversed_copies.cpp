#include "host/import/common/reversed_copies.h"

#include <algorithm>
#include <map>
#include <string_view>

#include <tbb/parallel_sort.h>

#include "host/import/assimp/triangulate.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

// A polygon's corners, from its least position towards the lesser of that corner's neighbours. A reversed copy gives
// the same positions.
class CornerLoop {
 public:
  CornerLoop(const PolygonMesh& part, std::size_t first, std::uint32_t size)
      : positions_(part.vertices.positions), corners_(std::span(part.corners).subspan(first, size)) {
    start_ = std::ranges::min_element(corners_, {}, [&](std::uint32_t i) { return positions_[i]; }) - corners_.begin();
    is_backwards_ = position(size - 1) < position(1);
  }

  // The inverse of each other: a place in the loop, and the index of that corner in the polygon.
  std::size_t index_at(std::size_t place) const { return (start_ + (is_backwards_ ? size() - place : place)) % size(); }
  std::size_t place_of(std::size_t index) const {
    return (size() + (is_backwards_ ? start_ - index : index - start_)) % size();
  }

  std::size_t size() const { return corners_.size(); }
  std::uint32_t vertex(std::size_t place) const { return corners_[index_at(place)]; }
  const Float3& position(std::size_t place) const { return positions_[vertex(place)]; }

  // find_doubled_faces() pairs the triangles of a quad that is nearly flat, but not the slivers of a larger polygon.
  bool is_warped() const {
    const auto spoke = [&](std::size_t place) { return widen(position(place)) - widen(position(0)); };
    Double3 normal{};
    for (std::size_t i = 2; i < size(); ++i) normal = normal + cross(spoke(i - 1), spoke(i));
    const double tolerance = size() == 4 ? 0x1p-18 * length(spoke(2)) * length(normal) : 0;
    for (std::size_t i = 1; i < size(); ++i) {
      if (std::abs(dot(spoke(i), normal)) > tolerance) return true;
    }
    return false;
  }

  std::size_t hash() const {
    std::array<float, 9> values{};
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = position(i / 3)[i % 3] + 0.0F;  // turns -0 into 0
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(values.data()), sizeof values});
  }

  bool is_reverse_of(const CornerLoop& other) const {
    if (size() != other.size() || is_backwards_ == other.is_backwards_) return false;
    for (std::size_t i = 0; i < size(); ++i) {
      if (position(i) != other.position(i)) return false;
    }
    return true;
  }

 private:
  std::span<const Float3> positions_;
  std::span<const std::uint32_t> corners_;
  std::size_t start_ = 0;
  bool is_backwards_ = false;
};

struct WarpedPolygon {
  std::size_t hash, part;
  std::size_t first;  // in the part's corners
  std::uint32_t size;

  auto operator<=>(const WarpedPolygon&) const = default;
};

std::vector<WarpedPolygon> sorted_warped_polygons(std::span<const PolygonMesh> parts) {
  std::vector<WarpedPolygon> polygons;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    std::size_t first = 0;
    for (const std::uint32_t size : parts[part].face_sizes) {
      if (size > 3) {
        const CornerLoop loop(parts[part], first, size);
        if (loop.is_warped()) polygons.push_back({loop.hash(), part, first, size});
      }
      first += size;
    }
  }
  tbb::parallel_sort(polygons);
  return polygons;
}

// The copies in one part.
struct ReversedCopies {
  PolygonMesh originals;                // with a vertex for each corner
  std::vector<std::uint32_t> vertices;  // for each of those, the copy's vertex in its part
  std::vector<std::size_t> firsts;      // in the part's corners
};

std::map<std::size_t, ReversedCopies> find_reversed_copies(std::span<const PolygonMesh> parts) {
  const std::vector<WarpedPolygon> polygons = sorted_warped_polygons(parts);
  const auto loop_of = [&](std::size_t i) {
    return CornerLoop(parts[polygons[i].part], polygons[i].first, polygons[i].size);
  };
  std::map<std::size_t, ReversedCopies> by_part;
  for (std::size_t i = 1, first = 0; i < polygons.size(); ++i) {
    if (polygons[i].hash != polygons[first].hash) first = i;
    if (first == i) continue;
    const CornerLoop original = loop_of(first);
    const CornerLoop copy = loop_of(i);
    if (!copy.is_reverse_of(original)) continue;
    ReversedCopies& copies = by_part[polygons[i].part];
    copies.firsts.push_back(polygons[i].first);
    copies.originals.face_sizes.push_back(polygons[i].size);
    for (std::size_t index = 0; index < original.size(); ++index) {
      const std::size_t place = original.place_of(index);
      copies.originals.corners.push_back(copies.vertices.size());
      copies.originals.vertices.positions.push_back(original.position(place));
      copies.vertices.push_back(copy.vertex(place));
    }
  }
  return by_part;
}

void remove_polygons(PolygonMesh& part, std::vector<std::size_t> firsts) {
  std::ranges::sort(firsts);
  std::vector<std::uint32_t> corners;
  std::vector<std::uint32_t> sizes;
  std::size_t first = 0;
  for (const std::uint32_t size : part.face_sizes) {
    if (!std::ranges::binary_search(firsts, first)) {
      corners.insert(corners.end(), part.corners.begin() + first, part.corners.begin() + first + size);
      sizes.push_back(size);
    }
    first += size;
  }
  part.corners = std::move(corners);
  part.face_sizes = std::move(sizes);
}

}  // namespace

bool triangulate_copies_alike(std::span<PolygonMesh> parts) {
  std::map<std::size_t, ReversedCopies> by_part = find_reversed_copies(parts);
  std::vector<PolygonMesh> originals;
  originals.reserve(by_part.size());
  for (auto& [part, copies] : by_part) {
    remove_polygons(parts[part], std::move(copies.firsts));
    originals.push_back(std::move(copies.originals));
  }
  assimp::triangulate(parts);
  assimp::triangulate(originals);
  auto original = originals.begin();
  for (const auto& [part, copies] : by_part) {
    for (const auto& [a, b, c] : original->vertices.triangles)
      parts[part].vertices.triangles.push_back({copies.vertices[a], copies.vertices[c], copies.vertices[b]});
    ++original;
  }
  return !by_part.empty();
}

}  // namespace warpath::import
