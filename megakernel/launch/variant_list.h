// The precompiled kernels. They start every render, and serve alone without NVRTC. The build makes an object file of
// each line; see megakernel/CMakeLists.txt.
#pragma once

// VARIANT(scheduler, features, arithmetic, node, registers, stack). A render takes the first that can run its scene.
// clang-format off
#define WARPATH_VARIANTS(VARIANT) \
  VARIANT(exchange, matte, FastMath, Node4, 64, shared) \
  VARIANT(exchange, opaque, FastMath, Node4, 72, shared) \
  VARIANT(exchange, standard, FastMath, Node4, 72, shared) \
  VARIANT(exchange, standard_aov, FastMath, Node4, 72, shared) \
  VARIANT(exchange, one_level, FastMath, Node4, 72, shared) \
  VARIANT(exchange, guided, FastMath, Node4, 72, shared) \
  VARIANT(exchange, two_level, FastMath, Node4, 72, shared) \
  VARIANT(exchange, general, FastMath, Node4, 72, shared) \
  VARIANT(exchange, everything, FastMath, Node4, 72, shared) \
  VARIANT(persistent, everything, FastMath, Node4, 80, local) \
  VARIANT(persistent, everything, FastMath, Node2, 80, local) \
  VARIANT(persistent, everything, FastMath, Node8, 96, local) \
  VARIANT(persistent, everything, ExactMath, Node4, 96, local) \
  VARIANT(persistent, everything, ExactMath, Node2, 96, local) \
  VARIANT(persistent, everything, ExactMath, Node8, 96, local) \
  VARIANT(grid, everything, FastMath, Node4, 80, local) \
  VARIANT(wavefront, everything, FastMath, Node4, 72, local) \
  VARIANT(cooperative, everything, FastMath, Node4, 80, local)
// clang-format on
