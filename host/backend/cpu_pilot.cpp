#include <tbb/parallel_for.h>

#include "host/backend/pilot_task.h"

namespace warpath {

void trace_pilot_on_cpu(const PilotTask& task) {
  tbb::parallel_for(std::uint32_t{0}, task.count(), [&](std::uint32_t index) { task.run<ExactMath>(index); });
}

}  // namespace warpath
