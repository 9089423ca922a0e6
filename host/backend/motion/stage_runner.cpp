#include "host/backend/motion/stage_runner.h"

#include <fmt/format.h>

#include <warpath/error.h>

namespace warpath {

StageRunner::StageRunner(Device& device, std::uint32_t max_sorted)
    : device_(device),
      builder_{device.is_gpu(), [&device](std::uint64_t bytes) { return device.allocate(bytes); }, device.stream()},
      arena_(builder_, bvh::gpu::Executor::temp_bytes(max_sorted)),
      executor_(builder_, arena_, max_sorted) {}

void StageRunner::run(const std::function<void(const bvh::gpu::Executor&)>& work) const {
  const auto current = device_.make_current();
  try {
    work(executor_);
    executor_.wait();
  } catch (const bvh::gpu::DeviceFault& fault) {
    throw Error(fmt::format("the {} failed while moving the scene: {}", device_.name(), fault.what()),
                Error::Kind::system);
  }
}

}  // namespace warpath
