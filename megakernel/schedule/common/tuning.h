// The values that steer a warp. None of them changes a bit of the image.
#pragma once

#include <cstdint>

namespace warpath {

struct WarpTuning {
  std::uint32_t batch = 32;  // jobs taken from the queue at once
  int lanes = 32;            // that take jobs

  // A full warp leaves traversal, to give lanes new rays, when fewer than this many still trace.
  int refill = 22;
  // Hits wait until this many lanes hold one, or can be given one, so that shading runs on a fuller warp.
  int shade = 1;
  // While-while: the node loop ends when fewer lanes than this still search for a leaf.
  // If-if: triangles are tested when at least this many lanes hold one.
  int leaf = 8;
  // While-while: the triangle loop ends when fewer lanes than this still hold a triangle.
  int triangle = 8;

  bool if_if = false;
  bool replace_paths = true;  // if not, a warp takes jobs only when all its paths have ended

  // The rest is for the exchange scheduler.
  std::uint32_t paths_per_lane = 1;  // a block has this many for each lane of one warp
  std::uint32_t shading_warps = 0;   // of a block; one warp is always left to trace
  std::uint32_t barrier_size = 1;    // warps that start to shade together; a power of two
  int min_rays = 26;                 // a tracing warp with fewer than this offers to shade
  int max_pauses = 2000;             // pauses without work, after which a shading warp traces and a tracing one leaves
};

}  // namespace warpath
