// A processor that runs the kernel, and its memory. Calls take effect in order, and all but enqueue() have finished
// when they return.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include <warpath/device.h>

#include "host/backend/kernel_choice.h"
#include "host/compile/compiled_scene.h"
#include "megakernel/path/film_summary.h"

namespace warpath {

// Holds something of the device's until its last copy is gone. It must not outlive the device.
using Allocation = std::shared_ptr<void>;

// Adds what is held to a running total, and remembers the highest total. Any thread may use it.
class MemoryTracker {
 public:
  // Throws, having released the memory, if the total would pass the limit.
  Allocation hold(void* address, std::uint64_t bytes, const std::function<void(void*)>& release);

  void lower_limit(std::uint64_t bytes) { limit_ = std::min(limit_, bytes); }
  std::uint64_t room() const { return limit_ - std::min(limit_, held_.load()); }
  std::uint64_t held() const { return held_; }
  std::uint64_t peak() const { return peak_; }

 private:
  std::uint64_t limit_ = UINT64_MAX;
  std::atomic<std::uint64_t> held_ = 0;
  std::atomic<std::uint64_t> peak_ = 0;
};

class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  virtual std::string name() const = 0;
  virtual std::string arithmetic() const = 0;  // as in Provenance
  virtual bool is_gpu() const = 0;

  // Zeroed.
  virtual Allocation allocate(std::uint64_t bytes) = 0;
  // The CPU makes no copy, so `bytes` must outlive the result.
  virtual Allocation upload(std::span<const std::byte> bytes) = 0;
  virtual void clear(void* target, std::uint64_t bytes) = 0;
  // In either direction.
  virtual void copy(void* target, const void* source, std::uint64_t bytes) = 0;

  // If textures go through hardware, rewrites each record's image and returns what the records now refer to.
  virtual std::vector<Allocation> bind_textures(std::span<TextureRecord> records,
                                                std::span<const std::uint8_t> texels) = 0;

  // Throws, naming the option, if the request cannot be honoured.
  virtual ChosenKernel choose_kernel(const KernelRequest& request) = 0;
  virtual std::vector<int> register_caps(const KernelRequest& request) = 0;
  virtual void enqueue(const KernelCall& call, const Launch& launch) = 0;

  virtual std::uint64_t sum(const FilmSummary& summary) = 0;

  // Allocations and uploads throw past this.
  virtual std::uint64_t free_bytes() const { return memory_.room(); }
  void limit_memory(std::uint64_t bytes) { memory_.lower_limit(bytes); }
  std::uint64_t held_bytes() const { return memory_.held(); }
  std::uint64_t peak_bytes() const { return memory_.peak(); }

 protected:
  MemoryTracker memory_;
};

// The host's, in bytes.
std::uint64_t installed_memory();

std::unique_ptr<Device> open_cpu(int threads);

// Throws an error of Kind::system that says why, if there is no such GPU or it cannot be used. Without an index, it
// is the first that can be used, going round from the one that is `turn` places on.
std::unique_ptr<Device> open_gpu(std::optional<int> index, bool exact, int turn = 0);

}  // namespace warpath
