// Cutting a plan into rounds of launches, and deciding between rounds whether to report, save or stop.
#pragma once

#include "host/render/render_session.h"

namespace warpath {

// The jobs that the plan asks for, whether or not they are done.
JobRange jobs_of(const Plan& plan, std::uint64_t pixels);

// Whether the image will hold its sums even if the render is not cancelled.
bool keeps_sums(const Plan& plan);

// Traces until the plan is met or stopped. Fills the ending, the counts and the render time of `rendering`.
void run_plan(const Plan& plan, RenderSession& session, Rendering& rendering);

}  // namespace warpath
