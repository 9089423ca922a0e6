#include "host/import/obj/smoothing_groups.h"

#include <algorithm>
#include <span>
#include <unordered_map>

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

struct Face {
  std::span<Corner> corners;
  std::uint32_t smoothing_group;
  Double3 normal;
};

// Calls visit(face) for each face that has no normals.
template <typename Visit>
void for_each_face(const ObjFile& file, FaceGroup& group, const Visit& visit) {
  Corner* next = group.corners.data();
  for (std::size_t i = 0; i < group.face_sizes.size(); next += group.face_sizes[i++]) {
    const std::span corners(next, group.face_sizes[i]);
    if (std::ranges::any_of(corners, &Corner::normal)) continue;
    const auto at = [&](std::size_t k) { return file.positions[corners[k].position - 1]; };
    Double3 area{};
    for (std::size_t k = 2; k < corners.size(); ++k) area = area + cross(at(k - 1) - at(0), at(k) - at(0));
    visit(Face{corners, i < group.smoothing_groups.size() ? group.smoothing_groups[i] : 0, unit(area)});
  }
}

void accumulate(const ObjFile& file, const Face& face, NormalSums& sums) {
  if (face.smoothing_group == 0 || face.normal == Double3{}) return;
  const std::size_t count = face.corners.size();
  const auto at = [&](std::size_t k) { return file.positions[face.corners[k % count].position - 1]; };
  for (std::size_t k = 0; k < count; ++k) {
    const double cosine = dot(unit(at(k + 1) - at(k)), unit(at(k + count - 1) - at(k)));
    Double3& sum = sums.at(face.corners[k].position, face.smoothing_group);
    sum = sum + face.normal * std::acos(std::clamp(cosine, -1.0, 1.0));
  }
}

// Where the normals cancel, as those of a doubled face do, the face stays flat.
Double3 normal_at(const Face& face, const Corner& corner, NormalSums& sums) {
  if (face.smoothing_group == 0) return face.normal;
  const Double3& sum = sums.at(corner.position, face.smoothing_group);
  return dot(sum, face.normal) > 1e-6 ? unit(sum) : face.normal;
}

}  // namespace

bool add_smooth_normals(ObjFile& file) {
  const auto has_smooth_faces = [](const FaceGroup& group) { return !group.smoothing_groups.empty(); };
  if (std::ranges::none_of(file.groups, has_smooth_faces)) return false;
  NormalSums sums(file.positions.size());
  for (FaceGroup& group : file.groups) for_each_face(file, group, [&](const Face& f) { accumulate(file, f, sums); });

  const std::size_t given = file.normals.size();
  for (FaceGroup& group : file.groups) {
    bool curved = false;
    for_each_face(file, group, [&](const Face& face) {
      for (const Corner& corner : face.corners) curved |= length(normal_at(face, corner, sums) - face.normal) > 1e-4;
    });
    if (!curved) continue;
    for_each_face(file, group, [&](const Face& face) {
      for (Corner& corner : face.corners) {
        file.normals.push_back(narrow(normal_at(face, corner, sums)));
        corner.normal = file.normals.size();
      }
    });
  }
  return file.normals.size() > given;
}

}  // namespace warpath::import::obj
