// The CPU backend: each thread is a warp of one lane, running the general kernel in exact arithmetic.
#include <thread>

#include <fmt/format.h>
#include <tbb/blocked_range.h>
#include <tbb/info.h>
#include <tbb/parallel_reduce.h>
#include <unistd.h>

#include <warpath/error.h>

#include "host/backend/device.h"
#include "megakernel/path/noise.h"
#include "megakernel/schedule/persistent.h"
#include "megakernel/warp/serial_warp.h"

namespace warpath {
namespace {

using Entry = void (*)(const Launch&);

template <typename Node>
void run_thread(const Launch& launch) {
  SerialWarp warp;
  run_persistent<KernelTraits<feature::general, ExactMath, Node>>(warp, launch);
}

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(int threads) : threads_(threads) {}

  std::string name() const override { return "cpu"; }
  std::string arithmetic() const override { return "exact"; }
  bool is_gpu() const override { return false; }
  double ticks_per_second() const override { return 1e6; }

  Holding allocate(std::uint64_t bytes) override {
    // Linux would grant more than there is, and kill the process later. A film is also copied out once.
    const auto installed = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    void* address = 2 * bytes < installed ? std::calloc(bytes, 1) : nullptr;
    if (address == nullptr) {
      throw Error(
          fmt::format("the image needs {} bytes of memory, and this machine has {}; lower --size, or use --crop",
                      2 * bytes, installed),
          Error::Kind::system);
    }
    return ledger_.hold(address, bytes, std::free);
  }

  Holding upload(std::span<const std::byte> bytes) override {
    return ledger_.hold(const_cast<std::byte*>(bytes.data()), bytes.size(), [](void*) {});
  }

  void clear(void* target, std::uint64_t bytes) override { std::memset(target, 0, bytes); }
  void copy(void* target, const void* source, std::uint64_t bytes) override { std::memcpy(target, source, bytes); }
  std::vector<Holding> bind_textures(std::span<TextureRecord>, std::span<const std::uint8_t>) override { return {}; }

  ChosenKernel choose_kernel(Features /*features*/, TreeLayout layout, const Tuning& tuning) override {
    const char* refused = tuning.block           ? "block"
                          : tuning.blocks_per_sm ? "blocks-per-sm"
                          : tuning.registers     ? "registers"
                                                 : nullptr;
    if (refused != nullptr)
      throw Error(fmt::format("--{} shapes a GPU's launch, and this is the CPU; leave it out", refused));
    const Entry entry = layout == TreeLayout::bvh2 ? run_thread<bvh::Node2> : run_thread<bvh::Node4>;
    return {reinterpret_cast<const void*>(entry), feature::general, threads_, 1, 1, 0};
  }

  void launch(const ChosenKernel& kernel, const Launch& launch) override {
    const auto entry = reinterpret_cast<Entry>(const_cast<void*>(kernel.address));
    std::vector<std::jthread> others;
    for (int thread = 1; thread < threads_; ++thread) others.emplace_back(entry, std::cref(launch));
    entry(launch);
  }

  std::uint64_t sum_noise(const Film& film, std::uint32_t samples_per_half) override {
    const auto add_range = [&](const tbb::blocked_range<std::uint32_t>& pixels, std::uint64_t sum) {
      for (std::uint32_t pixel = pixels.begin(); pixel != pixels.end(); ++pixel) {
        sum += pixel_noise(film, pixel, samples_per_half);
      }
      return sum;
    };
    return tbb::parallel_reduce(tbb::blocked_range<std::uint32_t>(0, film.pixels), std::uint64_t{0}, add_range,
                                std::plus());
  }

 private:
  int threads_;
};

}  // namespace

int cpu_threads() { return tbb::info::default_concurrency(); }

std::unique_ptr<Device> open_cpu(int threads) { return std::make_unique<CpuDevice>(threads); }

}  // namespace warpath
