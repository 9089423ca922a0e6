// Running calls that mostly wait, such as for a device, each on a thread of its own.
#pragma once

#include <cstddef>
#include <functional>

namespace warpath {

// Calls `work` with each index below `count`; the first is on the calling thread. Returns, or throws the exception of
// the lowest index, only when all have ended.
void run_concurrently(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace warpath
