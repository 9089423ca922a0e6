// Python never changes a Scene, so any number of threads may read one.
#include <warpath/animation.h>
#include <warpath/names.h>
#include <warpath/placement.h>
#include <warpath/scene_file.h>

#include "host/compile/source_ids.h"
#include "host/python/binding/arrays.h"
#include "host/python/binding/assemble.h"
#include "host/python/binding/errors.h"
#include "host/python/binding/images.h"
#include "host/python/binding/interpreter.h"
#include "host/scene/media.h"

namespace warpath::python {
namespace {

// An attribute that is not given is empty.
Scene make_scene(const Input<double>& vertices, const Input<std::uint32_t>& faces, const Input<float>& normals,
                 const Input<float>& uvs, const Input<float>& colors, const Material& material,
                 const std::vector<const Bitmap*>& bitmaps, std::vector<Medium> media) {
  return checking_arguments([&] {
    return scene_of_primitive({.triangles = to_vector<std::array<std::uint32_t, 3>>(faces),
                               .normals = to_vector<Float3>(normals),
                               .uvs = {to_vector<Float2>(uvs), {}},
                               .colors = to_vector<Float4>(colors)},
                              to_vector<Double3>(vertices), material, copies_of(bitmaps), std::move(media));
  });
}

// `maps` is [N,3,4].
Scene combine_scenes(const std::vector<const Scene*>& scenes, const Input<double>& maps) {
  const auto rows = to_vector<decltype(Transform::rows)>(maps);
  std::vector<Placement> placements;
  placements.reserve(scenes.size());
  for (std::size_t i = 0; i < scenes.size(); ++i) placements.push_back({scenes[i], {rows.at(i)}});
  return checking_arguments([&] { return combine(placements); });
}

std::tuple<Scene, double, Double3> normalized(const Scene& scene) {
  Scene copy = scene;
  const Normalization done = normalize_scene(copy);
  return {std::move(copy), done.scale, done.offset};
}

Scene with_fog(const Scene& scene, float extinction, const Float3& albedo, float anisotropy) {
  Scene copy = scene;
  add_fog(copy, {extinction, albedo, anisotropy}, bounding_box(copy));
  return copy;
}

// `index` may be one past the scene's media, for the medium that is `added`.
Scene with_camera_medium(const Scene& scene, std::optional<std::uint32_t> index, const std::vector<Medium>& added) {
  Scene copy = scene;
  copy.media.insert(copy.media.end(), added.begin(), added.end());
  copy.camera_medium = index;
  return copy;
}

std::pair<Double3, Double3> bounds(const Scene& scene) {
  const BoundingBox box = bounding_box(scene);
  return {box.low, box.high};
}

nb::tuple clip_of(const AnimationClip& clip) { return nb::make_tuple(text(clip.name), clip.duration); }

std::vector<nb::tuple> clips_of(const Scene& scene) {
  std::vector<nb::tuple> clips;
  std::ranges::transform(scene.clips, std::back_inserter(clips), clip_of);
  return clips;
}

Scene still_at(const Scene& scene, double time) {
  return checking_arguments([&] { return scene_at(scene, time); });
}

Scene all_dynamic(Scene scene) {
  for (Instance& instance : scene.instances) instance.dynamic = true;
  return scene;
}

nb::object transforms_of(const Scene& scene) {
  std::vector<decltype(Transform::rows)> maps(scene.instances.size());
  for (std::size_t i = 0; i < maps.size(); ++i) maps[i] = scene.instances[i].to_world.rows;
  return to_numpy<double>(std::move(maps), {scene.instances.size(), 3, 4});
}

nb::dict mesh_of(const Scene& scene) {
  WorldMesh mesh = without_gil([&] { return flatten(scene); });
  const std::size_t vertices = mesh.vertices.size();
  const std::size_t faces = mesh.faces.size();
  const auto attribute = [&]<std::size_t Size>(std::vector<std::array<float, Size>>& items) -> nb::object {
    if (items.empty()) return nb::none();
    return to_numpy<float>(std::move(items), {vertices, Size});
  };
  nb::dict arrays;
  arrays["vertices"] = to_numpy<double>(std::move(mesh.vertices), {vertices, 3});
  arrays["faces"] = to_numpy<std::int64_t>(std::move(mesh.faces), {faces, 3});
  arrays["normals"] = attribute(mesh.normals);
  arrays["uv"] = attribute(mesh.uvs);
  arrays["colors"] = attribute(mesh.colors);
  arrays["instance"] = to_numpy<std::int32_t>(std::move(mesh.instance), {faces});
  arrays["material"] = to_numpy<std::int32_t>(std::move(mesh.material), {faces});
  arrays["triangle"] = to_numpy<std::int32_t>(std::move(mesh.triangle), {faces});
  return arrays;
}

// The size, the crop, the samples, the bounces, the filter, the clamp, the lens, and whether it is transparent.
using SetupValues = std::tuple<std::array<std::uint32_t, 2>, std::optional<std::array<std::uint32_t, 4>>, std::uint64_t,
                               std::uint32_t, std::string, std::optional<float>, double, double, bool>;

std::tuple<Scene, std::optional<SetupValues>, std::optional<Lighting>> load(
    const std::filesystem::path& file, const std::optional<std::filesystem::path>& confine,
    const std::optional<std::string>& variant, const std::map<std::string, std::string>& defines,
    const std::optional<std::string>& animation) {
  auto [scene, setup] =
      load_scene_file(file, {.confine = confine, .variant = variant, .defines = defines, .animation = animation});
  if (!setup) return {std::move(scene), std::nullopt, std::nullopt};
  const Settings& own = setup->settings;
  std::optional<std::array<std::uint32_t, 4>> crop;
  if (own.crop) crop = {own.crop->left, own.crop->top, own.crop->width, own.crop->height};
  SetupValues values({own.width, own.height}, crop, setup->samples, own.max_bounces, name_of(own.filter), own.clamp,
                     own.aperture, own.focus_distance, own.transparent);
  std::optional<Lighting> sky;
  if (setup->has_lights) sky = std::move(setup->lighting);
  return {std::move(scene), std::move(values), std::move(sky)};
}

}  // namespace

void bind_scenes(nb::module_& module) {
  const nb::call_guard<ReleasedGil> released;

  nb::class_<Scene>(module, "Scene")
      .def("bounds", bounds, released)
      .def("normalized", normalized, released)
      .def("with_fog", with_fog, released)
      .def("with_camera_medium", with_camera_medium, nb::arg().none(), nb::arg(), released)
      .def("camera_medium", [](const Scene& scene) { return scene.camera_medium; })
      .def(
          "media", [](const Scene& scene) -> const std::vector<Medium>& { return scene.media; },
          nb::rv_policy::reference_internal)
      .def("clips", clips_of)
      .def("clip", [](const Scene& scene) { return scene.animation ? clip_of(scene.animation->clip) : nb::tuple(); })
      .def("at", still_at, released)
      .def("all_dynamic", all_dynamic, released)
      .def("transforms", transforms_of)
      .def("mesh", mesh_of)
      .def("instances", [](const Scene& scene) { return scene.instances.size(); })
      .def("materials", [](const Scene& scene) { return scene.materials; })
      .def("material_ids", material_ids_of)
      .def("lights", [](const Scene& scene) { return scene.lights; })
      .def("warnings", [](const Scene& scene) { return messages(scene.warnings); })
      .def("variants", [](const Scene& scene) { return messages(scene.variants); })
      .def(
          "bitmaps", [](const Scene& scene) -> const std::vector<Bitmap>& { return scene.bitmaps; },
          nb::rv_policy::reference_internal)
      .def("require_attributes", [](const Scene& scene, const std::map<std::uint32_t, Material>& materials) {
        checking_arguments([&] { require_attributes(scene, materials); });
      });
  module.def("load_scene", load, released);
  module.def("make_scene", make_scene, released);
  module.def("combine", combine_scenes, released);
}

}  // namespace warpath::python
