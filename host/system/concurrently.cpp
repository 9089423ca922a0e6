#include "host/system/concurrently.h"

#include <future>
#include <vector>

namespace warpath {

void run_concurrently(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::future<void>> others;
  for (std::size_t index = 1; index < count; ++index) others.push_back(std::async(std::launch::async, work, index));
  if (count > 0) work(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace warpath
