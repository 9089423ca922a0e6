#include "host/backend/open_device.h"

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/team.h>

#include "host/system/concurrently.h"

namespace warpath {
namespace {

std::unique_ptr<Device> open_one(const DeviceChoice& choice, std::string& fallback_reason) {
  try {
    if (choice.kind != DeviceChoice::Kind::cpu)
      return open_gpu(choice.index, choice.exact, choice.team ? choice.team->rank_on_node() : 0);
  } catch (const Error& error) {
    if (choice.kind == DeviceChoice::Kind::cuda) {
      throw Error(fmt::format("`DeviceChoice::kind` cuda{}: {}; see `warpath devices`, or use `DeviceChoice::kind` cpu",
                              choice.index ? fmt::format(":{}", *choice.index) : "", error.what()),
                  error.kind());
    }
    fallback_reason = error.what();
  }
  return open_cpu(choice.threads.value_or(cpu_threads()));
}

std::vector<int> usable_gpus() {
  std::vector<int> indices;
  for (const Gpu& gpu : list_gpus().gpus) {
    if (gpu.problem.empty()) indices.push_back(gpu.index);
  }
  return indices;
}

}  // namespace

OpenDevices open_devices(const DeviceChoice& choice) {
  const std::vector<int> usable = choice.all ? usable_gpus() : std::vector<int>();
  const std::vector<int>& several = choice.all ? usable : choice.several;
  OpenDevices opened;
  opened.devices.resize(std::max<std::size_t>(several.size(), 1));
  run_concurrently(opened.devices.size(), [&](std::size_t at) {
    DeviceChoice one{choice.kind, choice.index, choice.threads, choice.exact};
    one.team = choice.team;
    if (!several.empty()) {
      one.kind = several[at] == DeviceChoice::the_cpu ? DeviceChoice::Kind::cpu : DeviceChoice::Kind::cuda;
      one.index = several[at];
    }
    opened.devices[at] = open_one(one, opened.fallback_reason);
    if (choice.max_memory) opened.devices[at]->limit_memory(*choice.max_memory);
  });
  return opened;
}

std::unique_ptr<Device> open_device(const DeviceChoice& choice, int threads, std::string& fallback_reason) {
  if (choice.all || !choice.several.empty()) throw Error("`DeviceChoice::kind`: this runs on one device; name one");
  return open_one({choice.kind, choice.index, threads, choice.exact}, fallback_reason);
}

}  // namespace warpath
