#include "host/backend/returned_memory.h"

#include <warpath/error.h>

#include "host/backend/cuda_calls.h"
#include "host/backend/current_gpu.h"

namespace warpath {

ReturnedMemory::ReturnedMemory() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  stream_.reset(stream);
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  event_.reset(event);
}

ReturnedMemory::~ReturnedMemory() {
  try {
    recycle();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a failed GPU has lost its memory already
  }
}

void ReturnedMemory::add(void* address) {
  const std::scoped_lock lock(mutex_);
  addresses_.push_back(address);
}

void ReturnedMemory::recycle() {
  std::vector<void*> addresses;
  {
    const std::scoped_lock lock(mutex_);
    addresses.swap(addresses_);
  }
  if (addresses.empty()) return;
  constexpr std::string_view doing = "freeing memory";
  check(record_all_streams(event_.get()) ? cudaStreamWaitEvent(stream_.get(), event_.get()) : cudaDeviceSynchronize(),
        doing);
  for (void* address : addresses) check(cudaFreeAsync(address, stream_.get()), doing);
}

void ReturnedMemory::reclaim() {
  recycle();
  check(cudaStreamSynchronize(stream_.get()), "freeing memory");
}

}  // namespace warpath
