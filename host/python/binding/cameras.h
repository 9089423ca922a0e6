// A batch of cameras, which stays in C++ so that a render converts nothing.
#pragma once

#include <vector>

#include <warpath/scene.h>

namespace warpath::python {

// Each has intrinsics.
struct Cameras {
  std::vector<Camera> all;
};

}  // namespace warpath::python
