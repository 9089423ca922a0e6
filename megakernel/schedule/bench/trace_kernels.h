// Choosing among the kernels of `warpath bench`.
#pragma once

#include "bvh/layout/nodes.h"

namespace warpath {

enum class TraceForm { plain, persistent, packet };

struct TraceKernel {
  TraceForm form;
  int node_width;  // 2 for a packet
  bool two_level;
  bool exact;
  bool counts;  // whether it counts its steps; if so, it uses exact arithmetic
};

inline constexpr int trace_block = 128;

// For cudaLaunchKernel() with blocks of `trace_block`, and one argument of type TraceLaunch. A persistent kernel takes
// a grid of any size, and the others need a thread for each ray.
const void* trace_kernel_address(const TraceKernel& kernel);

template <typename Entries, typename Node>
auto entry_with_node(const TraceKernel& kernel) {
  if (kernel.form == TraceForm::plain) return Entries::template of<TraceForm::plain, Node>(kernel);
  return Entries::template of<TraceForm::persistent, Node>(kernel);
}

// Returns a device's `Entries::of<form, Node>(kernel)`, for a kernel with a stack for each ray.
template <typename Entries>
auto per_ray_entry(const TraceKernel& kernel) {
  if (kernel.node_width == bvh::Node2::width) return entry_with_node<Entries, bvh::Node2>(kernel);
  if (kernel.node_width == bvh::Node4::width) return entry_with_node<Entries, bvh::Node4>(kernel);
  return entry_with_node<Entries, bvh::Node8>(kernel);
}

}  // namespace warpath
