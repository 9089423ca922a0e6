// The GPU backend: its memory and its launches.
#include <algorithm>

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/backend/cuda_calls.h"
#include "host/backend/cuda_kernels.h"
#include "host/backend/cuda_textures.h"
#include "megakernel/launch/film_kernel.h"

namespace warpath {
namespace {

class CudaDevice final : public Device {
 public:
  CudaDevice(Gpu gpu, bool exact) : gpu_(std::move(gpu)), exact_(exact) {}

  std::string name() const override { return gpu_.name; }
  std::string arithmetic() const override { return exact_ ? "exact" : fmt::format("sm_{}", gpu_.compute_capability); }
  bool is_gpu() const override { return true; }

  Allocation allocate(std::uint64_t bytes) override {
    Allocation memory = reserve(bytes);
    clear(memory.get(), bytes);
    return memory;
  }

  Allocation upload(std::span<const std::byte> bytes) override {
    Allocation memory = reserve(bytes.size());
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
    check(cudaDeviceSynchronize(), "running a kernel");
    check(cudaMemcpy(target, source, bytes, cudaMemcpyDefault), "copying memory");
  }

  std::vector<Allocation> bind_textures(std::span<TextureRecord> records,
                                        std::span<const std::uint8_t> texels) override {
    select();
    return exact_ ? std::vector<Allocation>() : bind_cuda_textures(records, texels, memory_);
  }

  ChosenKernel choose_kernel(const KernelRequest& request) override {
    select();
    return choose_cuda_kernel(gpu_, exact_, request);
  }

  std::vector<int> register_caps(const KernelRequest& request) override { return cuda_register_caps(exact_, request); }
  void enqueue(const KernelCall& call, const Launch& launch) override { run(call, launch); }

  std::uint64_t sum(const FilmSummary& summary) override {
    std::uint64_t sum = 0;
    const Allocation total = allocate(sizeof sum);
    run({film_kernel_address(), 2 * gpu_.sms, 512}, FilmLaunch{summary, static_cast<std::uint64_t*>(total.get())});
    copy(&sum, total.get(), sizeof sum);
    return sum;
  }

  std::uint64_t free_bytes() const override {
    select();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "counting its memory");
    return std::min<std::uint64_t>(free, memory_.room());
  }

 private:
  void select() const { check(cudaSetDevice(gpu_.index), "starting"); }

  Allocation reserve(std::uint64_t bytes) {
    select();
    void* address = nullptr;
    const cudaError_t status = cudaMalloc(&address, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      throw Error(fmt::format("{} more bytes are needed on the {}, and {} are free; lower `Settings::width/height`, or "
                              "use `DeviceChoice::kind` cpu",
                              bytes, gpu_.name, free_bytes()),
                  Error::Kind::system);
    }
    check(status, "allocating memory");
    return memory_.hold(address, bytes, cudaFree);
  }

  template <typename Argument>
  void run(const KernelCall& call, Argument argument) const {
    select();
    void* arguments[] = {&argument};
    const auto launch = call.cooperative ? cudaLaunchCooperativeKernel : cudaLaunchKernel;
    check(launch(call.address, dim3(call.blocks), dim3(call.block), arguments, call.shared_bytes, nullptr),
          "launching a kernel");
  }

  Gpu gpu_;
  bool exact_;
};

}  // namespace

std::unique_ptr<Device> open_gpu(std::optional<int> index, bool exact, int turn) {
  GpuList list = count_gpus();
  if (!list.gpus.empty()) std::ranges::rotate(list.gpus, list.gpus.begin() + turn % std::ssize(list.gpus));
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
