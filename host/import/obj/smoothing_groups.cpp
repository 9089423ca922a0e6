#include "host/import/obj/smoothing_groups.h"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "host/import/obj/winding.h"
#include "host/scene/transform.h"

namespace warpath::import::obj {
namespace {

// The sum of weighted normals for each pair of a vertex and a smoothing group. Most vertices lie in one group only.
class NormalSums {
 public:
  explicit NormalSums(std::size_t vertices) : first_(vertices + 1) {}

  Double3& at(std::uint32_t vertex, std::uint32_t group) {
    auto& [first_group, sum] = first_[vertex];
    if (first_group == 0) first_group = group;
    return first_group == group ? sum : others_[std::uint64_t{vertex} << 32 | group];
  }

 private:
  std::vector<std::pair<std::uint32_t, Double3>> first_;
  std::unordered_map<std::uint64_t, Double3> others_;
};

// Adds the group's faces that have no normals.
void add_faces(const ObjFile& file, FaceGroup& group, std::vector<Face>& faces) {
  Corner* next = group.corners.data();
  for (std::size_t i = 0; i < group.face_sizes.size(); next += group.face_sizes[i++]) {
    const std::span corners(next, group.face_sizes[i]);
    if (std::ranges::any_of(corners, &Corner::normal)) continue;
    const auto at = [&](std::size_t k) { return file.positions[corners[k].position - 1]; };
    Double3 area{};
    for (std::size_t k = 2; k < corners.size(); ++k) area = area + cross(at(k - 1) - at(0), at(k) - at(0));
    faces.push_back({corners, unit(area), i < group.smoothing_groups.size() ? group.smoothing_groups[i] : 0});
  }
}

class VertexNormals {
 public:
  VertexNormals(const ObjFile& file, std::span<Face> faces)
      : branches_(match_windings(faces, file.positions.size())), sums_(file.positions.size()) {
    for (const Face& face : faces) {
      if (face.smoothing_group != 0 && face.normal != Double3{} && !face.is_copy) accumulate(file, face);
    }
  }

  // On the face's own side. Where the mean is not, the face stays flat.
  Double3 at(const Face& face, const Corner& corner) {
    if (face.smoothing_group == 0) return face.normal;
    const Double3& sum = sums_.at(corner.position, face.smoothing_group);
    const Double3 own = sum * sign(face, corner, sum);
    return dot(own, face.normal) > 1e-6 ? unit(own) : face.normal;
  }

 private:
  // -1 if the face's normal is on the other side of the surface than the sum.
  double sign(const Face& face, const Corner& corner, const Double3& sum) const {
    return (branches_[corner.position] ? dot(sum, face.normal) < 0 : face.is_reversed) ? -1 : 1;
  }

  void accumulate(const ObjFile& file, const Face& face) {
    const std::size_t count = face.corners.size();
    const auto position = [&](std::size_t k) { return file.positions[face.corners[k % count].position - 1]; };
    for (std::size_t k = 0; k < count; ++k) {
      const double cosine = dot(unit(position(k + 1) - position(k)), unit(position(k + count - 1) - position(k)));
      Double3& sum = sums_.at(face.corners[k].position, face.smoothing_group);
      sum = sum + face.normal * (sign(face, face.corners[k], sum) * std::acos(std::clamp(cosine, -1.0, 1.0)));
    }
  }

  std::vector<bool> branches_;
  NormalSums sums_;
};

}  // namespace

bool add_smooth_normals(ObjFile& file) {
  const auto has_smooth_faces = [](const FaceGroup& group) { return !group.smoothing_groups.empty(); };
  if (std::ranges::none_of(file.groups, has_smooth_faces)) return false;
  std::vector<Face> faces;
  std::vector<std::size_t> starts{0};
  for (FaceGroup& group : file.groups) {
    add_faces(file, group, faces);
    starts.push_back(faces.size());
  }
  if (faces.empty()) return false;
  VertexNormals normals(file, faces);
  const auto is_curved = [&](const Face& face) {
    return std::ranges::any_of(
        face.corners, [&](const Corner& corner) { return length(normals.at(face, corner) - face.normal) > 1e-4; });
  };

  const std::size_t given = file.normals.size();
  for (std::size_t group = 0; group < file.groups.size(); ++group) {
    const std::span own = std::span(faces).subspan(starts[group], starts[group + 1] - starts[group]);
    if (std::ranges::none_of(own, is_curved)) continue;
    for (const Face& face : own) {
      for (Corner& corner : face.corners) {
        file.normals.push_back(narrow(normals.at(face, corner)));
        corner.normal = file.normals.size();
      }
    }
  }
  return file.normals.size() > given;
}

}  // namespace warpath::import::obj
