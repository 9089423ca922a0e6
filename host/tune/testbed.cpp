// The Testbed of a real device.
#include <array>

#include <cuda_runtime_api.h>

#include <warpath/sweep.h>

#include "host/backend/cuda_calls.h"
#include "host/system/stopwatch.h"
#include "host/tune/nvml.h"

namespace warpath {
namespace {

class RendererTestbed final : public Testbed {
 public:
  RendererTestbed(Renderer& renderer, Settings settings, std::optional<int> gpu)
      : renderer_(renderer), settings_(std::move(settings)) {
    if (!gpu) return;
    std::array<char, 32> bus_id{};
    // Without an address the sweep goes on, and lacks only its clocks.
    if (cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), *gpu) != cudaSuccess) cudaGetLastError();
    nvml_.emplace(bus_id.data());
  }

  Machine machine() override {
    if (!nvml_) return {renderer_.device_name()};
    return {renderer_.device_name(), true, nvml_->driver(), nvml_->max_sm_megahertz()};
  }

  LaunchReport resolve(const Tuning& tuning) override { return renderer_.resolve(settings_, tuning); }
  std::vector<int> register_caps(const Tuning& tuning) override { return renderer_.register_caps(settings_, tuning); }

  Trial time_trial(const Tuning& tuning, std::uint64_t samples) override {
    return renderer_.time_trial(settings_, tuning, samples);
  }

  std::optional<LaneUse> count_lanes(const Tuning& tuning, std::uint64_t samples) override {
    return renderer_.count_lanes(settings_, tuning, samples);
  }

  void precompile(const Tuning& tuning, bool wait) override { renderer_.precompile(settings_, tuning, wait); }

  std::optional<Clocks> read_clocks() override { return nvml_ ? nvml_->read_clocks() : std::nullopt; }
  double now() override { return stopwatch_.seconds(); }

 private:
  Renderer& renderer_;
  Settings settings_;
  std::optional<tune::Nvml> nvml_;
  Stopwatch stopwatch_;
};

}  // namespace

std::optional<int> gpu_for(const DeviceChoice& device) {
  if (device.kind == DeviceChoice::Kind::cpu) return std::nullopt;
  for (const Gpu& gpu : count_gpus().gpus) {
    if (device.index.value_or(gpu.index) == gpu.index && probe_gpu(gpu.index).problem.empty()) return gpu.index;
  }
  return std::nullopt;
}

std::unique_ptr<Testbed> open_testbed(Renderer& renderer, const Settings& settings, std::optional<int> gpu) {
  return std::make_unique<RendererTestbed>(renderer, settings, gpu);
}

}  // namespace warpath
