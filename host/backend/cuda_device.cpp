// The GPU backend: one launch of SM count x resident blocks for each slice of jobs.
#include <set>

#include <fmt/ranges.h>

#include <warpath/error.h>
#include <warpath/names.h>

#include "host/backend/cuda_calls.h"
#include "host/backend/cuda_textures.h"
#include "megakernel/launch/noise_kernel.h"
#include "megakernel/launch/variants.h"
#include "megakernel/warp/cuda_clock.h"

namespace warpath {
namespace {

const Variant& find_variant(Features features, bool exact, TreeLayout layout, std::optional<int> registers) {
  std::set<int> caps;
  for (const Variant& variant : variants()) {
    const bool serves = (features & ~variant.features) == 0 && variant.exact == exact &&
                        variant.node_width == (layout == TreeLayout::bvh2 ? 2 : 4);
    if (!serves) continue;
    if (registers.value_or(variant.registers) == variant.registers) return variant;
    caps.insert(variant.registers);
  }
  throw Error(fmt::format("--registers {}: no kernel for this scene on {} was compiled with that cap; choose from {}",
                          registers.value_or(0), name_of(layout), fmt::join(caps, ", ")));
}

class CudaDevice final : public Device {
 public:
  CudaDevice(Gpu gpu, bool exact)
      : gpu_(std::move(gpu)), exact_(exact), kilohertz_(attribute_of(gpu_.index, cudaDevAttrClockRate)) {}

  std::string name() const override { return gpu_.name; }
  std::string arithmetic() const override { return exact_ ? "exact" : fmt::format("sm_{}", gpu_.compute_capability); }
  bool is_gpu() const override { return true; }
  double ticks_per_second() const override { return 1e3 * kilohertz_ / cycles_per_tick; }

  Holding allocate(std::uint64_t bytes) override {
    Holding memory = reserve(bytes);
    clear(memory.get(), bytes);
    return memory;
  }

  Holding upload(std::span<const std::byte> bytes) override {
    Holding memory = reserve(bytes.size());
    copy(memory.get(), bytes.data(), bytes.size());
    return memory;
  }

  void clear(void* target, std::uint64_t bytes) override {
    select();
    check(cudaMemset(target, 0, bytes), "clearing memory");
    check(cudaDeviceSynchronize(), "clearing memory");
  }

  void copy(void* target, const void* source, std::uint64_t bytes) override {
    select();
    check(cudaMemcpy(target, source, bytes, cudaMemcpyDefault), "copying memory");
  }

  std::vector<Holding> bind_textures(std::span<TextureRecord> records, std::span<const std::uint8_t> texels) override {
    select();
    return exact_ ? std::vector<Holding>() : bind_cuda_textures(records, texels, ledger_);
  }

  ChosenKernel choose_kernel(Features features, TreeLayout layout, const Tuning& tuning) override {
    select();
    const Variant& variant = find_variant(features, exact_, layout, tuning.registers);
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, variant.kernel), "loading the kernel");
    const int block = tuning.block.value_or(attributes.maxThreadsPerBlock);
    if (block > attributes.maxThreadsPerBlock) {
      throw Error(fmt::format("--block {}: at {} registers a block has at most {} threads", block, attributes.numRegs,
                              attributes.maxThreadsPerBlock));
    }
    int resident = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, variant.kernel, block, 0), "sizing the launch");
    if (tuning.blocks_per_sm > resident) {
      throw Error(fmt::format("--blocks-per-sm {}: only {} blocks of {} threads at {} registers fit an SM of this GPU",
                              *tuning.blocks_per_sm, resident, block, attributes.numRegs));
    }
    return {variant.kernel,    variant.features, gpu_.sms, block, tuning.blocks_per_sm.value_or(resident),
            attributes.numRegs};
  }

  void launch(const ChosenKernel& kernel, const Launch& launch) override {
    run(kernel.address, kernel.sms * kernel.blocks_per_sm, kernel.block, launch);
  }

  std::uint64_t sum_noise(const Film& film, std::uint32_t samples_per_half) override {
    std::uint64_t sum = 0;
    const Holding total = allocate(sizeof sum);
    run(noise_kernel_address(), gpu_.sms, 512,
        NoiseLaunch{film, samples_per_half, static_cast<std::uint64_t*>(total.get())});
    copy(&sum, total.get(), sizeof sum);
    return sum;
  }

 private:
  void select() const { check(cudaSetDevice(gpu_.index), "starting"); }

  Holding reserve(std::uint64_t bytes) {
    select();
    void* address = nullptr;
    const cudaError_t status = cudaMalloc(&address, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      std::size_t free = 0;
      std::size_t total = 0;
      check(cudaMemGetInfo(&free, &total), "counting its memory");
      throw Error(fmt::format("{} more bytes are needed on the {}, and {} are free; lower --size, or use --device cpu",
                              bytes, gpu_.name, free),
                  Error::Kind::system);
    }
    check(status, "allocating memory");
    return ledger_.hold(address, bytes, cudaFree);
  }

  template <typename Argument>
  void run(const void* kernel, int blocks, int block, Argument argument) const {
    select();
    void* arguments[] = {&argument};
    check(cudaLaunchKernel(kernel, dim3(blocks), dim3(block), arguments, 0, nullptr), "launching a kernel");
    check(cudaDeviceSynchronize(), "running a kernel");
  }

  Gpu gpu_;
  bool exact_;
  int kilohertz_;
};

}  // namespace

std::unique_ptr<Device> open_gpu(std::optional<int> index, bool exact) {
  const GpuList list = count_gpus();
  std::string problem = list.problem.empty() ? fmt::format("this machine has {} GPUs", list.gpus.size()) : list.problem;
  for (const Gpu& listed : list.gpus) {
    if (index.value_or(listed.index) != listed.index) continue;
    Gpu gpu = probe_gpu(listed.index);
    if (gpu.problem.empty()) return std::make_unique<CudaDevice>(std::move(gpu), exact);
    problem = fmt::format("the {} cannot be used: {}", gpu.name, gpu.problem);
  }
  throw Error(problem, Error::Kind::system);
}

}  // namespace warpath
