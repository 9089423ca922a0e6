// Giving a film's devices their guides before a render.
#pragma once

#include <warpath/plan.h>

#include "host/render/film_state.h"
#include "host/render/scene_state.h"

namespace warpath {

// The film must have its sums and its provenance. Returns whether any view is guided, and adds the pilot's time to
// `rendering`. The scene keeps the last guide of a single view, so that more samples of that view need no new pilot.
bool guide_film(DeviceScene::State& scene, Film::State& film, const Plan& plan, Rendering& rendering);

}  // namespace warpath
