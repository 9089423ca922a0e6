// The context is saved through the driver. Restoring with cudaSetDevice() would start GPU 0 on a thread that had none.
#include "host/backend/current_gpu.h"

#include <dlfcn.h>

namespace warpath {
namespace {

template <typename Argument>
auto driver_function(const char* name) {
  return reinterpret_cast<int (*)(Argument)>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name));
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

}  // namespace warpath
