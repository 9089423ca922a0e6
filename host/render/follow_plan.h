// Cutting a plan into launches, and deciding between them whether to report, save or stop.
#pragma once

#include "host/render/exposure.h"

namespace warpath {

// The jobs that the plan asks for, whether or not they are done.
JobRange jobs_of(const Plan& plan, std::uint64_t pixels);

// Fills the image, the ending, the counts and the time of `rendering`.
void follow_plan(const Plan& plan, Exposure& exposure, Rendering& rendering);

}  // namespace warpath
