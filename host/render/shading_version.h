// Keeping samples of shading version 1 apart from those of version 2, wherever the two give different pictures.
#pragma once

#include <warpath/plan.h>
#include <warpath/team.h>

#include "host/render/film_state.h"

namespace warpath {

// Sets the version of the film's views, and the settings that record it. A checkpoint that was made with version 1 goes
// on so, with a warning, which is returned. In a team, every rank calls it.
std::vector<std::string> choose_shading_version(const Plan& plan, Team* team, const CompiledScene& scene,
                                                Film::State& film);

}  // namespace warpath
