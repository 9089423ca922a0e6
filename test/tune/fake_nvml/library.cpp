// A fake NVML for a machine with one GPU, which is idle, and throttled by its power cap and its temperature.
#include <cstdio>
#include <cstring>

namespace {

constexpr int not_found = 6;
int the_gpu;

int report(const void* gpu, unsigned value, unsigned* answer) {
  *answer = value;
  return gpu == &the_gpu ? 0 : not_found;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }
int nvmlSystemGetDriverVersion(char* text, unsigned size) { return std::snprintf(text, size, "580.65") > 0 ? 0 : 1; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* bus_id, void** gpu) {
  *gpu = &the_gpu;
  return std::strcmp(bus_id, "0000:3B:00.0") == 0 ? 0 : not_found;
}

int nvmlDeviceGetClockInfo(void* gpu, int clock, unsigned* value) {
  return report(gpu, clock == 1 ? 1755 : 2619, value);
}
int nvmlDeviceGetMaxClockInfo(void* gpu, int clock, unsigned* value) {
  return report(gpu, clock == 1 ? 1980 : 0, value);
}

// REASONS is the name that the driver has for this function.
int REASONS(void* /*gpu*/, unsigned long long* reasons) {
  *reasons = 0x1 | 0x4 | 0x40;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
