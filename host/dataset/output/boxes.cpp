#include "host/dataset/output/boxes.h"

#include <nlohmann/json.hpp>

#include "host/dataset/world_axes.h"
#include "host/scene/animation/deform.h"
#include "host/scene/bounds.h"
#include "host/scene/transform.h"
#include "host/system/require.h"

namespace warpath::dataset {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::uint64_t max_boxes = 1 << 24;

// Absent for a mesh with no vertex.
std::optional<Transform> box_of(const Mesh& mesh, const MeshPose& pose) {
  Extent extent;
  for (const Primitive& primitive : mesh.primitives) {
    for (std::size_t i = 0; i < primitive.positions.size(); ++i) extent.grow(deformed_position(primitive, pose, i));
  }
  const Double3 size = extent.upper - extent.lower;
  if (size[0] < 0) return std::nullopt;
  return from_columns({size[0], 0, 0}, {0, size[1], 0}, {0, 0, size[2]}, (extent.lower + extent.upper) * 0.5);
}

Json describe(const Transform& box) {
  Json corners = Json::array();
  for (const Double3& corner : Extent{{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}}.corners())
    corners.push_back(map_point(box, corner));
  return {{"center", column(box, 3)},
          {"size", Double3{length(column(box, 0)), length(column(box, 1)), length(column(box, 2))}},
          {"corners", std::move(corners)}};
}

struct PixelBox {
  std::array<std::uint32_t, 4> edges{UINT32_MAX, UINT32_MAX, 0, 0};  // left, top, right and bottom
  std::uint64_t pixels = 0;

  void add(std::uint32_t x, std::uint32_t y) {
    edges = {std::min(edges[0], x), std::min(edges[1], y), std::max(edges[2], x + 1), std::max(edges[3], y + 1)};
    ++pixels;
  }
};

}  // namespace

InstanceBoxes::InstanceBoxes(const Scene& scene, std::span<const View> views, bool z_up_world)
    : instances_(scene.instances.size()) {
  for (const View& view : views) by_time_.try_emplace(view.settings.time);
  require(by_time_.size() * instances_ <= max_boxes,
          fmt::format("`DatasetRequest::boxes`: its instances and frames make over {} boxes; give fewer frames",
                      max_boxes));
  for (const Mesh& mesh : scene.meshes) mesh_names_.push_back(mesh.name);
  const Animation still;
  std::vector<std::optional<Transform>> of_meshes(scene.meshes.size());
  for (auto& [time, boxes] : by_time_) {
    const Pose pose(scene.animation ? *scene.animation : still, time);
    for (std::size_t i = 0; i < of_meshes.size(); ++i) {
      if (!of_meshes[i] || deforms(scene.meshes[i])) of_meshes[i] = box_of(scene.meshes[i], pose.of(scene.meshes[i]));
    }
    for (std::uint32_t i = 0; i < instances_; ++i) {
      const Instance& instance = scene.instances[i];
      const std::optional<Transform> to_world = pose.to_world(instance);
      if (!to_world || !of_meshes[instance.mesh]) continue;
      const Transform box = *to_world * *of_meshes[instance.mesh];
      const auto turned = [&](std::size_t axis) { return z_up_world ? to_z_up(column(box, axis)) : column(box, axis); };
      boxes.push_back({i, instance.mesh, from_columns(turned(0), turned(1), turned(2), turned(3))});
    }
  }
}

std::string InstanceBoxes::encode(const View& view, std::span<const std::uint32_t> ids) const {
  std::vector<PixelBox> seen(instances_ + 1);
  const std::uint32_t width = view.intrinsics.width;
  for (std::uint32_t pixel = 0; pixel < ids.size(); ++pixel) seen.at(ids[pixel]).add(pixel % width, pixel / width);
  Json all = Json::array();
  for (const auto& [instance, mesh, of_cube] : by_time_.at(view.settings.time)) {
    const PixelBox& own = seen[instance + 1];
    all.push_back({{"instance", instance + 1},
                   {"name", mesh_names_[mesh]},
                   {"pixels", own.pixels},
                   {"box_2d", own.pixels > 0 ? Json(own.edges) : Json()},
                   {"box_3d", describe(of_cube)}});
  }
  return all.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace warpath::dataset
