#include "host/import/description/refine_sphere.h"

#include <algorithm>
#include <map>
#include <utility>

#include "host/scene/transform.h"

namespace warpath::import {
namespace {

using Corners = std::array<std::uint32_t, 3>;

constexpr double sag_per_distance = 1e-4;
constexpr double least_sag = 1e-7;  // floats resolve no less

class Refiner {
 public:
  Refiner(Primitive& mesh, const Double3& eye) : mesh_(mesh), eye_(eye) {}

  // The longest edge is halved first, which keeps the triangles from growing thin.
  void add(const Corners& corners) {
    std::optional<std::size_t> longest;
    double longest_length = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      const Double3 a = widen(mesh_.positions[corners[i]]);
      const Double3 b = widen(mesh_.positions[corners[(i + 1) % 3]]);
      const double edge = length(b - a);
      const double distance = length(unit(a + b) - eye_) - edge / 2;
      if (edge > longest_length && edge * edge / 8 > std::max(sag_per_distance * distance, least_sag))
        std::tie(longest, longest_length) = std::pair(i, edge);
    }
    if (!longest) return mesh_.triangles.push_back(corners);
    const auto corner = [&](std::size_t i) { return corners[(*longest + i) % 3]; };
    const std::uint32_t middle = middle_of(corner(0), corner(1));
    add({corner(0), middle, corner(2)});
    add({middle, corner(1), corner(2)});
  }

 private:
  std::uint32_t middle_of(std::uint32_t a, std::uint32_t b) {
    const auto [entry, added] = middles_.try_emplace(std::minmax(a, b), mesh_.positions.size());
    if (!added) return entry->second;
    const Float3 point = narrow(unit(widen(mesh_.positions[a]) + widen(mesh_.positions[b])));
    mesh_.positions.push_back(point);
    mesh_.normals.push_back(point);
    std::vector<Float2>& uvs = mesh_.uvs[0];
    uvs.push_back({(uvs[a][0] + uvs[b][0]) / 2, (uvs[a][1] + uvs[b][1]) / 2});
    return entry->second;
  }

  Primitive& mesh_;
  Double3 eye_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> middles_;
};

}  // namespace

void refine_sphere(Primitive& mesh, const Double3& eye) {
  Refiner refiner(mesh, eye);
  for (const Corners& corners : std::exchange(mesh.triangles, {})) refiner.add(corners);
}

}  // namespace warpath::import
