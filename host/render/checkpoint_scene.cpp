#include "host/render/checkpoint_scene.h"

#include <algorithm>

#include <fmt/ranges.h>

#include <warpath/error.h>
#include <warpath/team.h>

#include "host/render/film_state.h"
#include "host/render/frame_setup.h"
#include "host/render/scene_state.h"
#include "host/scene/staging/clipping.h"
#include "host/scene/staging/sky.h"

namespace warpath {
namespace {

// Empty if there is no checkpoint, or it does not say.
std::string recorded_sky(const std::vector<std::string>& checkpoints) {
  const auto file =
      std::ranges::find_if(checkpoints, [](const std::string& name) { return std::filesystem::exists(name); });
  if (file == checkpoints.end()) return {};
  return read_colour(*file).provenance.value_or(Provenance{}).settings["env"];
}

}  // namespace

void adopt_checkpoint_sky(const RenderRequest& request, const std::vector<std::string>& checkpoints, Team* team,
                          StagedScene& staged) {
  const bool has_own_sky = staged.file_samples.has_value();
  if (!request.resume || has_own_sky || sky_is_given(request.scene.staging, request.scene.lighting)) return;
  const std::string sky = share(team, leads(team) ? recorded_sky(checkpoints) : "").front();
  if (!sky.empty())
    keep_checkpoint_sky(sky != describe(Lighting{})["env"], staged.scene, staged.lighting, staged.notes);
}

std::vector<std::string> adopt_checkpoint_visibility(const Plan& plan, Team* team, DeviceScene::State& scene,
                                                     Film::State& film) {
  std::vector<std::string> warnings;
  const auto lacks = [&](const char* setting) {
    const bool is_absent =
        plan.resume != nullptr && plan.resume->provenance && !plan.resume->provenance->settings.contains(setting);
    return !share(team, is_absent ? setting : "").front().empty();
  };
  const auto leaves_out = [&](const char* setting, bool is_used, const char* feature) {
    if (!lacks(setting) || !is_used) return false;
    warnings.push_back(fmt::format("{} was made without {}, and goes on so", plan.resume_name, feature));
    return true;
  };
  scene.suspend_culling(leaves_out("culling", scene.culls(), "back-face culling"));
  for (Settings& view : film.views) view.sampling = film.given_sampling;
  Sampling& sampling = film.views.front().sampling;
  if (lacks("guiding") && sampling.guiding == Guiding::automatic) sampling.guiding = Guiding::off;
  if (lacks("roulette") && sampling.roulette == Roulette::automatic) sampling.roulette = Roulette::throughput;
  Camera& camera = film.views.front().camera;
  if (leaves_out("clip", has_clipping_planes(film.views.front()), "clipping planes")) remove_planes(camera);
  return warnings;
}

void refuse_corrected_scene(const Image& checkpoint, const std::string& name, const Provenance& current,
                            const std::vector<std::string>& corrections) {
  const std::optional<Provenance>& made = checkpoint.provenance;
  if (!made || made->scene_hash == current.scene_hash || made->build == current.build || corrections.empty()) return;
  throw Error(fmt::format(
      "{} and this render differ in their scene. If the model has not changed, the cause is that it is now imported "
      "differently: {}. The checkpoint is left as it is, and still opens and merges; finish it with warpath {}, or "
      "start again in another file",
      name, fmt::join(corrections, "; "), made->build));
}

}  // namespace warpath
