// The host's part in each scheduler: the launches that trace one slice of jobs.
#pragma once

#include "host/backend/device.h"

namespace warpath {

struct SliceRequest {
  JobSlice jobs;
  std::optional<double> seconds;  // after about this long no more jobs are begun, but at least one always is
};

// `launch` needs no jobs and no deadline. In the result, the first `next_job` of the jobs are done and no others.
Counters run_slice(Device& device, const ChosenKernel& kernel, const Launch& launch, const SliceRequest& request);

}  // namespace warpath
