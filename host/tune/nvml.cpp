// Signatures and constants are those of nvml.h in CUDA 13. Each function returns 0 if it succeeds.
#include "host/tune/nvml.h"

#include <array>

#include <dlfcn.h>

namespace warpath::tune {
namespace {

constexpr int sm_clock = 1;
constexpr int memory_clock = 2;

// Bit 0 says only that the GPU is idle, as it is between trials.
constexpr std::array<std::pair<unsigned, const char*>, 8> throttle_reasons{{{0x2, "application clocks"},
                                                                            {0x4, "power cap"},
                                                                            {0x8, "hardware slowdown"},
                                                                            {0x10, "sync boost"},
                                                                            {0x20, "temperature"},
                                                                            {0x40, "temperature"},
                                                                            {0x80, "power brake"},
                                                                            {0x100, "display clocks"}}};

}  // namespace

template <typename... Arguments>
bool Nvml::call(const char* function, Arguments... arguments) const {
  void* address = library_ != nullptr ? dlsym(library_, function) : nullptr;
  return address != nullptr && reinterpret_cast<int (*)(Arguments...)>(address)(arguments...) == 0;
}

Nvml::Nvml(const std::string& bus_id, const char* library) : library_(dlopen(library, RTLD_NOW | RTLD_NODELETE)) {
  started_ = call("nvmlInit_v2");
  if (started_ && !call("nvmlDeviceGetHandleByPciBusId_v2", bus_id.c_str(), &gpu_)) gpu_ = nullptr;
}

Nvml::~Nvml() {
  if (started_) call("nvmlShutdown");
  if (library_ != nullptr) dlclose(library_);
}

std::string Nvml::driver() const {
  std::array<char, 80> version{};
  return started_ && call("nvmlSystemGetDriverVersion", version.data(), unsigned{version.size()}) ? version.data() : "";
}

int Nvml::megahertz(const char* function, int clock) const {
  unsigned value = 0;
  return gpu_ != nullptr && call(function, gpu_, clock, &value) ? static_cast<int>(value) : 0;
}

int Nvml::max_sm_megahertz() const { return megahertz("nvmlDeviceGetMaxClockInfo", sm_clock); }

std::optional<Clocks> Nvml::read_clocks() const {
  Clocks clocks{megahertz("nvmlDeviceGetClockInfo", sm_clock), megahertz("nvmlDeviceGetClockInfo", memory_clock)};
  if (clocks.sm_megahertz == 0) return std::nullopt;
  unsigned long long reasons = 0;
  // Drivers before 535 have only the second name, which later ones deprecate.
  if (!call("nvmlDeviceGetCurrentClocksEventReasons", gpu_, &reasons) &&
      !call("nvmlDeviceGetCurrentClocksThrottleReasons", gpu_, &reasons)) {
    clocks.throttling.insert("unknown");
  }
  for (const auto& [bit, name] : throttle_reasons) {
    if ((reasons & bit) != 0) clocks.throttling.insert(name);
  }
  return clocks;
}

}  // namespace warpath::tune
