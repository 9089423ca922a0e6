#include "host/render/guiding/film_guide.h"

#include <fmt/ranges.h>

#include "host/render/guiding/pilot.h"
#include "host/render/render_scheduler.h"
#include "host/system/concurrently.h"
#include "host/system/stopwatch.h"

namespace warpath {
namespace {

// All that a view's guide depends on.
std::string key_of(const Image& view) {
  const Provenance& made = *view.provenance;
  return fmt::format("{} {}x{} {} {}", made.scene_hash, view.frame_width, view.frame_height, made.seed, made.settings);
}

}  // namespace

bool guide_film(DeviceScene::State& scene, Film::State& film, const Plan& plan, Rendering& rendering) {
  const std::uint64_t end_sample = jobs_of(plan, 1).end;
  // The pilot knows neither media, nor a path's time, nor its world.
  if ((scene.compiled.features & feature::volumes) != 0 || film.views.front().shutter > 0 ||
      scene.residents.front()->view().motion.has_worlds()) {
    if (film.views.front().sampling.guiding == Guiding::on)
      rendering.warnings.emplace_back("`Sampling::guiding` on: media, motion blur and many worlds are not guided");
    return false;
  }
  if (!may_be_guided(scene.compiled, film.views.front(), end_sample)) return false;
  const Stopwatch stopwatch;
  const std::string key = film.views.size() == 1 ? key_of(film.blank(0)) : "";
  const bool is_known = !key.empty() && key == scene.guide_key && scene.guides.front()->lasts_until(end_sample);
  std::vector<std::shared_ptr<const LearnedGuide>> guides = std::exchange(scene.guides, {});
  scene.guide_key.clear();
  if (!is_known) {
    guides.assign(film.devices.size(), nullptr);
    run_concurrently(guides.size(), [&](std::size_t at) {
      const auto learn = [&] {
        guides[at] = std::make_shared<LearnedGuide>(
            learn_guide(*scene.residents[at], film.devices[at].render_view(), film.views, end_sample));
      };
      film.context.state().arena.execute(learn);
    });
  }
  if (!key.empty()) {
    scene.guides = guides;
    scene.guide_key = key;
  }
  bool is_guided = false;
  for (std::size_t at = 0; at < guides.size(); ++at) {
    film.devices[at].set_guide(guides[at]);
    is_guided = is_guided || guides[at]->guide.grids != nullptr;
  }
  if (const std::uint32_t first = guides.front()->first_samples.front(); first < end_sample)
    rendering.guided_from = first;
  rendering.pilot_seconds = stopwatch.seconds();
  return is_guided;
}

}  // namespace warpath
