// A GPU's driver, clocks and throttling. NVML comes with the driver, so it is loaded only when it is asked for.
#pragma once

#include <warpath/sweep.h>

namespace warpath::tune {

class Nvml {
 public:
  // `bus_id` is a PCI address, since CUDA and NVML number GPUs differently. If NVML does not start, or does not know
  // the GPU, every answer is empty.
  explicit Nvml(const std::string& bus_id, const char* library = "libnvidia-ml.so.1");
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  std::string driver() const;
  int max_sm_megahertz() const;
  std::optional<Clocks> read_clocks() const;

 private:
  template <typename... Arguments>
  bool call(const char* function, Arguments... arguments) const;
  int megahertz(const char* function, int clock) const;

  void* library_;
  bool started_ = false;
  void* gpu_ = nullptr;
};

}  // namespace warpath::tune
