#include "host/backend/open_device.h"

#include <fmt/format.h>

#include <warpath/error.h>

namespace warpath {

std::unique_ptr<Device> open_device(const DeviceChoice& choice, int threads, std::string& fallback_reason) {
  try {
    if (choice.kind != DeviceChoice::Kind::cpu) return open_gpu(choice.index, choice.exact);
  } catch (const Error& error) {
    if (choice.kind == DeviceChoice::Kind::cuda) {
      throw Error(fmt::format("--device cuda{}: {}; see `warpath devices`, or use --device cpu",
                              choice.index ? fmt::format(":{}", *choice.index) : "", error.what()),
                  error.kind());
    }
    fallback_reason = error.what();
  }
  return open_cpu(threads);
}

}  // namespace warpath
