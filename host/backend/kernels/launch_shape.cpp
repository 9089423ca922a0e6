#include "host/backend/kernels/launch_shape.h"

#include <algorithm>

#include <cuda_runtime.h>
#include <fmt/format.h>

#include <warpath/error.h>

#include "host/backend/cuda_calls.h"

namespace warpath {
namespace {

constexpr int warp_size = 32;

// A grid's block occupies its SM until its last warp has ended, so it is small.
constexpr int grid_block = 64;
constexpr int stage_block = 256;

cudaFuncAttributes attributes_of(const void* kernel) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "loading the kernel");
  return attributes;
}

int resident_blocks(const void* kernel, int block, int shared_bytes) {
  int resident = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, block, shared_bytes), "sizing the launch");
  return resident;
}

KernelCall filling(const Gpu& gpu, const void* kernel, int block, int blocks_per_sm, int shared_bytes = 0) {
  return {kernel, gpu.sms * blocks_per_sm, block, shared_bytes, gpu.sms * blocks_per_sm * block / warp_size};
}

KernelCall stage_call(const Gpu& gpu, const void* kernel, int block = stage_block) {
  return kernel == nullptr ? KernelCall{} : filling(gpu, kernel, block, resident_blocks(kernel, block, 0));
}

std::string limiter_of(const Gpu& gpu, const void* kernel, int block, int blocks_per_sm, int resident) {
  if (blocks_per_sm < resident) return "blocks-per-sm";
  if (resident == gpu.threads_per_sm / block) return "threads";
  if (resident == gpu.blocks_per_sm) return "blocks";
  return resident < resident_blocks(kernel, block, 0) ? "shared memory" : "registers";
}

// A kernel must opt in to more than 48 KiB. Returns the most that a block can have.
int allow_shared_memory(const Gpu& gpu, const void* kernel) {
  constexpr int usual = 48 * 1024;
  const int most = attribute_of(gpu.index, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  if (most <= usual) return usual;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most), "sizing the launch");
  return most;
}

// How a block of any size uses its dynamic shared memory.
struct SharedMemory {
  Scheduler scheduler;
  int stack_bytes;  // for each thread
  int limit;

  std::uint32_t paths_per_lane(int block) const { return std::max(pool_paths_per_lane(block, stack_bytes, limit), 1U); }

  int bytes(int block) const {
    const std::uint32_t pool = scheduler == Scheduler::exchange ? pool_bytes(paths_per_lane(block), warp_size) : 0;
    return block * stack_bytes + static_cast<int>(pool);
  }

  // The largest block, up to that one, that fits.
  int largest_block(int block) const {
    while (block > warp_size && bytes(block) > limit) block -= warp_size;
    return block;
  }
};

int calculator_block(const void* kernel, const SharedMemory& shared) {
  int blocks = 0;
  int block = 0;
  const auto stack_bytes = [&](int threads) { return threads * shared.stack_bytes; };
  check(cudaOccupancyMaxPotentialBlockSizeVariableSMem(&blocks, &block, kernel, stack_bytes), "sizing the launch");
  return shared.largest_block(block);
}

// `wanted`, if it is within `limit`. Else throws, or for a substitute notes that it takes the limit.
int within_limit(std::string_view setting, int wanted, int limit, std::string_view reason, bool substitute,
                 LaunchReport& report) {
  if (wanted <= limit) return wanted;
  if (!substitute) throw Error(fmt::format("`{}` {}: {}", setting, wanted, reason));
  add_note(report, fmt::format("using `{}` {}, not {}: {}", setting, limit, wanted, reason));
  return limit;
}

int block_within_registers(std::string_view setting, int wanted, const cudaFuncAttributes& attributes, bool substitute,
                           LaunchReport& report) {
  const std::string reason =
      fmt::format("at {} registers a block has at most {} threads", attributes.numRegs, attributes.maxThreadsPerBlock);
  return within_limit(setting, wanted, attributes.maxThreadsPerBlock, reason, substitute, report);
}

}  // namespace

void add_note(LaunchReport& report, const std::string& note) {
  report.note += (report.note.empty() ? "" : "; ") + note;
}

ChosenKernel shape_launch(const Gpu& gpu, const KernelSpec& spec, const CompiledKernels& kernels, const Tuning& tuning,
                          bool substitute) {
  const Entries& entries = kernels.entries;
  const cudaFuncAttributes attributes = attributes_of(entries.main);
  const SharedMemory shared{spec.scheduler, kernels.facts.shared_bytes, allow_shared_memory(gpu, entries.main)};
  LaunchReport report{
      .sms = gpu.sms,
      .registers = attributes.numRegs,
      .stack = spec.shared_stack ? StackPlace::shared : StackPlace::local,
      .spill_bytes = std::max(static_cast<int>(attributes.localSizeBytes) - kernels.facts.stack_bytes, 0),
      .calculator_block = calculator_block(entries.main, shared)};

  int block = tuning.block.value_or(spec.scheduler == Scheduler::grid ? grid_block : report.calculator_block);
  block = block_within_registers("Tuning::block", block, attributes, substitute, report);
  block = within_limit("Tuning::block", block, shared.largest_block(block),
                       "this GPU has too little shared memory for a larger block's stacks",
                       tuning.stack != StackPlace::shared, report);
  if (tuning.shading_warps.value_or(0) >= block / warp_size) {
    throw Error(
        fmt::format("`Tuning::shading_warps` {}: a block of {} threads has {} warps, and one of them must trace",
                    *tuning.shading_warps, block, block / warp_size));
  }
  report.block = block;
  report.shared_bytes = shared.bytes(block);

  const int resident = resident_blocks(entries.main, block, report.shared_bytes);
  report.blocks_per_sm = within_limit("Tuning::blocks_per_sm", tuning.blocks_per_sm.value_or(resident), resident,
                                      fmt::format("only {} blocks of {} threads at {} registers fit an SM of this GPU",
                                                  resident, block, attributes.numRegs),
                                      substitute, report);
  report.occupancy = 1.0 * block * report.blocks_per_sm / gpu.threads_per_sm;
  report.limiter = limiter_of(gpu, entries.main, block, report.blocks_per_sm, resident);

  if (entries.shade != nullptr) {
    const cudaFuncAttributes shading = attributes_of(entries.shade);
    report.shade_registers = shading.numRegs;
    report.shade_block = block_within_registers("Tuning::shade_block", tuning.shade_block.value_or(stage_block),
                                                shading, substitute, report);
  }
  ChosenKernel chosen{.scheduler = spec.scheduler,
                      .features = spec.features,
                      .main = filling(gpu, entries.main, block, report.blocks_per_sm, report.shared_bytes),
                      .advance = {.address = entries.advance, .block = warp_size},
                      .begin = stage_call(gpu, entries.begin),
                      .sort = stage_call(gpu, entries.sort),
                      .shade = stage_call(gpu, entries.shade, report.shade_block),
                      .report = report,
                      .paths_per_lane = shared.paths_per_lane(block)};
  chosen.main.cooperative = spec.scheduler == Scheduler::cooperative;
  return chosen;
}

}  // namespace warpath
