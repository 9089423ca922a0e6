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
Entries entries_on(Form form) {
  return entries_of<KernelTraits<feature::general, ExactMath, Node>, CpuEntries>(form);
}

}  // namespace

Entries cpu_entries(Form form, TreeLayout layout) {
  if (layout == TreeLayout::bvh2) return entries_on<bvh::Node2>(form);
  return layout == TreeLayout::bvh4 ? entries_on<bvh::Node4>(form) : entries_on<bvh::Node8>(form);
}

}  // namespace warpath
