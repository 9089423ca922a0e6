#include "bvh/build/gpu/executor.h"

#include <numeric>

#include <tbb/parallel_sort.h>

namespace warpath::bvh::gpu {

void Executor::copy(void* target, const void* source, std::size_t bytes, decltype(on_cuda::upload)& by_cuda) const {
  if (bytes == 0) return;
  if (on_gpu_) return by_cuda(stream_, target, source, bytes);
  std::memcpy(target, source, bytes);
}

void Executor::fill(std::uint32_t* words, std::size_t count, int byte) const {
  if (on_gpu_) return on_cuda::fill(stream_, words, byte, count * sizeof *words);
  std::memset(words, byte, count * sizeof *words);
}

void Executor::sort(SortArrays& arrays, std::uint32_t count) const {
  if (on_gpu_) return on_cuda::sort(stream_, arrays, count, temp_, temp_bytes_);
  std::vector<std::pair<std::uint64_t, std::uint32_t>> entries(count);
  for (std::uint32_t i = 0; i < count; ++i) entries[i] = {arrays.keys[0][i], i};
  tbb::parallel_sort(entries);
  for (std::uint32_t i = 0; i < count; ++i) {
    arrays.keys[0][i] = entries[i].first;
    arrays.values[1][i] = arrays.values[0][entries[i].second];
  }
  std::swap(arrays.values[0], arrays.values[1]);
}

void Executor::exclusive_scan(std::uint32_t* words, std::uint32_t count) const {
  if (on_gpu_) return on_cuda::exclusive_scan(stream_, words, count + 1, temp_, temp_bytes_);
  std::exclusive_scan(words, words + count + 1, words, std::uint32_t{0});
}

void Executor::wait() const {
  if (on_gpu_) on_cuda::wait(stream_);
}

}  // namespace warpath::bvh::gpu
