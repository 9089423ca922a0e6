// The context is saved through the driver. Restoring with cudaSetDevice() would start GPU 0 on a thread that had none.
#include "host/backend/current_gpu.h"

#include <dlfcn.h>

namespace warpath {
namespace {

template <typename... Arguments>
auto driver_function(const char* name) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name));
}

}  // namespace

CurrentGpu::CurrentGpu(int index) noexcept {
  static const auto get_context = driver_function<void**>("cuCtxGetCurrent");
  get_context(&previous_);
  status_ = cudaSetDevice(index);
}

CurrentGpu::~CurrentGpu() {
  static const auto set_context = driver_function<void*>("cuCtxSetCurrent");
  set_context(previous_);
}

bool record_all_streams(cudaEvent_t event) {
  static const auto get_context = driver_function<void**>("cuCtxGetCurrent");
  static const auto record = driver_function<void*, cudaEvent_t>("cuCtxRecordEvent");
  void* context = nullptr;
  return record != nullptr && get_context(&context) == 0 && record(context, event) == 0;
}

}  // namespace warpath
