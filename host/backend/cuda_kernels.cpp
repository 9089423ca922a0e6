#include "host/backend/cuda_kernels.h"

#include <algorithm>

#include <cuda_runtime.h>
#include <fmt/ranges.h>

#include <warpath/error.h>
#include <warpath/names.h>

#include "host/backend/cuda_calls.h"
#include "megakernel/launch/variants.h"

namespace warpath {
namespace {

constexpr int warp_size = 32;

// A grid's block holds its place until its last warp has ended, so it is small.
constexpr int grid_block = 64;
constexpr int stage_block = 256;

// Those with the fewest features that can render the scene.
std::vector<const Variant*> serving(bool exact, const KernelRequest& request) {
  const int width = request.layout == TreeLayout::bvh2 ? 2 : request.layout == TreeLayout::bvh4 ? 4 : 8;
  const bool shared = request.tuning.stack == StackPlace::shared;
  const Extra extra = request.counting ? Extra::counting : shared ? Extra::shared_stack : Extra::plain;
  std::vector<const Variant*> found;
  for (const Variant& variant : variants()) {
    const bool serves = variant.form == request.form && (request.features & ~variant.features) == 0 &&
                        variant.exact == (exact && !request.counting) && variant.node_width == width &&
                        variant.extra == extra;
    if (serves && (found.empty() || found[0]->features == variant.features)) found.push_back(&variant);
  }
  return found;
}

const Variant& find_variant(bool exact, const KernelRequest& request) {
  const Tuning& tuning = request.tuning;
  const std::vector<const Variant*> found = serving(exact, request);
  if (found.empty()) {
    throw Error(
        fmt::format("--scheduler {} --bvh {}{}{}: no kernel was compiled for that and this scene; leave one out",
                    name_of(tuning.scheduler), name_of(request.layout),
                    tuning.stack == StackPlace::shared ? " --stack shared" : "", exact ? " --exact" : ""));
  }
  for (const Variant* variant : found) {
    if (tuning.registers.value_or(variant->registers) == variant->registers) return *variant;
  }
  throw Error(
      fmt::format("--registers {}: no kernel for this scene and tuning was compiled with that cap; choose from {}",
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
  std::vector<int> caps;
  for (const Variant* variant : serving(exact, request)) caps.push_back(variant->registers);
  std::ranges::sort(caps);
  return caps;
}

ChosenKernel choose_cuda_kernel(const Gpu& gpu, bool exact, const KernelRequest& request) {
  const Tuning& tuning = request.tuning;
  if (tuning.threads) throw Error("--threads changes no launch on a GPU; leave it out");
  if (request.form == Form::grid && tuning.blocks_per_sm) {
    throw Error("--blocks-per-sm: under --scheduler grid the GPU places the blocks; leave one out");
  }
  const Variant& variant = find_variant(exact, request);
  const Entries& entries = variant.kernels.entries;
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, entries.main), "loading the kernel");
  const int suggested = calculator_block(variant.kernels);
  const int block = tuning.block.value_or(request.form == Form::grid ? grid_block : suggested);
  if (block > attributes.maxThreadsPerBlock) {
    throw Error(fmt::format("--block {}: at {} registers a block has at most {} threads", block, attributes.numRegs,
                            attributes.maxThreadsPerBlock));
  }
  const int shared_bytes = block * variant.kernels.shared_bytes;
  const int resident = resident_blocks(entries.main, block, shared_bytes);
  const int blocks_per_sm = tuning.blocks_per_sm.value_or(resident);
  if (blocks_per_sm > resident) {
    throw Error(fmt::format("--blocks-per-sm {}: only {} blocks of {} threads at {} registers fit an SM of this GPU",
                            blocks_per_sm, resident, block, attributes.numRegs));
  }

  ChosenKernel chosen{
      .form = request.form,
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
                 .stack = tuning.stack.value_or(StackPlace::local),
                 .spill_bytes = max(static_cast<int>(attributes.localSizeBytes) - variant.kernels.stack_bytes, 0),
                 .shared_bytes = shared_bytes,
                 .occupancy = 1.0 * block * blocks_per_sm / gpu.threads_per_sm,
                 .limiter = limiter_of(gpu, entries.main, block, blocks_per_sm, resident),
                 .calculator_block = suggested}};
  chosen.main.cooperative = request.form == Form::cooperative;
  return chosen;
}

}  // namespace warpath
