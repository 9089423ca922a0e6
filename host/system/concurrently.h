// Running blocking calls concurrently, such as waits for several devices, each on its own thread.
#pragma once

#include <cstddef>
#include <functional>

namespace warpath {

// Calls `work` with each index below `count`; index 0 runs on the calling thread. Waits for all of them, and then
// rethrows the exception of the lowest index, if any.
void run_concurrently(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace warpath
