// Selecting a GPU without disturbing the caller, who may use CUDA too.
#pragma once

#include <cuda_runtime_api.h>

namespace warpath {

// Makes a GPU current on this thread, and on destruction restores the context that was current before, or none.
// Needs a driver.
class CurrentGpu {
 public:
  explicit CurrentGpu(int index) noexcept;
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
  ~CurrentGpu();

  // Of selecting the GPU. Later calls into CUDA fail too if this did.
  cudaError_t status() const { return status_; }

 private:
  void* previous_ = nullptr;
  cudaError_t status_;
};

// Makes the event stand for the work on every stream of the current GPU. Returns false if the driver cannot, as those
// before CUDA 12.5 cannot.
bool record_all_streams(cudaEvent_t event);

}  // namespace warpath
