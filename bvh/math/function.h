// The marker of functions that are compiled for both the CPU and the GPU.
#pragma once

#ifdef __CUDACC__
#define WARPATH_FUNCTION __host__ __device__ __forceinline__
#else
#define WARPATH_FUNCTION inline
#endif
