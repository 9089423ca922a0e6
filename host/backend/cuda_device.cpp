// The GPU backend. Each device has a stream and a memory pool of its own, so it never waits for the rest of the
// process.
#include <algorithm>

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/backend/cuda_calls.h"
#include "host/backend/cuda_kernels.h"
#include "host/backend/cuda_textures.h"
#include "host/backend/current_gpu.h"
#include "host/backend/develop_task.h"
#include "host/backend/frame_task.h"
#include "host/backend/gbuffer_task.h"
#include "host/backend/guide_build_task.h"
#include "host/backend/pilot_task.h"
#include "host/backend/returned_memory.h"
#include "megakernel/launch/film_kernel.h"

namespace warpath {
namespace {

// Freed memory stays in the pool up to this, for the next scene or film. The rest goes back to the driver, and mapping
// it again takes longer than tracing a sample for each of its pixels.
std::uint64_t pooled_bytes(const Gpu& gpu) { return std::max(std::uint64_t{2} << 30, gpu.memory_bytes / 8); }

constexpr int develop_block = 256;

int blocks_for(std::uint32_t threads, int block) { return static_cast<int>(threads + block - 1) / block; }

class CudaDevice final : public Device {
 public:
  CudaDevice(Gpu gpu, bool exact) : gpu_(std::move(gpu)), exact_(exact) {
    const CurrentGpu current(gpu_.index);
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    stream_.reset(stream);
    const cudaMemPoolProps properties{.allocType = cudaMemAllocationTypePinned,
                                      .location = {cudaMemLocationTypeDevice, gpu_.index}};
    cudaMemPool_t pool = nullptr;
    check(cudaMemPoolCreate(&pool, &properties), "creating a memory pool");
    pool_.reset(pool);
    std::uint64_t threshold = pooled_bytes(gpu_);
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold), "creating a memory pool");
    returned_ = std::make_unique<ReturnedMemory>();
  }

  ~CudaDevice() override {
    const CurrentGpu current(gpu_.index);
    cudaStreamSynchronize(stream_.get());
    kernels_.reset();
    returned_.reset();
    pool_.reset();
    stream_.reset();
  }

  std::string name() const override { return gpu_.name; }
  std::string arithmetic() const override { return exact_ ? "exact" : fmt::format("sm_{}", gpu_.compute_capability); }
  bool is_gpu() const override { return true; }
  std::optional<int> gpu_index() const override { return gpu_.index; }

  std::shared_ptr<void> make_current() const override { return std::make_shared<CurrentGpu>(gpu_.index); }
  void* stream() const override { return stream_.get(); }

  void wait_for(void* stream) override {
    constexpr std::string_view doing = "waiting for the caller's stream";
    const CurrentGpu current(gpu_.index);
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), doing);
    const std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)> owner(event, cudaEventDestroy);
    check(cudaEventRecord(event, static_cast<cudaStream_t>(stream)), doing);
    check(cudaStreamWaitEvent(stream_.get(), event), doing);
  }

  void finish() override {
    const CurrentGpu current(gpu_.index);
    check(cudaStreamSynchronize(stream_.get()), "running a kernel");
  }

  Allocation allocate_shared(std::uint64_t bytes) override {
    return memory_.track(take_from_pool(bytes), bytes, [this](void* released) { returned_->add(released); });
  }

  Allocation allocate(std::uint64_t bytes) override {
    Allocation memory = allocate_uninitialised(bytes);
    clear(memory.get(), bytes);
    return memory;
  }

  Allocation upload(std::span<const std::byte> bytes) override {
    if (bytes.empty()) return nullptr;
    Allocation memory = allocate_uninitialised(bytes.size());
    copy(memory.get(), bytes.data(), bytes.size());
    return memory;
  }

  void clear(void* target, std::uint64_t bytes) override {
    const CurrentGpu current(gpu_.index);
    check(cudaMemsetAsync(target, 0, bytes, stream_.get()), "clearing memory");
  }

  void copy(void* target, const void* source, std::uint64_t bytes) override {
    const CurrentGpu current(gpu_.index);
    check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream_.get()),
          "running a kernel or copying memory");
    check(cudaStreamSynchronize(stream_.get()), "running a kernel or copying memory");
  }

  std::vector<Allocation> bind_textures(std::span<TextureRecord> records,
                                        std::span<const std::uint8_t> texels) override {
    if (exact_ || records.empty()) return {};
    const CurrentGpu current(gpu_.index);
    // Texture arrays do not come from the pool, so it must not hold memory that they need.
    if (driver_free_bytes() < texels.size() + pooled_bytes(gpu_)) {
      check(cudaStreamSynchronize(stream_.get()), "freeing memory");
      check(cudaMemPoolTrimTo(pool_.get(), 0), "freeing memory");
    }
    return bind_cuda_textures(records, texels, {gpu_.index, stream_.get(), memory_});
  }

  ChosenKernel choose_kernel(const KernelRequest& request) override {
    const CurrentGpu current(gpu_.index);
    return kernels_->choose(request);
  }

  void precompile(const KernelRequest& request) override { kernels_->precompile(request); }
  std::vector<int> register_caps(const KernelRequest& request) override { return kernels_->register_caps(request); }
  void enqueue(const KernelCall& call, const Launch& launch) override { run(call, launch); }

  std::uint64_t sum(const FilmSummary& summary) override {
    std::uint64_t sum = 0;
    const Allocation total = allocate(sizeof sum);
    run({film_kernel_address(), 2 * gpu_.sms, 512}, FilmLaunch{summary, static_cast<std::uint64_t*>(total.get())});
    copy(&sum, total.get(), sizeof sum);
    return sum;
  }

  void develop(const DevelopTask& task) override {
    run({develop_kernel_address(), blocks_for(task.pixels(), develop_block), develop_block}, task);
  }

  void develop_frames(const FrameTask& task) override {
    const int blocks = blocks_for(task.pixels(), develop_block);
    run({frame_kernel_address(), std::min(blocks, 32 * gpu_.sms), develop_block}, task);
  }

  void trace_gbuffer(const GBufferTask& task) override {
    const int blocks = blocks_for(task.jobs.count, gbuffer_block);
    run({gbuffer_kernel_address(task.layout, exact_), blocks, gbuffer_block}, task);
  }

  void trace_pilot(const PilotTask& task) override {
    run({pilot_kernel_address(exact_), blocks_for(task.count(), pilot_block), pilot_block}, task);
  }

  void build_guide(const GuideBuildTask& task) override {
    run({guide_build_kernel_address(), blocks_for(task.count(), pilot_block), pilot_block}, task);
  }

  std::uint64_t free_bytes() const override {
    const CurrentGpu current(gpu_.index);
    return std::min(driver_free_bytes() + idle_bytes(), memory_.available());
  }

  // Asking the driver is a system call.
  bool has_room(std::uint64_t bytes) override {
    const CurrentGpu current(gpu_.index);
    returned_->recycle();
    if (bytes <= std::min(idle_bytes(), memory_.available()) || bytes <= free_bytes()) return true;
    returned_->reclaim();
    return bytes <= free_bytes();
  }

 private:
  static std::uint64_t driver_free_bytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "counting its memory");
    return free;
  }

  std::uint64_t pool_bytes(cudaMemPoolAttr attribute) const {
    std::uint64_t bytes = 0;
    check(cudaMemPoolGetAttribute(pool_.get(), attribute, &bytes), "counting its memory");
    return bytes;
  }

  std::uint64_t idle_bytes() const {
    return pool_bytes(cudaMemPoolAttrReservedMemCurrent) - pool_bytes(cudaMemPoolAttrUsedMemCurrent);
  }

  void* take_from_pool(std::uint64_t bytes) {
    const CurrentGpu current(gpu_.index);
    returned_->recycle();
    void* address = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&address, bytes, pool_.get(), stream_.get());
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      throw Error(fmt::format("{} more bytes are needed on the {}, and {} are free; lower `Settings::width/height`, or "
                              "use `DeviceChoice::kind` cpu",
                              bytes, gpu_.name, free_bytes()),
                  Error::Kind::system);
    }
    check(status, "allocating memory");
    return address;
  }

  Allocation allocate_uninitialised(std::uint64_t bytes) {
    if (bytes == 0) return nullptr;
    return memory_.track(take_from_pool(bytes), bytes, [this](void* released) {
      const CurrentGpu releasing(gpu_.index);
      cudaFreeAsync(released, stream_.get());
    });
  }

  template <typename Argument>
  void run(const KernelCall& call, Argument argument) const {
    const CurrentGpu current(gpu_.index);
    void* arguments[] = {&argument};
    const auto launch = call.cooperative ? cudaLaunchCooperativeKernel : cudaLaunchKernel;
    check(launch(call.address, dim3(call.blocks), dim3(call.block), arguments, call.shared_bytes, stream_.get()),
          "launching a kernel");
  }

  Gpu gpu_;
  bool exact_;
  std::unique_ptr<CudaKernels> kernels_ = std::make_unique<CudaKernels>(gpu_, exact_);
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_{nullptr, cudaStreamDestroy};
  std::unique_ptr<CUmemPoolHandle_st, decltype(&cudaMemPoolDestroy)> pool_{nullptr, cudaMemPoolDestroy};
  std::unique_ptr<ReturnedMemory> returned_;
};

}  // namespace

std::unique_ptr<Device> open_gpu(std::optional<int> index, bool exact, int start) {
  GpuList list = count_gpus();
  if (!list.gpus.empty()) std::ranges::rotate(list.gpus, list.gpus.begin() + start % std::ssize(list.gpus));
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
