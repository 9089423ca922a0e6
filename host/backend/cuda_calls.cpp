#include "host/backend/cuda_calls.h"

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/backend/current_gpu.h"
#include "megakernel/launch/film_kernel.h"

namespace warpath {
namespace {

constexpr bool cuda_12 = CUDART_VERSION < 13000;
constexpr int min_capability_of_cuda_12 = 60;
constexpr int min_capability = cuda_12 ? min_capability_of_cuda_12 : 75;
constexpr std::string_view needed_driver =
    cuda_12 ? "CUDA 12 needs driver 525 or later"
            : "CUDA 13 needs driver 580 or later, and `./run --preset cuda12 build` serves 525";

std::string why_unusable(const Gpu& gpu) {
  if (gpu.compute_capability < min_capability) {
    return fmt::format(
        "it is sm_{}, and sm_{} or later is needed{}", gpu.compute_capability, min_capability,
        gpu.compute_capability >= min_capability_of_cuda_12 ? "; `./run --preset cuda12 build` serves it" : "");
  }
  if (attribute_of(gpu.index, cudaDevAttrMemoryPoolsSupported) == 0) return "its driver has no memory pools";
  cudaFuncAttributes attributes{};
  const CurrentGpu current(gpu.index);
  cudaError_t status = current.status();
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, film_kernel_address());
  cudaGetLastError();
  if (status == cudaErrorNoKernelImageForDevice) {
    return fmt::format("this build has no code for sm_{}; build with -DWARPATH_PORTABLE=ON", gpu.compute_capability);
  }
  return status == cudaSuccess ? "" : cudaGetErrorString(status);
}

}  // namespace

void check(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw Error(fmt::format("the GPU failed while {}: {}", doing, cudaGetErrorString(status)), Error::Kind::system);
}

int attribute_of(int gpu, cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, gpu), "describing itself");
  return value;
}

GpuList count_gpus() {
  GpuList list;
  check(cudaDriverGetVersion(&list.driver_cuda_version), "naming its driver");
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  cudaGetLastError();
  if (list.driver_cuda_version == 0) {
    list.problem = fmt::format("no NVIDIA driver was found ({})", needed_driver);
  } else if (status == cudaErrorInsufficientDriver) {
    list.problem = fmt::format("the NVIDIA driver serves CUDA {}.{} ({})", list.driver_cuda_version / 1000,
                               list.driver_cuda_version % 1000 / 10, needed_driver);
  } else if (status != cudaSuccess) {
    list.problem = cudaGetErrorString(status);
  }
  for (int index = 0; index < count && list.problem.empty(); ++index) list.gpus.push_back({index});
  return list;
}

Gpu probe_gpu(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "describing itself");
  Gpu gpu{.index = index,
          .name = properties.name,
          .compute_capability = 10 * properties.major + properties.minor,
          .sms = properties.multiProcessorCount,
          .threads_per_sm = properties.maxThreadsPerMultiProcessor,
          .blocks_per_sm = properties.maxBlocksPerMultiProcessor,
          .registers_per_sm = properties.regsPerMultiprocessor,
          .shared_bytes_per_sm = properties.sharedMemPerMultiprocessor,
          .memory_bytes = properties.totalGlobalMem,
          .watchdog = attribute_of(index, cudaDevAttrKernelExecTimeout) != 0};
  gpu.problem = why_unusable(gpu);
  return gpu;
}

GpuList list_gpus() {
  GpuList list = count_gpus();
  for (Gpu& gpu : list.gpus) gpu = probe_gpu(gpu.index);
  return list;
}

}  // namespace warpath
