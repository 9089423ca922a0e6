// The CPU backend: each thread is a warp of one lane, running the general kernel in exact arithmetic.
#include <thread>

#include <fmt/format.h>
#include <tbb/blocked_range.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>
#include <unistd.h>

#include <warpath/error.h>

#include "host/backend/cpu_gbuffer.h"
#include "host/backend/cpu_kernels.h"
#include "host/backend/develop_task.h"
#include "host/backend/device.h"
#include "host/backend/frame_task.h"
#include "host/backend/guide_build_task.h"
#include "host/backend/pilot_task.h"
#include "host/backend/tuning/options.h"

namespace warpath {
namespace {

class CpuDevice final : public Device {
 public:
  // Linux would grant more memory than there is, and kill the process later.
  explicit CpuDevice(int threads) : threads_(threads) { limit_memory(installed_memory()); }

  std::string name() const override { return "cpu"; }
  std::string arithmetic() const override { return "exact"; }
  bool is_gpu() const override { return false; }

  Allocation allocate(std::uint64_t bytes) override { return track(std::calloc(bytes, 1), bytes); }

  Allocation allocate_shared(std::uint64_t bytes) override {
    constexpr std::uint64_t alignment = 256;
    return track(std::aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment), bytes);
  }

  Allocation upload(std::span<const std::byte> bytes) override {
    return memory_.track(const_cast<std::byte*>(bytes.data()), bytes.size(), [](void*) {});
  }

  void clear(void* target, std::uint64_t bytes) override { std::memset(target, 0, bytes); }
  void copy(void* target, const void* source, std::uint64_t bytes) override { std::memcpy(target, source, bytes); }
  std::vector<Allocation> bind_textures(std::span<TextureRecord>, std::span<const std::uint8_t>) override { return {}; }

  ChosenKernel choose_kernel(const KernelRequest& request) override {
    require_options_of_device(request.tuning, false);
    const int threads = request.tuning.threads.value_or(threads_);
    const Entries entries = cpu_entries(request.scheduler, request.layout);
    const auto shared_bytes =
        static_cast<int>(request.scheduler == Scheduler::exchange ? pool_bytes(max_paths_per_lane, 1) : 0);
    const auto call = [&](const void* address) {
      return KernelCall{.address = address, .blocks = threads, .shared_bytes = shared_bytes, .resident_warps = threads};
    };
    return {.scheduler = request.scheduler,
            .features = feature::everything,
            .main = call(entries.main),
            .advance = {entries.advance},
            .begin = call(entries.begin),
            .sort = call(entries.sort),
            .shade = call(entries.shade),
            .report = {.sms = threads,
                       .block = 1,
                       .blocks_per_sm = 1,
                       .occupancy = std::min(1.0, 1.0 * threads / cpu_threads()),
                       .limiter = "threads"},
            .paths_per_lane = max_paths_per_lane};
  }

  std::vector<int> register_caps(const KernelRequest& /*request*/) override { return {}; }

  // Threads take blocks as a GPU's SMs do. In a cooperative launch none can end before all have one.
  void enqueue(const KernelCall& call, const Launch& launch) override {
    const auto entry = reinterpret_cast<CpuEntry>(const_cast<void*>(call.address));
    const auto blocks = static_cast<std::uint32_t>(call.blocks);
    std::barrier<> grid(call.resident_warps);
    std::atomic<std::uint32_t> next = 0;
    const auto work = [&] {
      std::vector<std::byte> memory(call.shared_bytes);
      for (std::uint32_t block = 0; (block = next++) < blocks;)
        entry({{block, blocks, block}, &grid, memory.data()}, launch);
    };
    std::vector<std::jthread> others;
    for (int thread = 1; thread < call.resident_warps; ++thread) others.emplace_back(work);
    work();
  }

  std::uint64_t sum(const FilmSummary& summary) override {
    const auto add_range = [&](const tbb::blocked_range<std::uint32_t>& pixels, std::uint64_t sum) {
      for (std::uint32_t pixel = pixels.begin(); pixel != pixels.end(); ++pixel) {
        sum += summary.of_pixel(pixel);
      }
      return sum;
    };
    return tbb::parallel_reduce(tbb::blocked_range<std::uint32_t>(0, summary.film.pixels), std::uint64_t{0}, add_range,
                                std::plus());
  }

  void develop(const DevelopTask& task) override {
    tbb::parallel_for(std::uint32_t{0}, task.pixels(), [&](std::uint32_t pixel) { task.run(pixel); });
  }

  void develop_frames(const FrameTask& task) override {
    tbb::parallel_for(std::uint32_t{0}, task.pixels(), [&](std::uint32_t pixel) { task.run(pixel, task.display); });
  }

  void trace_gbuffer(const GBufferTask& task) override { trace_gbuffer_on_cpu(task); }
  void trace_pilot(const PilotTask& task) override { trace_pilot_on_cpu(task); }

  void build_guide(const GuideBuildTask& task) override {
    tbb::parallel_for(std::uint32_t{0}, task.count(), [&](std::uint32_t row) { task.run(row); });
  }

 private:
  Allocation track(void* address, std::uint64_t bytes) {
    if (address == nullptr) {
      throw Error(
          fmt::format("{} more bytes of memory are needed than this process may have; lower `Settings::width/height`",
                      bytes),
          Error::Kind::system);
    }
    return memory_.track(address, bytes, std::free);
  }

  int threads_;
};

}  // namespace

int cpu_threads() { return tbb::info::default_concurrency(); }

std::uint64_t installed_memory() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

std::unique_ptr<Device> open_cpu(int threads) { return std::make_unique<CpuDevice>(threads); }

}  // namespace warpath
