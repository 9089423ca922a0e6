#include "host/distribute/rank_consistency.h"
#include "host/render/context_state.h"
#include "host/scene/validate.h"

namespace warpath {

Context::State::State(const DeviceChoice& chosen, std::future<OpenDevices> devices)
    : choice(chosen),
      threads(chosen.threads.value_or(cpu_threads())),
      arena(std::min(threads, cpu_threads())),
      opened(std::move(devices)) {}

const std::vector<std::unique_ptr<Device>>& Context::State::devices() {
  const std::vector<std::unique_ptr<Device>>& all = opened.get().devices;
  if (!arithmetics.empty()) return all;
  std::vector<std::string> names;
  std::vector<std::string> kinds;
  for (const std::unique_ptr<Device>& device : all) {
    names.push_back(device->name());
    kinds.push_back(device->arithmetic());
  }
  device_names = join_names(team(), names);
  arithmetics = join_names(team(), kinds);
  return all;
}

Context::Context(const DeviceChoice& choice) {
  validate(choice);
  state_ = std::make_shared<State>(choice, std::async(std::launch::async, open_devices, choice));
}

Context::Context(std::shared_ptr<State> state) : state_(std::move(state)) {}

const DeviceChoice& Context::choice() const { return state_->choice; }

std::string Context::device_name() const {
  if (state_->arithmetics.empty()) together(state_->team(), [&] { state_->devices(); });
  return state_->device_names;
}

const std::string& Context::fallback_reason() const { return state_->opened.get().fallback_reason; }

std::optional<int> Context::gpu() const { return state_->opened.get().devices.front()->gpu_index(); }

MemoryUse Context::memory() const {
  const Device& device = *state_->opened.get().devices.front();
  return {device.used_bytes(), device.peak_bytes()};
}

}  // namespace warpath
