#include "host/dataset/output/camera_files.h"

#include <algorithm>

#include <boost/qvm/mat.hpp>
#include <boost/qvm/quat.hpp>
#include <boost/qvm/quat_operations.hpp>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "host/dataset/output/file_names.h"
#include "host/image/codecs/encoders.h"

namespace warpath::dataset {
namespace {

using Json = nlohmann::ordered_json;

bool has_rational_distortion(const Distortion& d) { return d[5] != 0 || d[6] != 0 || d[7] != 0; }

Json intrinsics_json(const Intrinsics& k) {
  Json json{{"fl_x", k.fx},
            {"fl_y", k.fy},
            {"cx", k.cx},
            {"cy", k.cy},
            {"w", k.width},
            {"h", k.height},
            {"camera_angle_x", 2 * std::atan(k.width / (2 * k.fx))}};
  if (k.distortion == Distortion{}) return json;
  constexpr std::array names{"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"};
  for (std::size_t i = 0; i < (has_rational_distortion(k.distortion) ? 8 : 5); ++i)
    json[names.at(i)] = k.distortion.at(i);
  return json;
}

// nerfstudio ignores a frame's value if the file has one too, so the file has only those that all frames share. It
// takes the distortion as one value.
std::string encode_transforms(const DatasetRequest& request, std::span<const View> views,
                              const Normalization& normalization) {
  Intrinsics first = views[0].intrinsics;
  if (std::ranges::any_of(views, [&](const View& view) { return view.intrinsics.distortion != first.distortion; }))
    first.distortion = {};
  Json file = intrinsics_json(first);
  Json frames = Json::array();
  for (const View& view : views) {
    const std::string stem = view_stem(frames.size(), views.size());
    Json& frame =
        frames.emplace_back(Json{{"file_path", stem + main_suffix(request)}, {"transform_matrix", view.pose}});
    if (request.settings.gbuffer.contains(GBufferLayer::depth))
      frame["depth_file_path"] = stem + suffix_of(GBufferLayer::depth);
    if (request.boxes) frame["boxes_file_path"] = stem + boxes_suffix;
    if (view.frame) frame.update({{"view", view.number}, {"frame", *view.frame}});
    if (view.frame || view.settings.time != 0) frame["time"] = view.settings.time;
    frame.update(intrinsics_json(view.intrinsics));
    for (auto shared = file.begin(); shared != file.end();)
      shared = frame.value(shared.key(), Json()) == shared.value() ? std::next(shared) : file.erase(shared);
  }
  file.update({{"aabb", std::array{Double3{-0.5, -0.5, -0.5}, Double3{0.5, 0.5, 0.5}}},
               {"scale", normalization.scale},
               {"offset", normalization.offset},
               {"seed", views[0].settings.seed},
               {"frames", std::move(frames)}});
  return file.dump(1) + '\n';
}

Double4x4 world_to_camera_of(const View& view, CameraAxes axes) {
  return world_to_camera(camera_from_camera_to_world(view.intrinsics, view.pose, CameraAxes::opengl), axes);
}

std::string colmap_camera(std::size_t id, const Intrinsics& k) {
  const std::span<const double> all = k.distortion;
  const std::size_t count = k.distortion == Distortion{}                           ? 0
                            : all[4] != 0 || has_rational_distortion(k.distortion) ? 8
                                                                                   : 4;
  return fmt::format("{} {} {} {} {} {} {} {}{}{}\n", id, std::array{"PINHOLE", "OPENCV", "FULL_OPENCV"}.at(count / 4),
                     k.width, k.height, k.fx, k.fy, k.cx, k.cy, count > 0 ? " " : "", fmt::join(all.first(count), " "));
}

// An empty line follows, for the image's points.
std::string colmap_image(std::size_t id, std::size_t camera, const View& view, const std::string& name) {
  const Double4x4 pose = world_to_camera_of(view, CameraAxes::opencv);
  boost::qvm::mat<double, 3, 3> rotation{};
  for (std::size_t row = 0; row < 3; ++row) std::copy_n(pose[row].begin(), 3, rotation.a[row]);
  const auto quaternion = boost::qvm::convert_to<boost::qvm::quat<double>>(rotation);
  return fmt::format("{} {} {} {} {} {} {}\n\n", id, fmt::join(quaternion.a, " "), pose[0][3], pose[1][3], pose[2][3],
                     camera, name);
}

void add_colmap(const DatasetRequest& request, std::span<const View> views, std::map<std::string, std::string>& files) {
  std::string& cameras = files["sparse/0/cameras.txt"] = "# CAMERA_ID MODEL WIDTH HEIGHT PARAMS[]\n";
  std::string& images = files["sparse/0/images.txt"] =
      "# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, then POINTS2D[]\n";
  files["sparse/0/points3D.txt"] = "# There are no points.\n";
  std::map<std::string, std::size_t> ids;
  for (std::size_t i = 0; i < views.size(); ++i) {
    const auto [camera, is_new] = ids.try_emplace(colmap_camera(0, views[i].intrinsics), ids.size() + 1);
    if (is_new) cameras += colmap_camera(camera->second, views[i].intrinsics);
    images += colmap_image(i + 1, camera->second, views[i], view_stem(i, views.size()) + main_suffix(request));
  }
}

// Blender's world-to-camera matrix, in its own single precision.
std::string encode_zero123_pose(const View& view) {
  const Double4x4 pose = world_to_camera_of(view, CameraAxes::opengl);
  std::array<float, 12> rows{};
  for (std::size_t i = 0; i < rows.size(); ++i) rows.at(i) = static_cast<float>(pose.at(i / 4).at(i % 4));
  return encode_npy(std::as_bytes(std::span(rows)), NpyType::float32, {3, 4});
}

}  // namespace

std::map<std::string, std::string> encode_cameras(const DatasetRequest& request, std::span<const View> views,
                                                  const Normalization& normalization) {
  std::map<std::string, std::string> files{{transforms_name, encode_transforms(request, views, normalization)}};
  if (request.colmap) add_colmap(request, views, files);
  for (std::size_t i = 0; request.layout == DatasetLayout::zero123 && i < views.size(); ++i)
    files[view_stem(i, views.size()) + ".npy"] = encode_zero123_pose(views[i]);
  return files;
}

}  // namespace warpath::dataset
