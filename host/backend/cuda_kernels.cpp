#include "host/backend/cuda_kernels.h"

#include <algorithm>
#include <set>
#include <utility>

#include <cuda_runtime.h>
#include <fmt/ranges.h>

#include <warpath/error.h>
#include <warpath/names.h>

#include "host/backend/cuda_calls.h"
#include "host/backend/tuning/options.h"
#include "megakernel/launch/variants.h"

namespace warpath {
namespace {

constexpr int warp_size = 32;

// A grid's block holds its place until its last warp has ended, so it is small.
constexpr int grid_block = 64;
constexpr int stage_block = 256;

StackPlace stack_of(const Variant& variant) {
  return variant.extra == Extra::shared_stack ? StackPlace::shared : StackPlace::local;
}

// All that can render the scene, in the order of their list.
std::vector<const Variant*> serving(bool exact, const KernelRequest& request) {
  const int width = width_of(request.layout);
  std::vector<const Variant*> found;
  for (const Variant& variant : variants()) {
    const bool serves = variant.scheduler == request.scheduler && (request.features & ~variant.features) == 0 &&
                        variant.exact == (exact && !request.counting) && variant.node_width == width &&
                        (variant.extra == Extra::counting) == request.counting &&
                        request.tuning.stack.value_or(stack_of(variant)) == stack_of(variant);
    if (serves) found.push_back(&variant);
  }
  return found;
}

const Variant& find_variant(bool exact, const KernelRequest& request) {
  const Tuning& tuning = request.tuning;
  const std::vector<const Variant*> found = serving(exact, request);
  if (found.empty()) {
    throw Error(fmt::format(
        "`Tuning::scheduler` {} `Tuning::layout` {}{}{}: no kernel was compiled for that and this scene; leave one out",
        name_of(tuning.scheduler), name_of(request.layout),
        tuning.stack == StackPlace::shared ? " `Tuning::stack` shared" : "", exact ? " `DeviceChoice::exact`" : ""));
  }
  for (const Variant* variant : found) {
    if (tuning.registers.value_or(variant->registers) == variant->registers) return *variant;
  }
  throw Error(fmt::format(
      "`Tuning::registers` {}: no kernel for this scene and tuning was compiled with that cap; choose from {}",
      *tuning.registers, fmt::join(cuda_register_caps(exact, request), ", ")));
}

int resident_blocks(const void* kernel, int block, int shared_bytes) {
  int resident = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, block, shared_bytes), "sizing the launch");
  return resident;
}

KernelCall filling(const Gpu& gpu, const void* kernel, int block, int blocks_per_sm, int shared_bytes = 0) {
  return {kernel, gpu.sms * blocks_per_sm, block, shared_bytes, gpu.sms * blocks_per_sm * block / warp_size};
}

KernelCall stage_call(const Gpu& gpu, const void* kernel) {
  return kernel == nullptr ? KernelCall{} : filling(gpu, kernel, stage_block, resident_blocks(kernel, stage_block, 0));
}

std::string limiter_of(const Gpu& gpu, const void* kernel, int block, int blocks_per_sm, int resident) {
  if (blocks_per_sm < resident) return "blocks-per-sm";
  if (resident == gpu.threads_per_sm / block) return "threads";
  if (resident == gpu.blocks_per_sm) return "blocks";
  return resident < resident_blocks(kernel, block, 0) ? "shared memory" : "registers";
}

// A kernel must ask for more than 48 KiB. Returns the most that a block can have.
int allow_shared_memory(const Gpu& gpu, const void* kernel) {
  constexpr int usual = 48 * 1024;
  const int most = attribute_of(gpu.index, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  if (most <= usual) return usual;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most), "sizing the launch");
  return most;
}

// Enough that each warp has its lanes' paths, and as many again and more wait in the sets.
std::uint32_t exchanged_paths_per_lane(int block, int most_shared_bytes) {
  std::uint32_t paths = std::min<std::uint32_t>((7 * block / warp_size + 2) / 3, max_paths_per_lane);
  while (std::cmp_greater(pool_bytes(paths, warp_size), most_shared_bytes)) --paths;
  return paths;
}

int calculator_block(const CompiledKernels& kernels) {
  int blocks = 0;
  int block = 0;
  const auto shared_bytes = [&](int threads) { return threads * kernels.shared_bytes; };
  check(cudaOccupancyMaxPotentialBlockSizeVariableSMem(&blocks, &block, kernels.entries.main, shared_bytes),
        "sizing the launch");
  return block;
}

}  // namespace

std::vector<int> cuda_register_caps(bool exact, const KernelRequest& request) {
  std::set<int> caps;
  const std::vector<const Variant*> found = serving(exact, request);
  for (const Variant* variant : found) {
    // A kernel with further features would only be slower, though it may be asked for by its cap.
    if (variant->features == found[0]->features) caps.insert(variant->registers);
  }
  return {caps.begin(), caps.end()};
}

ChosenKernel choose_cuda_kernel(const Gpu& gpu, bool exact, const KernelRequest& request) {
  const Tuning& tuning = request.tuning;
  require_options_of_device(tuning, true);
  if (request.scheduler == Scheduler::grid && tuning.blocks_per_sm) {
    throw Error("`Tuning::blocks_per_sm`: under `Tuning::scheduler` grid the GPU places the blocks; leave one out");
  }
  if (request.scheduler == Scheduler::exchange && gpu.compute_capability < 70) {
    throw Error("`Tuning::scheduler` exchange needs a GPU from sm_70 up; leave it out");
  }
  if (request.scheduler == Scheduler::cooperative && attribute_of(gpu.index, cudaDevAttrCooperativeLaunch) == 0) {
    throw Error("`Tuning::scheduler` cooperative: this GPU or its driver has no cooperative launch; use wavefront");
  }
  const Variant& variant = find_variant(exact, request);
  const Entries& entries = variant.kernels.entries;
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, entries.main), "loading the kernel");
  const int most_shared_bytes = allow_shared_memory(gpu, entries.main);
  const int suggested = calculator_block(variant.kernels);
  const int block = tuning.block.value_or(request.scheduler == Scheduler::grid ? grid_block : suggested);
  if (block > attributes.maxThreadsPerBlock) {
    throw Error(fmt::format("`Tuning::block` {}: at {} registers a block has at most {} threads", block,
                            attributes.numRegs, attributes.maxThreadsPerBlock));
  }
  if (tuning.shading_warps.value_or(0) >= block / warp_size) {
    throw Error(
        fmt::format("`Tuning::shading_warps` {}: a block of {} threads has {} warps, and one of them must trace",
                    *tuning.shading_warps, block, block / warp_size));
  }
  const std::uint32_t paths_per_lane = exchanged_paths_per_lane(block, most_shared_bytes);
  const int shared_bytes = request.scheduler == Scheduler::exchange
                               ? static_cast<int>(pool_bytes(paths_per_lane, warp_size))
                               : block * variant.kernels.shared_bytes;
  if (shared_bytes > most_shared_bytes) {
    if (tuning.stack) {
      throw Error(fmt::format(
          "`Tuning::block` {}: with `Tuning::stack` shared, this GPU has too little shared memory for that; lower it",
          block));
    }
    Tuning local = tuning;
    local.stack = StackPlace::local;
    return choose_cuda_kernel(gpu, exact, {request.scheduler, request.features, request.layout, local});
  }
  const int resident = resident_blocks(entries.main, block, shared_bytes);
  const int blocks_per_sm = tuning.blocks_per_sm.value_or(resident);
  if (blocks_per_sm > resident) {
    throw Error(
        fmt::format("`Tuning::blocks_per_sm` {}: only {} blocks of {} threads at {} registers fit an SM of this GPU",
                    blocks_per_sm, resident, block, attributes.numRegs));
  }

  ChosenKernel chosen{
      .scheduler = request.scheduler,
      .features = variant.features,
      .main = filling(gpu, entries.main, block, blocks_per_sm, shared_bytes),
      .advance = {.address = entries.advance, .block = warp_size},
      .begin = stage_call(gpu, entries.begin),
      .sort = stage_call(gpu, entries.sort),
      .shade = stage_call(gpu, entries.shade),
      .report = {.sms = gpu.sms,
                 .block = block,
                 .blocks_per_sm = blocks_per_sm,
                 .registers = attributes.numRegs,
                 .stack = stack_of(variant),
                 .spill_bytes = max(static_cast<int>(attributes.localSizeBytes) - variant.kernels.stack_bytes, 0),
                 .shared_bytes = shared_bytes,
                 .occupancy = 1.0 * block * blocks_per_sm / gpu.threads_per_sm,
                 .limiter = limiter_of(gpu, entries.main, block, blocks_per_sm, resident),
                 .calculator_block = suggested},
      .paths_per_lane = paths_per_lane};
  chosen.main.cooperative = request.scheduler == Scheduler::cooperative;
  return chosen;
}

}  // namespace warpath
