// Context and DeviceScene. The package holds a context's lock during every call on it or on one of its scenes.
#include <warpath/context.h>
#include <warpath/names.h>

#include "host/python/binding/cameras.h"
#include "host/python/binding/errors.h"
#include "host/python/binding/images.h"
#include "host/python/binding/interpreter.h"
#include "host/python/binding/tensors.h"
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
};

// What one call traces. View i has the seed + i.
struct Batch {
  Settings settings;
  Plan plan;
  const Cameras* cameras;
};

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
  choose_sky({}, scene, lighting, notes);
  return lighting;
}

SharedScene compile(const SharedContext& shared, const Scene& scene, const Lighting& lighting) {
  return {shared.context,
          owned_by_this_process(checking_arguments([&] { return DeviceScene(*shared.context, scene, lighting); }))};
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

// Calls develop(film) with the GIL released. Returns its result, and the render's warnings.
template <typename Develop>
auto trace(const SharedScene& shared, const Batch& batch, const Develop& develop) {
  Interruption interruption;
  std::vector<std::string> warnings;
  auto developed = without_gil([&] {
    std::vector<Settings> views(batch.cameras->all.size(), batch.settings);
    for (std::size_t view = 0; view < views.size(); ++view) {
      views[view].camera = batch.cameras->all[view];
      views[view].seed += view;
    }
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
                                                                  const std::map<std::string, nb::ndarray<>>& into) {
  FrameRequest request{.radiance = radiance, .rgba = rgba, .display = display_of(exposure, tone_map)};
  for (const auto& [name, tensor] : into) request.into[name] = borrow(tensor, name);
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

void set_materials(const SharedScene& shared, const std::vector<Material>& materials,
                   const std::optional<std::vector<const Bitmap*>>& bitmaps) {
  checking_arguments([&] {
    if (bitmaps) return shared.scene->set_materials(materials, copies_of(*bitmaps));
    shared.scene->set_materials(materials);
  });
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

  const nb::class_<Batch> batch(module, "Batch");
  module.def("make_batch", make_batch, nb::keep_alive<0, 1>());

  nb::class_<SharedScene>(module, "DeviceScene")
      .def("render_frames", render_frames)
      .def("render_images", render_images)
      .def("set_sky", setter(&DeviceScene::set_sky), released)
      .def("set_sky_rotation", setter(&DeviceScene::set_sky_rotation))
      .def("set_lights", setter(&DeviceScene::set_lights), released)
      .def("set_materials", set_materials, released);
}

}  // namespace warpath::python
