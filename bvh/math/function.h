// Qualifiers for functions that are compiled for both the CPU and the GPU: inlined, and not inlined.
#pragma once

#ifdef __CUDACC__
#define WARPATH_FUNCTION __host__ __device__ __forceinline__
#define WARPATH_CALLED_FUNCTION __host__ __device__ __noinline__ inline
#else
#define WARPATH_FUNCTION inline
#define WARPATH_CALLED_FUNCTION inline
#endif
