// The one list of compiled kernels. The build makes an object file of each line; see megakernel/CMakeLists.txt.
#pragma once

#include <span>
#include <string_view>

#include "bvh/layout/nodes.h"
#include "bvh/math/policy.h"
#include "megakernel/scene/features.h"

// VARIANT(features, arithmetic, node, registers). Of the kernels that can render a scene, the first is the default.
#define WARPATH_VARIANTS(VARIANT)        \
  VARIANT(matte, FastMath, Node4, 64)    \
  VARIANT(matte, FastMath, Node2, 64)    \
  VARIANT(standard, FastMath, Node4, 72) \
  VARIANT(general, FastMath, Node4, 80)  \
  VARIANT(general, FastMath, Node2, 80)  \
  VARIANT(general, ExactMath, Node4, 96) \
  VARIANT(general, ExactMath, Node2, 96)

namespace warpath {

struct Variant {
  std::string_view name;  // of its features
  Features features;
  bool exact;
  int node_width;
  int registers;       // the cap
  const void* kernel;  // for cudaLaunchKernel(), with one argument of type Launch
};

std::span<const Variant> variants();

// Defined in that variant's object file.
template <typename Kernel, int registers>
const void* kernel_address();

}  // namespace warpath
