#include "host/render/motion/clip_exposure.h"

#include <algorithm>

#include "host/image/display/exposure.h"

namespace warpath {

float choose_clip_exposure(Context& context, DeviceScene& scene, Settings view, double duration, Tuning tuning) {
  constexpr std::uint32_t longest_side = 64;
  constexpr std::uint64_t samples = 16;
  const std::uint32_t reduction = (std::max(view.width, view.height) + longest_side - 1) / longest_side;
  for (std::uint32_t* side : {&view.width, &view.height}) *side = (*side + reduction - 1) / reduction;
  view.crop.reset();
  view.layers.clear();
  view.gbuffer.clear();
  view.shutter = 0;
  view.sampling.guiding = Guiding::off;
  if (tuning.specialize == Specialize::on) tuning.specialize = Specialize::automatic;

  const int times = duration > 0 ? 5 : 1;
  std::vector<float> exposures;
  for (int i = 0; i < times; ++i) {
    view.time = duration * (i + 0.5) / times;
    Film film(context, {view});
    context.render(scene, film, {.samples = samples, .tuning = tuning, .progressive = false});
    const Image image = film.image();
    if (!image.channels.empty() && mean_radiance(image) > 0) exposures.push_back(choose_exposure(image));
  }
  std::ranges::sort(exposures);
  return exposures.empty() ? 0 : exposures[(exposures.size() - 1) / 2];
}

}  // namespace warpath
