// How a scheduler is laid out in kernels.
#pragma once

#include <warpath/scheduler.h>

namespace warpath {

enum class Role { main, shade, helper };

// Only the wavefront has more than `main`, which is then the stage that traces. `sort` may be null.
struct Entries {
  const void* main = nullptr;
  const void* advance = nullptr;
  const void* begin = nullptr;
  const void* sort = nullptr;
  const void* shade = nullptr;
};

}  // namespace warpath
