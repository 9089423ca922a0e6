// Context and DeviceScene. The package holds a context's lock during every call on it or on one of its scenes.
#include <warpath/context.h>
#include <warpath/names.h>

#include "host/python/binding/cameras.h"
#include "host/python/binding/errors.h"
#include "host/python/binding/images.h"
#include "host/python/binding/interpreter.h"
#include "host/python/binding/tensors.h"
#include "host/scene/animation/frames.h"
#include "host/scene/staging/sky.h"
#include "host/scene/staging/sky_presets.h"

namespace warpath::python {
namespace {

struct SharedContext {
  std::shared_ptr<Context> context;
};

struct SharedScene {
  std::shared_ptr<Context> context;
  std::shared_ptr<DeviceScene> scene;
  std::vector<std::optional<std::uint32_t>> material_nodes;  // Python's materials have none
};

// What one call traces. View i has the seed + i.
struct Batch {
  Settings settings;
  Plan plan;
  const Cameras* cameras;

  // Each is empty, or has one for each camera.
  std::vector<std::uint32_t> worlds;
  std::vector<Camera> end_cameras, next_cameras, previous_cameras;

  Settings view(std::size_t index) const {
    Settings own = settings;
    own.camera = cameras->all[index];
    own.seed += index;
    if (!worlds.empty()) own.world = worlds.at(index);
    if (!end_cameras.empty()) own.shutter_cameras = {end_cameras.at(index)};
    if (!next_cameras.empty()) own.next_camera = next_cameras.at(index);
    if (!previous_cameras.empty()) own.previous_camera = previous_cameras.at(index);
    return own;
  }
};

void set_motion(Batch& batch, double time, double shutter, double fps, std::vector<std::uint32_t> worlds,
                const Cameras* end, const Cameras* next, const Cameras* previous) {
  std::tie(batch.settings.time, batch.settings.shutter, batch.settings.fps) = std::tuple(time, shutter, fps);
  batch.worlds = std::move(worlds);
  if (end != nullptr) batch.end_cameras = end->all;
  if (next != nullptr) batch.next_cameras = next->all;
  if (previous != nullptr) batch.previous_cameras = previous->all;
}

void set_sampling(Batch& batch, const std::string& guiding, const std::string& roulette, const std::string& sampler,
                  const std::string& strategy) {
  batch.settings.sampling = {
      named(names_of(Guiding{}), guiding, "guiding"), named(names_of(Roulette{}), roulette, "roulette"),
      named(names_of(Sequence{}), sampler, "sampler"), named(names_of(Strategy{}), strategy, "strategy")};
}

SharedContext open_context(const std::string& kind, std::optional<int> index, std::optional<int> threads, bool exact,
                           std::optional<std::uint64_t> max_memory) {
  using Kind = DeviceChoice::Kind;
  const DeviceChoice choice{
      .kind = named<Kind>({{"auto", Kind::automatic}, {"cpu", Kind::cpu}, {"cuda", Kind::cuda}}, kind, "device"),
      .index = index,
      .threads = threads,
      .exact = exact,
      .max_memory = max_memory};
  Context context = checking_arguments([&] { return Context(choice); });
  context.device_name();  // waits for the device
  return {owned_by_this_process(std::move(context))};
}

Lighting make_lighting(const Bitmap* map, const Float3& radiance, float scale, float rotation) {
  return {.sky_map = map != nullptr ? std::optional(*map) : std::nullopt,
          .sky_radiance = radiance,
          .sky_scale = scale,
          .sky_rotation = rotation};
}

Lighting default_lighting(const Scene& scene) {
  Lighting lighting;
  std::vector<std::string> notes;
  std::optional<Scene> copy = scene.animation ? std::optional(scene) : std::nullopt;
  std::optional<FirstPose> pose;
  if (copy) pose.emplace(*copy);
  choose_sky({}, copy ? *copy : scene, lighting, notes);
  return lighting;
}

SharedScene compile(const SharedContext& shared, const Scene& scene, const Lighting& lighting) {
  SharedScene compiled{
      shared.context,
      owned_by_this_process(checking_arguments([&] { return DeviceScene(*shared.context, scene, lighting); }))};
  for (const Material& material : scene.materials) compiled.material_nodes.push_back(material.node);
  return compiled;
}

Batch make_batch(const Cameras& cameras, std::uint64_t samples, std::uint64_t seed,
                 const std::vector<std::string>& gbuffer, bool transparent, std::uint32_t max_bounces,
                 const std::string& filter, std::optional<float> clamp, double aperture, double focus_distance,
                 bool single_scatter, const std::string& specialize) {
  const Intrinsics& first = *cameras.all.at(0).intrinsics;
  Batch batch{.settings = {.width = first.width,
                           .height = first.height,
                           .aperture = aperture,
                           .focus_distance = focus_distance,
                           .filter = named(names_of(PixelFilter{}), filter, "filter"),
                           .seed = seed,
                           .max_bounces = max_bounces,
                           .clamp = clamp,
                           .single_scatter = single_scatter,
                           .transparent = transparent},
              .plan = {.samples = samples,
                       .tuning = {.specialize = named(names_of(Specialize{}), specialize, "specialize")},
                       .progressive = false},
              .cameras = &cameras};
  for (const std::string& name : gbuffer)
    batch.settings.gbuffer.insert(named(names_of(GBufferLayer{}), name, "gbuffer"));
  checking_arguments([&] { validate(batch.plan); });
  for (const Camera& camera : cameras.all) {
    if (camera.intrinsics->width != first.width || camera.intrinsics->height != first.height)
      refuse("the cameras differ in size; render each size by itself, or use Cameras.resized()");
  }
  return batch;
}

void set_compositing(Batch& batch, bool shadow_catcher, bool transparent_glass) {
  batch.settings.shadow_catcher = shadow_catcher;
  batch.settings.transparent_glass = transparent_glass;
  batch.settings.transparent |= shadow_catcher || transparent_glass;
}

// Calls develop(film) with the GIL released. Returns its result, and the render's warnings.
template <typename Develop>
auto trace(const SharedScene& shared, const Batch& batch, const Develop& develop) {
  Interruption interruption;
  std::vector<std::string> warnings;
  auto developed = without_gil([&] {
    std::vector<Settings> views(batch.cameras->all.size());
    for (std::size_t view = 0; view < views.size(); ++view) views[view] = batch.view(view);
    Film film = checking_arguments([&] { return Film(*shared.context, std::move(views)); });
    Plan plan = batch.plan;
    plan.cancelled = [&] { return interruption.poll(); };
    Rendering rendering = shared.context->render(*shared.scene, film, plan);
    interruption.rethrow();
    warnings = std::move(rendering.warnings);
    if (!rendering.launch.note.empty()) warnings.push_back(rendering.launch.note);
    return develop(film);
  });
  return std::pair(std::move(developed), messages(warnings));
}

std::pair<std::map<std::string, Tensor>, nb::tuple> render_frames(const SharedScene& shared, const Batch& batch,
                                                                  bool radiance, bool rgba, float exposure,
                                                                  const std::string& tone_map,
                                                                  std::optional<float> white_balance,
                                                                  const std::map<std::string, nb::ndarray<>>& into) {
  FrameRequest request{.radiance = radiance, .rgba = rgba, .display = display_of(exposure, tone_map, white_balance)};
  for (const auto& [name, tensor] : into) request.into[name] = borrow(tensor, "out[\"" + name + "\"]");
  return trace(shared, batch, [&](const Film& film) {
    std::map<std::string, Tensor> tensors;
    for (auto& [name, array] : checking_arguments([&] { return film.frames(request); })) {
      if (!into.contains(name)) tensors.emplace(name, std::move(array));
    }
    return tensors;
  });
}

std::pair<std::vector<Image>, nb::tuple> render_images(const SharedScene& shared, const Batch& batch) {
  return trace(shared, batch, [](const Film& film) {
    std::vector<Image> images(film.views());
    for (std::size_t view = 0; view < images.size(); ++view) images[view] = film.image(view);
    return images;
  });
}

template <typename... Argument>
auto setter(void (DeviceScene::*set)(Argument...)) {
  return [set](const SharedScene& shared, Argument... arguments) {
    checking_arguments([&] { (*shared.scene.*set)(std::forward<Argument>(arguments)...); });
  };
}

void set_materials(const SharedScene& shared, std::vector<Material> materials,
                   const std::optional<std::vector<const Bitmap*>>& bitmaps) {
  for (std::size_t i = 0; i < materials.size(); ++i) materials[i].node = shared.material_nodes.at(i);
  checking_arguments([&] {
    if (bitmaps) return shared.scene->set_materials(materials, copies_of(*bitmaps));
    shared.scene->set_materials(materials);
  });
}

void set_worlds(const SharedScene& shared, const nb::ndarray<>& tensor) {
  DeviceArray poses = borrow(tensor, "poses");
  if (poses.shape.size() == 3) poses.shape.insert(poses.shape.begin(), 1);
  const ReleasedGil released;
  checking_arguments([&] { shared.scene->set_worlds(poses); });
}

void set_world_sky(const SharedScene& shared, const std::vector<std::uint32_t>& worlds, const Lighting& lighting) {
  checking_arguments([&] { shared.scene->set_world_sky(worlds, lighting); });
}

void set_world_lights(const SharedScene& shared, const std::vector<std::uint32_t>& worlds,
                      const std::vector<Light>& lights, float scale) {
  checking_arguments([&] { shared.scene->set_world_lights(worlds, lights, scale); });
}

}  // namespace

void bind_renderer(nb::module_& module) {
  const nb::call_guard<ReleasedGil> released;

  nb::class_<SharedContext>(module, "Context")
      .def("gpu", [](const SharedContext& shared) { return shared.context->gpu(); })
      .def("name", [](const SharedContext& shared) { return text(shared.context->device_name()); })
      .def("fallback_reason", [](const SharedContext& shared) { return text(shared.context->fallback_reason()); })
      .def("compile", compile, released);
  module.def("open_context", open_context, released);

  const nb::class_<Lighting> lighting(module, "Lighting");
  module.def("make_lighting", make_lighting, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), released);
  module.def("default_lighting", default_lighting, released);
  module.def(
      "make_sky", [](bool studio) { return make_sky(studio ? SkyPreset::studio : SkyPreset::neutral); }, released);

  nb::class_<Batch>(module, "Batch")
      .def("set_sampling", set_sampling)
      .def("set_compositing", set_compositing)
      .def("set_motion", set_motion, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
           nb::arg().none());
  module.def("make_batch", make_batch, nb::keep_alive<0, 1>());

  nb::class_<SharedScene>(module, "DeviceScene")
      .def("render_frames", render_frames)
      .def("render_images", render_images)
      .def("set_sky", setter(&DeviceScene::set_sky), released)
      .def("set_sky_rotation", setter(&DeviceScene::set_sky_rotation))
      .def("set_lights", setter(&DeviceScene::set_lights), released)
      .def("set_materials", set_materials, released)
      .def("set_worlds", set_worlds)
      .def("worlds", [](const SharedScene& shared) { return shared.scene->worlds(); })
      .def("set_world_sky", set_world_sky, released)
      .def("set_world_lights", set_world_lights, released);
}

}  // namespace warpath::python
