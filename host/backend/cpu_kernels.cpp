#include "host/backend/cpu_kernels.h"

#include "megakernel/launch/entries.h"

namespace warpath {
namespace {

struct CpuEntries {
  template <typename Program, Role role>
  static const void* entry() {
    const CpuEntry run = [](SerialWarp warp, const Launch& launch) { Program::run(warp, launch); };
    return reinterpret_cast<const void*>(run);
  }
};

template <typename Node>
Entries entries_on(Scheduler scheduler) {
  return entries_of<KernelTraits<feature::everything, ExactMath, Node>, CpuEntries>(scheduler);
}

}  // namespace

Entries cpu_entries(Scheduler scheduler, TreeLayout layout) {
  if (layout == TreeLayout::bvh2) return entries_on<bvh::Node2>(scheduler);
  return layout == TreeLayout::bvh4 ? entries_on<bvh::Node4>(scheduler) : entries_on<bvh::Node8>(scheduler);
}

}  // namespace warpath
