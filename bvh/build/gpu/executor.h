// Running the builder's stages, as forest.h describes them, on a GPU or on the CPU's cores. Calls take effect in order.
#pragma once

#include <tbb/parallel_for.h>

#include "bvh/build/gpu/builder.h"
#include "bvh/build/gpu/cuda_executor.h"

namespace warpath::bvh::gpu {

// A bump allocator over one allocation. Arrays taken from a copy are released when that copy is destroyed.
class Arena {
 public:
  static constexpr std::size_t alignment = 256;

  // Holds `bytes` in all, in up to 16 arrays at a time.
  Arena(const BuildDevice& device, std::size_t bytes)
      : size_(bytes + 16 * alignment), memory_(device.allocate(size_)) {}

  template <typename Value>
  Value* take(std::size_t count) {
    const std::size_t first =
        std::exchange(used_, (used_ + count * sizeof(Value) + alignment - 1) / alignment * alignment);
    if (used_ > size_) throw DeviceFault("the builder reserved too little scratch memory");
    return reinterpret_cast<Value*>(static_cast<std::byte*>(memory_.get()) + first);
  }

 private:
  std::size_t size_;
  std::size_t used_ = 0;
  std::shared_ptr<void> memory_;
};

class Executor {
 public:
  // Temporary storage to sort that many items, or to scan twice as many. CUB takes under a byte for each, and
  // fails if it is given too little.
  static std::size_t temp_bytes(std::uint32_t max_items) { return (std::size_t{1} << 20) + max_items; }

  Executor(const BuildDevice& device, Arena& arena, std::uint32_t max_items)
      : on_gpu_(device.on_gpu),
        stream_(static_cast<cudaStream_t>(device.stream)),
        temp_bytes_(temp_bytes(max_items)),
        temp_(arena.take<std::byte>(temp_bytes_)) {}

  // `count` is of threads, or of workgroups.
  template <typename Stage>
  void run(std::uint32_t count, const Stage& stage) const {
    if (count == 0) return;
    if (on_gpu_) return on_cuda::run(stream_, count, stage);
    tbb::parallel_for(std::uint32_t{0}, count, [&](std::uint32_t index) {
      if constexpr (requires { typename Stage::Scratch; }) {
        typename Stage::Scratch scratch;
        SerialWorkgroup workgroup;
        stage(workgroup, index, scratch);
      } else {
        stage(index);
      }
    });
  }

  template <typename Value>
  void write(Value* target, std::span<const Value> values) const {
    copy(target, values.data(), values.size_bytes(), on_cuda::upload);
  }

  template <typename Value>
  std::vector<Value> read(const Value* source, std::size_t count) const {
    std::vector<Value> values(count);
    copy(values.data(), source, count * sizeof(Value), on_cuda::download);
    return values;
  }

  // Sets every byte.
  void fill(std::uint32_t* words, std::size_t count, int byte) const;

  // Stable, by ascending key.
  void sort(SortArrays& arrays, std::uint32_t count) const;

  // Each word becomes the sum of those before it, and one more word after them their total.
  void exclusive_scan(std::uint32_t* words, std::uint32_t count) const;

  void wait() const;

 private:
  struct SerialWorkgroup {
    template <typename Visit>
    void each(std::uint32_t count, const Visit& visit) {
      for (std::uint32_t i = 0; i < count; ++i) visit(i);
    }

    template <typename Keep, typename Put>
    std::uint32_t select(std::uint32_t count, const Keep& keep, const Put& put) {
      std::uint32_t rank = 0;
      for (std::uint32_t i = 0; i < count; ++i) {
        if (keep(i)) put(i, rank++);
      }
      return rank;
    }
  };

  void copy(void* target, const void* source, std::size_t bytes, decltype(on_cuda::upload)& by_cuda) const;

  bool on_gpu_;
  cudaStream_t stream_;
  std::size_t temp_bytes_;
  void* temp_;
};

}  // namespace warpath::bvh::gpu
