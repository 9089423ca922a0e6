// A processor that runs the kernels, and its memory. Calls take effect in order. Only upload(), copy(), sum() and
// finish() wait for the device. No call changes the calling thread's current GPU.
#pragma once

#include <memory>
#include <span>
#include <string>

#include <warpath/device.h>

#include "host/backend/kernel_choice.h"
#include "host/backend/memory_tracker.h"
#include "host/compile/compiled_scene.h"
#include "megakernel/path/film_summary.h"

namespace warpath {

struct DevelopTask;
struct FrameTask;
struct GBufferTask;
struct GuideBuildTask;
struct PilotTask;

class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  virtual std::string name() const = 0;
  virtual std::string arithmetic() const = 0;  // as in Provenance
  virtual bool is_gpu() const = 0;
  virtual std::optional<int> gpu_index() const { return std::nullopt; }

  // For code that calls CUDA itself: this GPU is current for as long as the result lives, and the work goes on this
  // cudaStream_t.
  [[nodiscard]] virtual std::shared_ptr<void> make_current() const { return nullptr; }
  virtual void* stream() const { return nullptr; }

  // Later calls take effect after the work that is now queued on another cudaStream_t.
  virtual void wait_for(void* /*stream*/) {}
  virtual void finish() {}

  // For an array that others may use on any stream, as DeviceArray describes. It is not zeroed.
  virtual Allocation allocate_shared(std::uint64_t bytes) = 0;
  // The memory is zeroed.
  virtual Allocation allocate(std::uint64_t bytes) = 0;
  // The CPU makes no copy, so `bytes` must outlive the result.
  virtual Allocation upload(std::span<const std::byte> bytes) = 0;
  virtual void clear(void* target, std::uint64_t bytes) = 0;
  // Copies to or from the device.
  virtual void copy(void* target, const void* source, std::uint64_t bytes) = 0;

  // If textures go through hardware, rewrites each record's image and returns what the records now refer to.
  virtual std::vector<Allocation> bind_textures(std::span<TextureRecord> records,
                                                std::span<const std::uint8_t> texels) = 0;

  // Throws, naming the setting, if the request cannot be honoured.
  virtual ChosenKernel choose_kernel(const KernelRequest& request) = 0;
  // Compiles the kernel that is specialised for the request: in the background, unless the request waits.
  virtual void precompile(const KernelRequest& /*request*/) {}
  virtual std::vector<int> register_caps(const KernelRequest& request) = 0;
  virtual void enqueue(const KernelCall& call, const Launch& launch) = 0;

  virtual std::uint64_t sum(const FilmSummary& summary) = 0;
  virtual void develop(const DevelopTask& task) = 0;
  virtual void develop_frames(const FrameTask& task) = 0;
  virtual void trace_gbuffer(const GBufferTask& task) = 0;
  virtual void trace_pilot(const PilotTask& task) = 0;
  virtual void build_guide(const GuideBuildTask& task) = 0;

  // Allocations and uploads throw past this.
  virtual std::uint64_t free_bytes() const { return memory_.available(); }
  // Whether free_bytes() is at least that. It is often much quicker to tell.
  virtual bool has_room(std::uint64_t bytes) { return bytes <= free_bytes(); }
  void limit_memory(std::uint64_t bytes) { memory_.lower_limit(bytes); }
  std::uint64_t used_bytes() const { return memory_.used(); }
  std::uint64_t peak_bytes() const { return memory_.peak(); }

 protected:
  MemoryTracker memory_;
};

// The host's physical memory, in bytes.
std::uint64_t installed_memory();

std::unique_ptr<Device> open_cpu(int threads);

// Throws an error of Kind::system that says why, if there is no such GPU or it cannot be used. Without an index, it
// takes the first that can be used, searching cyclically from GPU `start`.
std::unique_ptr<Device> open_gpu(std::optional<int> index, bool exact, int start = 0);

}  // namespace warpath
