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

// What the host must know about a GPU kernel, and only its compiler can tell.
struct KernelFacts {
  int stack_bytes = 0;   // of a thread's local memory that are there by design, and so are not spills
  int shared_bytes = 0;  // for each thread's stack
  bool sorts = false;    // the wavefront has a `sort` stage
};

}  // namespace warpath
