#include "host/backend/kernels/kernel_spec.h"

#include <fmt/format.h>

#include <warpath/error.h>

#include "megakernel/launch/variants.h"

namespace warpath {
namespace {

// Layers, instances and vertex colours add little to a kernel's registers or to the cost of shading.
bool within(Features preset, const KernelRequest& request) {
  return feature::serves(preset | feature::layers | feature::instances | feature::extras | feature::if_if |
                             feature::variants | feature::guiding,
                         request.features);
}

// The fastest caps on an H100. A lower cap fits more warps on an SM, and spills more.
int default_registers(const KernelRequest& request, bool exact) {
  const bool matte = within(feature::matte, request);
  const bool standard = within(feature::standard, request);
  if (request.scheduler == Scheduler::exchange) return matte ? 64 : 72;
  if (request.counting) return 128;  // it is never timed
  if (exact) return 96;
  if (request.scheduler == Scheduler::wavefront) return matte ? 56 : standard ? 64 : 72;
  if (request.layout == TreeLayout::bvh8) return matte ? 64 : standard ? 80 : 96;
  return matte ? 64 : standard ? 72 : 80;
}

// Shared memory comes out of the L1 cache, so a shared stack loses in a kernel that spills much.
bool default_shared_stack(const KernelRequest& request) {
  if (request.layout != TreeLayout::bvh4) return false;
  if (request.scheduler == Scheduler::exchange) return true;
  if (request.scheduler == Scheduler::persistent) return within(feature::matte, request);
  return request.scheduler == Scheduler::wavefront && !within(feature::matte, request);
}

}  // namespace

KernelSpec spec_for(const KernelRequest& request, int architecture, bool exact) {
  const Tuning& tuning = request.tuning;
  if (tuning.stack == StackPlace::shared && request.layout == TreeLayout::bvh8) {
    throw Error("`Tuning::stack` shared: `Tuning::layout` bvh8 has no shared stack; leave one out");
  }
  const int shade_registers = tuning.shade_registers.value_or(default_shade_registers(request.features));
  return {.architecture = architecture,
          .scheduler = request.scheduler,
          .features = request.features,
          .exact = exact && !request.counting,
          .node_width = width_of(request.layout),
          .shared_stack = tuning.stack ? tuning.stack == StackPlace::shared : default_shared_stack(request),
          .counting = request.counting,
          .registers = tuning.registers.value_or(request.default_registers.value_or(default_registers(request, exact))),
          .shade_registers = request.scheduler == Scheduler::wavefront ? shade_registers : 0};
}

std::string source_of(const KernelSpec& spec) {
  return fmt::format(R"({}#include "megakernel/launch/programs.cuh"
namespace warpath::specialized {{
constexpr auto scheduler = static_cast<Scheduler>({});
using Kernel = KernelTraits<{:#x}U, {}, bvh::Node{}, {}>;
constexpr int registers = {};
constexpr int shade_registers = {};
constexpr bool counting = {};
}}
#include "megakernel/launch/specialized.cuh"
)",
                     spec.scheduler == Scheduler::wavefront ? "#define WARPATH_WAVEFRONT\n" : "",
                     static_cast<int>(spec.scheduler), spec.features, spec.exact ? "ExactMath" : "FastMath",
                     spec.node_width, spec.shared_stack, spec.registers, spec.shade_registers, spec.counting);
}

}  // namespace warpath
