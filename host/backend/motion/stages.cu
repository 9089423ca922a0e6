#include "bvh/build/gpu/run_threads.cuh"
#include "host/backend/motion/world_stages.h"

namespace warpath::bvh::gpu::on_cuda {

template void run(cudaStream_t, std::uint32_t, const DeformVertices&);
template void run(cudaStream_t, std::uint32_t, const RefitLevel&);
template void run(cudaStream_t, std::uint32_t, const CheckPoses&);
template void run(cudaStream_t, std::uint32_t, const PlaceInstances&);
template void run(cudaStream_t, std::uint32_t, const BoundWorlds&);
template void run(cudaStream_t, std::uint32_t, const ComputeSortKeys&);
template void run(cudaStream_t, std::uint32_t, const WriteInstanceLeaves&);
template void run(cudaStream_t, std::uint32_t, const WriteWorldLevel&);

}  // namespace warpath::bvh::gpu::on_cuda
