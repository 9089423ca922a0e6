// Freeing a GPU's memory that other libraries have used, on streams that we do not know.
//
// Their kernels may still be queued when they let go of it. So it is freed on a stream of its own, behind all the work
// that the process has queued on the GPU, and neither the host nor a render waits for that work.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <cuda_runtime_api.h>

namespace warpath {

// The GPU must be current for all but add().
class ReturnedMemory {
 public:
  ReturnedMemory();
  ReturnedMemory(const ReturnedMemory&) = delete;
  ReturnedMemory& operator=(const ReturnedMemory&) = delete;
  ~ReturnedMemory();

  // Any thread may call this. It makes no call into CUDA, so it is safe in a stream's callback and during a capture.
  void add(void* address);

  // Queues the freeing of what has been added.
  void recycle();

  // Also waits until that memory is back in its pool.
  void reclaim();

 private:
  std::mutex mutex_;
  std::vector<void*> addresses_;
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_{nullptr, cudaStreamDestroy};
  std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)> event_{nullptr, cudaEventDestroy};
};

}  // namespace warpath
