#include "host/python/binding/cameras.h"

#include <warpath/cameras.h>

#include "host/python/binding/arrays.h"
#include "host/python/binding/errors.h"
#include "host/python/binding/interpreter.h"

namespace warpath::python {
namespace {

using Size = std::array<std::uint32_t, 2>;

CameraAxes axes_named(const std::string& name) {
  return named<CameraAxes>({{"opencv", CameraAxes::opencv}, {"opengl", CameraAxes::opengl}}, name, "axes");
}

template <typename Make>
Cameras make_each(std::size_t count, const Make& make) {
  Cameras cameras;
  cameras.all.reserve(count);
  try {
    while (cameras.all.size() < count) cameras.all.push_back(make(cameras.all.size()));
  } catch (const Error& error) {
    refuse("camera " + std::to_string(cameras.all.size()) + ": " + error.what());
  }
  return cameras;
}

Cameras from_opencv(const Input<double>& k, const Input<double>& pose, const Input<double>& distortion, Size size,
                    bool to_world, const std::string& axes_name) {
  const CameraAxes axes = axes_named(axes_name);
  const auto ks = to_vector<Double3x3>(k);
  const auto poses = to_vector<Double4x4>(pose);
  const auto distortions = to_vector<Distortion>(distortion);
  const auto place = to_world ? camera_from_camera_to_world : camera_from_world_to_camera;
  return make_each(poses.size(), [&](std::size_t i) {
    return place(intrinsics_from_opencv(ks.at(i), size[0], size[1], distortions.at(i)), poses[i], axes);
  });
}

Cameras from_opengl(const Input<double>& projection, const Input<double>& view, Size size) {
  const auto projections = to_vector<Double4x4>(projection);
  const auto views = to_vector<Double4x4>(view);
  return make_each(views.size(),
                   [&](std::size_t i) { return camera_from_opengl(projections.at(i), views[i], size[0], size[1]); });
}

Cameras on_sphere(std::uint32_t count, const std::string& pattern, std::uint64_t seed, std::array<double, 2> elevation,
                  const Double3& center, std::optional<double> distance, double radius, Size size, double fov) {
  const SphereViews views{
      .count = count,
      .pattern = named<SpherePattern>(
          {{"fibonacci", SpherePattern::fibonacci}, {"random", SpherePattern::random}, {"ring", SpherePattern::ring}},
          pattern, "pattern"),
      .seed = seed,
      .min_elevation = elevation[0],
      .max_elevation = elevation[1],
      .center = center,
      .distance = distance,
      .subject_radius = radius,
      .width = size[0],
      .height = size[1],
      .fov = fov};
  return {checking_arguments([&] { return sphere_cameras(views); })};
}

Cameras resized(std::vector<Camera> cameras, Size size) {
  for (Camera& camera : cameras) camera.intrinsics = intrinsics_of(camera, size[0], size[1]);
  return {std::move(cameras)};
}

// A row for each camera: width, height, fx, fy, cx, cy, whether it is orthographic, and the distortion.
nb::object intrinsics(const Cameras& cameras) {
  std::vector<double> rows;
  for (const Camera& camera : cameras.all) {
    const Intrinsics& own = *camera.intrinsics;
    rows.insert(rows.end(), {static_cast<double>(own.width), static_cast<double>(own.height), own.fx, own.fy, own.cx,
                             own.cy, camera.orthographic_height > 0 ? 1.0 : 0.0});
    rows.insert(rows.end(), own.distortion.begin(), own.distortion.end());
  }
  return to_numpy<double>(std::move(rows), {cameras.all.size(), 7 + Distortion().size()});
}

nb::object poses(const Cameras& cameras, bool to_world, const std::string& axes_name) {
  const CameraAxes axes = axes_named(axes_name);
  std::vector<Double4x4> matrices;
  matrices.reserve(cameras.all.size());
  for (const Camera& camera : cameras.all)
    matrices.push_back(to_world ? camera_to_world(camera, axes) : world_to_camera(camera, axes));
  return to_numpy<double>(std::move(matrices), {cameras.all.size(), 4, 4});
}

Cameras select(const Cameras& cameras, const Input<std::int64_t>& indices) {
  return make_each(indices.size(), [&](std::size_t i) { return cameras.all.at(indices.data()[i]); });
}

Cameras joined(Cameras first, const Cameras& second) {
  first.all.insert(first.all.end(), second.all.begin(), second.all.end());
  return first;
}

nb::tuple names(const Cameras& cameras) {
  nb::list list;
  for (const Camera& camera : cameras.all) list.append(text(camera.name));
  return nb::tuple(list);
}

// Every field, so that a pickled camera renders the same bits.
using CameraState = std::tuple<nb::bytes, Double3, Double3, Double3, std::array<double, 9>, Size, Distortion>;

std::vector<CameraState> state_of(const Cameras& cameras) {
  std::vector<CameraState> states;
  states.reserve(cameras.all.size());
  for (const auto& [name, eye, forward, up, fov, aspect, height, znear, zfar, own, node] : cameras.all) {
    states.emplace_back(nb::bytes(name.data(), name.size()), eye, forward, up,
                        std::array{fov, aspect, height, znear, zfar, own->fx, own->fy, own->cx, own->cy},
                        Size{own->width, own->height}, own->distortion);
  }
  return states;
}

Cameras from_state(const std::vector<CameraState>& states) {
  return make_each(states.size(), [&](std::size_t i) {
    const auto& [name, eye, forward, up, numbers, size, distortion] = states[i];
    const auto [fov, aspect, height, znear, zfar, fx, fy, cx, cy] = numbers;
    const Intrinsics own{size[0], size[1], fx, fy, cx, cy, distortion};
    return Camera{{name.c_str(), name.size()}, eye, forward, up, fov, aspect, height, znear, zfar, own};
  });
}

}  // namespace

void bind_cameras(nb::module_& module) {
  nb::class_<Cameras>(module, "Cameras")
      .def("__len__", [](const Cameras& cameras) { return cameras.all.size(); })
      .def("intrinsics", intrinsics)
      .def("poses", poses)
      .def("names", names)
      .def("state", state_of)
      .def("select", select)
      .def("joined", joined)
      .def("resized", [](const Cameras& cameras, Size size) { return resized(cameras.all, size); });
  module.def("cameras_from_opencv", from_opencv);
  module.def("cameras_from_state", from_state);
  module.def("cameras_from_opengl", from_opengl);
  module.def("cameras_on_sphere", on_sphere);
  module.def("cameras_of_scene", [](const Scene& scene, Size size) { return resized(scene.cameras, size); });
  module.def(
      "load_poses",
      [](const std::filesystem::path& path, std::optional<Size> size) { return Cameras{load_poses(path, size)}; },
      nb::call_guard<ReleasedGil>());
}

}  // namespace warpath::python
