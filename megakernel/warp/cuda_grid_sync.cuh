// CudaWarp::sync_grid(), for the cooperative kernels alone: its header takes longer to compile than a whole kernel.
#pragma once

#include <cooperative_groups.h>

#include "megakernel/warp/cuda_warp.cuh"

namespace warpath {

__device__ inline void CudaWarp::sync_grid() const { cooperative_groups::this_grid().sync(); }

}  // namespace warpath
