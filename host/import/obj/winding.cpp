#include "host/import/obj/winding.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include <tbb/parallel_sort.h>

#include "host/scene/transform.h"

namespace warpath::import::obj {
namespace {

using FacePair = std::pair<std::uint32_t, std::uint32_t>;

bool is_smooth(const Face& face) { return face.smoothing_group != 0 && face.normal != Double3{}; }

// Equal for faces of one group with the same vertices in any order.
std::uint64_t hash_of(const Face& face) {
  std::uint64_t sum = face.smoothing_group;
  for (const Corner& corner : face.corners) {
    const std::uint64_t spread = corner.position * 0x9E3779B97F4A7C15;
    sum += (spread ^ spread >> 32) * spread;
  }
  return sum;
}

std::vector<std::uint32_t> sorted_vertices(const Face& face) {
  std::vector<std::uint32_t> vertices(face.corners.size());
  std::ranges::transform(face.corners, vertices.begin(), &Corner::position);
  std::ranges::sort(vertices);
  return vertices;
}

// Marks the copies, and returns each with its original.
std::vector<FacePair> find_copies(std::span<Face> faces) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> hashes;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    if (is_smooth(faces[i])) hashes.emplace_back(hash_of(faces[i]), i);
  }
  tbb::parallel_sort(hashes);
  std::vector<FacePair> copies;
  for (std::size_t first = 0, next = 1; next < hashes.size(); ++next) {
    Face& face = faces[hashes[next].second];
    const Face& original = faces[hashes[first].second];
    face.is_copy = hashes[next].first == hashes[first].first && sorted_vertices(face) == sorted_vertices(original);
    if (face.is_copy) {
      copies.emplace_back(hashes[next].second, hashes[first].second);
    } else {
      first = next;
    }
  }
  return copies;
}

struct Edge {
  std::uint32_t low, high, smoothing_group, face;
  bool ascends;

  auto key() const { return std::tie(low, high, smoothing_group); }
};

std::vector<Edge> sorted_edges(std::span<const Face> faces) {
  std::vector<Edge> edges;
  edges.reserve(3 * faces.size());
  for (std::uint32_t i = 0; i < faces.size(); ++i) {
    const Face& face = faces[i];
    if (!is_smooth(face) || face.is_copy) continue;
    std::uint32_t from = face.corners.back().position;
    for (const Corner& corner : face.corners) {
      const std::uint32_t to = corner.position;
      if (from != to) edges.push_back({std::min(from, to), std::max(from, to), face.smoothing_group, i, from < to});
      from = to;
    }
  }
  tbb::parallel_sort(edges, [](const Edge& a, const Edge& b) { return a.key() < b.key(); });
  return edges;
}

// Union-find, in which each face also knows whether it is wound against its parent.
class Parts {
 public:
  explicit Parts(std::size_t faces) : parents_(faces), reversed_(faces) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  // The first face of the part, and whether `face` is wound against it.
  std::pair<std::uint32_t, bool> find(std::uint32_t face) {
    bool reversed = false;
    for (; parents_[face] != face; face = parents_[face]) {
      const std::uint32_t parent = parents_[face];
      reversed_[face] = reversed_[face] != reversed_[parent];
      parents_[face] = parents_[parent];
      reversed = reversed != reversed_[face];
    }
    return {face, reversed};
  }

  void join(std::uint32_t one, std::uint32_t other, bool opposed) {
    const auto [root, reversed] = find(one);
    const auto [other_root, other_reversed] = find(other);
    if (root == other_root) return;
    parents_[std::max(root, other_root)] = std::min(root, other_root);
    reversed_[std::max(root, other_root)] = (reversed != other_reversed) != opposed;
  }

 private:
  std::vector<std::uint32_t> parents_;
  std::vector<bool> reversed_;
};

}  // namespace

std::vector<bool> match_windings(std::span<Face> faces, std::size_t positions) {
  Parts parts(faces.size());
  for (const auto& [copy, original] : find_copies(faces))
    parts.join(copy, original, dot(faces[copy].normal, faces[original].normal) < 0);
  std::vector<bool> branches(positions + 1);
  const std::vector<Edge> edges = sorted_edges(faces);
  for (auto first = edges.begin(), end = first; first != edges.end(); first = end) {
    end = std::find_if(first, edges.end(), [&](const Edge& edge) { return edge.key() != first->key(); });
    // Faces that agree run along their shared edge in opposite directions.
    if (end - first == 2) parts.join(first[0].face, first[1].face, first[0].ascends == first[1].ascends);
    if (end - first > 2) branches[first->low] = branches[first->high] = true;
  }
  for (std::uint32_t i = 0; i < faces.size(); ++i) faces[i].is_reversed = parts.find(i).second;
  return branches;
}

}  // namespace warpath::import::obj
