#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <warpath/device.h>

#include "host/cli/command.h"

namespace warpath::cli {
namespace {

nlohmann::ordered_json to_json(const GpuList& list) {
  auto gpus = nlohmann::ordered_json::array();
  for (const Gpu& gpu : list.gpus) {
    gpus.push_back({{"index", gpu.index},
                    {"name", gpu.name},
                    {"compute_capability", gpu.compute_capability},
                    {"sms", gpu.sms},
                    {"threads_per_sm", gpu.threads_per_sm},
                    {"blocks_per_sm", gpu.blocks_per_sm},
                    {"registers_per_sm", gpu.registers_per_sm},
                    {"shared_bytes_per_sm", gpu.shared_bytes_per_sm},
                    {"memory_bytes", gpu.memory_bytes},
                    {"watchdog", gpu.watchdog},
                    {"usable", gpu.problem.empty()},
                    {"problem", gpu.problem}});
  }
  return {{"gpus", gpus},
          {"driver_cuda_version", list.driver_cuda_version},
          {"problem", list.problem},
          {"cpu_threads", cpu_threads()}};
}

void print_table(const GpuList& list) {
  for (const Gpu& gpu : list.gpus) {
    fmt::print("cuda:{}  {}, sm_{}, {:.1f} GiB{}\n", gpu.index, gpu.name, gpu.compute_capability,
               static_cast<double>(gpu.memory_bytes) / (1 << 30), gpu.watchdog ? ", with a display watchdog" : "");
    fmt::print("        {} SMs, each with {} threads, {} blocks, {} registers and {} KiB of shared memory\n", gpu.sms,
               gpu.threads_per_sm, gpu.blocks_per_sm, gpu.registers_per_sm, gpu.shared_bytes_per_sm / 1024);
    if (!gpu.problem.empty()) fmt::print("        cannot be used: {}\n", gpu.problem);
  }
  if (list.gpus.empty()) fmt::print("cuda    none: {}\n", list.problem);
  fmt::print("cpu     {} threads\n", cpu_threads());
}

}  // namespace

void add_devices(CLI::App& program, Console& console) {
  add_command(program, console, "devices", "List the GPUs, and say why one cannot be used").callback([&console] {
    const GpuList list = list_gpus();
    console.json ? print_json(to_json(list)) : print_table(list);
  });
}

}  // namespace warpath::cli
