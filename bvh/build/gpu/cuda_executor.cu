#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "bvh/build/gpu/clustering.h"
#include "bvh/build/gpu/collapse.h"
#include "bvh/build/gpu/reinsertion.h"
#include "bvh/build/gpu/run_threads.cuh"
#include "bvh/build/gpu/splitting.h"

namespace warpath::bvh::gpu::on_cuda {
namespace {

constexpr std::uint32_t workgroup_threads = 512;

struct BlockWorkgroup {
  using Scan = cub::BlockScan<std::uint32_t, workgroup_threads, cub::BLOCK_SCAN_WARP_SCANS>;

  Scan::TempStorage& storage;

  // The stages that call these are compiled for the host too, where they are never given this workgroup.
  template <typename Visit>
  WARPATH_FUNCTION void each([[maybe_unused]] std::uint32_t count, [[maybe_unused]] const Visit& visit) {
#ifdef __CUDA_ARCH__
    for (std::uint32_t i = threadIdx.x; i < count; i += workgroup_threads) visit(i);
    __syncthreads();
#endif
  }

  template <typename Keep, typename Put>
  WARPATH_FUNCTION std::uint32_t select([[maybe_unused]] std::uint32_t count, [[maybe_unused]] const Keep& keep,
                                        [[maybe_unused]] const Put& put) {
    std::uint32_t total = 0;
#ifdef __CUDA_ARCH__
    for (std::uint32_t i = threadIdx.x; i - threadIdx.x < count; i += workgroup_threads) {
      const bool kept = i < count && keep(i);
      std::uint32_t rank = 0;
      std::uint32_t sum = 0;
      Scan(storage).ExclusiveSum(kept ? 1U : 0U, rank, sum);
      if (kept) put(i, total + rank);
      total += sum;
      __syncthreads();
    }
#endif
    return total;
  }
};

template <typename Stage>
__global__ void __launch_bounds__(workgroup_threads) run_workgroups(const __grid_constant__ Stage stage) {
  // As bytes, since shared memory allows no constructor.
  __shared__ alignas(16) std::byte scratch[sizeof(typename Stage::Scratch)];
  __shared__ BlockWorkgroup::Scan::TempStorage storage;
  BlockWorkgroup workgroup{storage};
  stage(workgroup, blockIdx.x, *reinterpret_cast<Stage::Scratch*>(scratch));
}

}  // namespace

template <typename Stage>
void launch_workgroups(cudaStream_t stream, std::uint32_t count, const Stage& stage) {
  run_workgroups<<<count, workgroup_threads, 0, stream>>>(stage);
}

void sort(cudaStream_t stream, SortArrays& arrays, std::uint32_t count, void* temp, std::size_t bytes) {
  cub::DoubleBuffer keys(arrays.keys[0], arrays.keys[1]);
  cub::DoubleBuffer values(arrays.values[0], arrays.values[1]);
  check(cub::DeviceRadixSort::SortPairs(temp, bytes, keys, values, count, 0, 64, stream));
  arrays = {{keys.Current(), keys.Alternate()}, {values.Current(), values.Alternate()}};
}

void exclusive_scan(cudaStream_t stream, std::uint32_t* words, std::uint32_t count, void* temp, std::size_t bytes) {
  check(cub::DeviceScan::ExclusiveSum(temp, bytes, words, count, stream));
}

template void run(cudaStream_t, std::uint32_t, const Histogram&);
template void run(cudaStream_t, std::uint32_t, const BoundMeshes&);
template void run(cudaStream_t, std::uint32_t, const ComputeMortonGrids&);
template void run(cudaStream_t, std::uint32_t, const ComputeSplitPriorities&);
template void run(cudaStream_t, std::uint32_t, const CountPieces&);
template void run(cudaStream_t, std::uint32_t, const SplitTriangles&);
template void run(cudaStream_t, std::uint32_t, const SeedClusters&);
template void run(cudaStream_t, std::uint32_t, const MergeNearest&);
template void run(cudaStream_t, std::uint32_t, const PairOff&);
template void run(cudaStream_t, std::uint32_t, const PackSurvivors&);
template void run(cudaStream_t, std::uint32_t, const StoreRoots&);
template void run(cudaStream_t, std::uint32_t, const ComputeNodePriorities&);
template void run(cudaStream_t, std::uint32_t, const FlagCandidates&);
template void run(cudaStream_t, std::uint32_t, const ListCandidates&);
template void run(cudaStream_t, std::uint32_t, const FindMoves&);
template void run(cudaStream_t, std::uint32_t, const ResolveConflicts&);
template void run(cudaStream_t, std::uint32_t, const ApplyMoves&);
template void run(cudaStream_t, std::uint32_t, const Refit<false>&);
template void run(cudaStream_t, std::uint32_t, const Refit<true>&);
template void run(cudaStream_t, std::uint32_t, const ComputeCosts&);
template void run(cudaStream_t, std::uint32_t, const ListRoots&);
template void run(cudaStream_t, std::uint32_t, const ListLevel&);
template void run(cudaStream_t, std::uint32_t, const WriteRoots&);
template void run(cudaStream_t, std::uint32_t, const WriteLeaves&);
template void run(cudaStream_t, std::uint32_t, const WriteNodes&);
template void run(cudaStream_t, std::uint32_t, const FindCoveringBoxes&);

}  // namespace warpath::bvh::gpu::on_cuda
