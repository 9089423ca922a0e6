// Context::render(): the checks that come before any work, and then the upload and the launches.
#include <algorithm>

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/merge.h>
#include <warpath/version.h>

#include "host/distribute/rank_consistency.h"
#include "host/image/job_ranges.h"
#include "host/render/checkpoint_scene.h"
#include "host/render/frame_setup.h"
#include "host/render/gbuffer.h"
#include "host/render/guiding/film_guide.h"
#include "host/render/memory_budget.h"
#include "host/render/render_scheduler.h"
#include "host/render/scene_state.h"
#include "host/render/shading_version.h"

namespace warpath {
namespace {

std::vector<std::string> check_resumable(const Plan& plan, const Image& blank, const DeviceScene::State& scene) {
  const Image& checkpoint = *plan.resume;
  refuse_corrected_scene(checkpoint, plan.resume_name, *blank.provenance, scene.corrections);
  std::vector<std::string> warnings = require_same_render(checkpoint, blank, plan.resume_name, "this render");
  const std::uint64_t pixels = std::uint64_t{blank.width} * blank.height;
  const std::vector wanted{jobs_of(plan, pixels)};
  if (checkpoint.sums || checkpoint.provenance->jobs != wanted) require_sums(checkpoint, plan.resume_name);
  if (!subtract(checkpoint.provenance->jobs, wanted).empty()) {
    throw Error(fmt::format(
        "{} holds the samples {}, and this render is of {}; raise `Plan::samples`, or give the same `Plan::shard`",
        plan.resume_name, describe_samples(checkpoint.provenance->jobs, pixels), describe_samples(wanted, pixels)));
  }
  return warnings;
}

void check_arguments(const Context::State& context, const DeviceScene::State& scene, const Film::State& film,
                     const Plan& plan) {
  validate(plan);
  if (&scene.context.state() != &context || &film.context.state() != &context)
    throw Error("the scene or the film belongs to another Context");
  if (film.views.size() == 1 || (plan.resume == nullptr && !plan.noise_target)) return;
  throw Error(fmt::format("{} needs a film of one view, and this one has {}",
                          plan.noise_target ? "`Plan::noise_target`" : "`Plan::resume`", film.views.size()));
}

// One for each device. Throws if a device or the host cannot have enough memory.
std::vector<ChosenLaunch> choose_launches(Context::State& context, const DeviceScene::State& scene,
                                          const Film::State& film, const Plan& plan, const Workload& workload) {
  std::vector<ChosenLaunch> launches;
  std::uint64_t films_on_host = keeps_sums(plan) ? 1 : 0;
  for (const std::unique_ptr<Device>& device : context.devices()) {
    const PendingUpload upload = scene.residents[launches.size()] ? PendingUpload{} : min_upload(scene.compiled);
    require_device_memory(*device, upload, film.views,
                          launches.emplace_back(choose_launch(*device, plan, workload, plan.benchmark)));
    films_on_host += device->is_gpu() ? 0 : 1;
  }
  if (leads(context.team())) require_host_memory(film.views, films_on_host);
  return launches;
}

// Throws if the ranks differ or the checkpoint is of another render. Returns what is known before the upload.
std::vector<std::string> early_warnings(Context::State& context, const DeviceScene::State& scene, Film::State& film,
                                        const Plan& plan) {
  std::vector<std::string> warnings = scene.compiled.warnings;
  if (!scene.compiled.has_light() && !(scene.moving && scene.moving->has_other_light())) {
    warnings.emplace_back(
        "nothing lights the scene, so the image is black; add a sky with `Lighting::sky_map/sky_radiance`");
  }
  std::ranges::move(choose_shading_version(plan, context.team(), scene.compiled, film), std::back_inserter(warnings));
  if (context.team() != nullptr) {
    require_same_views(context.team(), film.views.size());
    for (std::size_t view = 0; view < film.views.size(); ++view)
      require_same_work(context.team(), film.blank(view), plan);
  }
  if (context.arithmetics != context.first_device().arithmetic()) {
    warnings.push_back(
        fmt::format("the devices ({}) are of different kinds, so the image will not repeat to the bit; "
                    "`DeviceChoice::exact` makes it",
                    context.device_names));
  }
  if (plan.resume != nullptr)
    std::ranges::move(check_resumable(plan, film.blank(0), scene), std::back_inserter(warnings));
  return warnings;
}

Rendering render_film(Context::State& context, DeviceScene::State& scene, Film::State& film, const Plan& plan) {
  check_arguments(context, scene, film, plan);
  film.devices.clear();
  film.finished.reset();
  film.gbuffer.clear();
  film.scene_origin = scene.compiled.geometry.origin;
  const std::vector<std::string> adopted = adopt_checkpoint_visibility(plan, context.team(), scene, film);
  scene.pose(film.views);
  Workload workload = scene.workload(film.views.front(), film.views.size());
  for (const Settings& view : film.views) workload.features |= features_of_view(view);
  const std::vector<ChosenLaunch> launches = choose_launches(context, scene, film, plan, workload);
  film.provenance = {.build = build_name(),
                     .device = context.device_names,
                     .arithmetic = context.arithmetics,
                     .launch = describe(launches[0].report),
                     .scene_hash = scene.hash(),
                     .settings = scene.lighting,
                     .planned_samples = plan.samples.value_or(0)};
  if (scene.moving) film.provenance.settings.merge(scene.moving->describe());
  if (scene.culls() && !scene.culling_suspended)
    film.provenance.settings["culling"] = film.culling_is_unseen ? "unseen" : "on";
  Rendering rendering{.launch = launches[0].report, .warnings = early_warnings(context, scene, film, plan)};
  rendering.warnings.insert(rendering.warnings.end(), adopted.begin(), adopted.end());
  if (plan.on_warning) std::ranges::for_each(rendering.warnings, std::cref(plan.on_warning));

  const bool has_gbuffer = !film.views.front().gbuffer.empty() && leads(context.team());

  // A checkpoint without sums is a complete image, so nothing is traced.
  Team* team = context.team();
  if (!share(team, plan.resume != nullptr && !plan.resume->sums ? "finished" : "").front().empty()) {
    if (plan.on_progress) plan.on_progress({.fraction = 1});
    if (leads(team)) film.provenance = *plan.resume->provenance;
    rendering.image = film.blank(0);
    film.finished = leads(team) ? *plan.resume : rendering.image;
    if (has_gbuffer) {
      scene.prepare(std::span(launches).first(1), plan, workload, rendering);
      const DeviceFilm views(context.first_device(), film.views, scene.compiled);
      if (!trace_gbuffer(scene, views.render_view(), film, plan.cancelled)) rendering.ending = Ending::cancelled;
    }
    rendering.samples_by_device.resize(launches.size());
    rendering.samples_by_rank.resize(team != nullptr ? team->size() : 0);
    return rendering;
  }

  const auto& devices = context.devices();
  const auto check_memory = [&](const Device& device, std::uint64_t tree_bytes) {
    const auto at = std::ranges::find(devices, &device, &std::unique_ptr<Device>::get) - devices.begin();
    require_device_memory(*devices[at], {tree_bytes}, film.views, launches[at]);
  };
  const std::vector<ResidentScene*> scenes = scene.prepare(launches, plan, workload, rendering, check_memory);
  for (const std::unique_ptr<Device>& device : devices) check_memory(*device, 0);  // it may have built a tree itself
  RenderSession session(launches, scenes, scene.trees, film,
                        [&](Device& device) { return choose_launch(device, plan, workload, false); });
  if (guide_film(scene, film, plan, rendering)) {
    workload.features |= feature::guiding;
    session.choose_again([&](Device& device) { return choose_launch(device, plan, workload, plan.benchmark); });
  }
  film.provenance.render_seconds = rendering.pilot_seconds;
  if (!has_gbuffer || trace_gbuffer(scene, film.devices.front().render_view(), film, plan.cancelled)) {
    run_plan(plan, session, rendering);
  } else {
    Plan stopped = plan;
    stopped.cancelled = [] { return true; };
    run_plan(stopped, session, rendering);
    rendering.ending = Ending::cancelled;
  }

  const std::uint64_t end_job = session.done().empty() ? 0 : session.done().back().end;
  if (rendering.guided_from && end_job <= *rendering.guided_from * film.pixels()) rendering.guided_from.reset();
  rendering.launch = session.launch_report();
  film.provenance.launch = describe(rendering.launch);
  rendering.image = film.blank(0);
  rendering.geometry_bytes = scenes[0]->geometry_bytes();
  rendering.peak_device_bytes = devices[0]->peak_bytes();
  return rendering;
}

}  // namespace

Rendering Context::render(DeviceScene& scene, Film& film, const Plan& plan) {
  Rendering rendering;
  std::optional<Plan> on_bvh4;
  if (scene.state().moving && layout_for(plan.tuning) != TreeLayout::bvh4)
    on_bvh4.emplace(plan).tuning.layout = TreeLayout::bvh4;
  together(state_->team(),
           [&] { rendering = render_film(*state_, scene.state(), film.state(), on_bvh4 ? *on_bvh4 : plan); });
  if (on_bvh4) rendering.launch.note = "a scene that moves is traced with `Tuning::layout` bvh4";
  return rendering;
}

}  // namespace warpath
