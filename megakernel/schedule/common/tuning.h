// The thresholds and sizes that control a warp's scheduling. None of them changes a bit of the image.
#pragma once

#include <cstdint>

namespace warpath {

struct WarpTuning {
  std::uint32_t batch = 32;  // jobs fetched from the queue at once
  int lanes = 32;            // lanes that take jobs

  // A full warp leaves traversal, to give lanes new rays, when fewer lanes than this still trace.
  int refill = 22;
  // Shading waits until this many lanes have a hit, so that it runs on a fuller warp.
  int shade = 1;
  // While-while: the node loop ends when fewer lanes than this still search for a leaf.
  // If-if: triangles are tested when at least this many lanes hold one.
  int leaf = 8;
  // While-while: the triangle loop ends when fewer lanes than this still hold a triangle.
  int triangle = 8;

  bool if_if = false;
  bool replace_paths = true;  // if false, a warp takes jobs only when all its paths have ended

  // The rest is for the exchange scheduler.
  std::uint32_t paths_per_lane = 1;  // a block's pool has this many paths for each lane of one warp
  std::uint32_t shading_warps = 0;   // warps of a block that only shade; one warp is always left to trace
  std::uint32_t barrier_size = 1;    // warps that start to shade together; a power of two
  int min_rays = 26;                 // a tracing warp with fewer rays than this shades, if enough paths are waiting
  int max_pauses = 2000;             // without work; then a shading warp starts to trace, and a tracing warp exits
};

}  // namespace warpath
