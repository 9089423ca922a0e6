// The part of cuda_executor.h that has no kernel.
#include <cstring>
#include <mutex>

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "bvh/build/gpu/builder.h"
#include "bvh/build/gpu/cuda_executor.h"

namespace warpath::bvh::gpu::on_cuda {
namespace {

constexpr std::size_t min_staged_bytes = 1U << 24;
constexpr std::size_t buffer_bytes = 1U << 21;
constexpr std::size_t bytes_per_task = 1U << 17;

// The driver stages pageable memory on one thread, which is far slower than the bus. Here all threads fill one pinned
// buffer while the other is in transfer. The buffers stay pinned, because unpinning waits for the whole device.
struct Staging {
  alignas(4096) std::byte buffers[2][buffer_bytes];
  std::mutex mutex;
  bool pinned = false;
};

void upload_staged(Staging& staging, cudaStream_t stream, std::byte* target, const std::byte* source,
                   std::size_t bytes) {
  if (!staging.pinned) {
    staging.pinned = cudaHostRegister(staging.buffers, sizeof staging.buffers, cudaHostRegisterPortable) == cudaSuccess;
    cudaGetLastError();  // pageable buffers are only slower
  }
  for (std::size_t first = 0; first < bytes; first += buffer_bytes) {
    std::byte* const buffer = staging.buffers[first / buffer_bytes % 2];
    const std::size_t size = std::min(buffer_bytes, bytes - first);
    tbb::parallel_for(std::size_t{0}, size, bytes_per_task, [&](std::size_t offset) {
      std::memcpy(buffer + offset, source + first + offset, std::min(bytes_per_task, size - offset));
    });
    wait(stream);
    check(cudaMemcpyAsync(target + first, buffer, size, cudaMemcpyHostToDevice, stream));
  }
  wait(stream);
}

}  // namespace

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw DeviceFault(cudaGetErrorString(status));
}

void upload(cudaStream_t stream, void* target, const void* source, std::size_t bytes) {
  static Staging staging;
  if (bytes >= min_staged_bytes && tbb::this_task_arena::max_concurrency() >= 3) {
    if (const std::unique_lock lock(staging.mutex, std::try_to_lock); lock) {
      return upload_staged(staging, stream, static_cast<std::byte*>(target), static_cast<const std::byte*>(source),
                           bytes);
    }
  }
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyHostToDevice, stream));
  wait(stream);
}

void download(cudaStream_t stream, void* target, const void* source, std::size_t bytes) {
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToHost, stream));
  wait(stream);
}

void fill(cudaStream_t stream, void* target, int byte, std::size_t bytes) {
  check(cudaMemsetAsync(target, byte, bytes, stream));
}

void wait(cudaStream_t stream) { check(cudaStreamSynchronize(stream)); }

}  // namespace warpath::bvh::gpu::on_cuda
