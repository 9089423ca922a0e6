#include "host/backend/kernels/precompiled.h"

#include <vector>

#include <fmt/ranges.h>

#include <warpath/names.h>

namespace warpath {

const Variant* nearest_variant(const KernelSpec& wanted, const Tuning& tuning) {
  const Variant* first = nullptr;
  for (const Variant& variant : variants()) {
    const bool serves = variant.scheduler == wanted.scheduler && feature::serves(variant.features, wanted.features) &&
                        variant.exact == wanted.exact && variant.node_width == wanted.node_width && !wanted.counting;
    if (!serves) continue;
    if (!tuning.stack || variant.shared_stack == wanted.shared_stack) return &variant;
    if (first == nullptr) first = &variant;
  }
  return first;
}

KernelSpec spec_of(const Variant& variant, int architecture) {
  return {.architecture = architecture,
          .scheduler = variant.scheduler,
          .features = variant.features,
          .exact = variant.exact,
          .node_width = variant.node_width,
          .shared_stack = variant.shared_stack,
          .registers = variant.registers,
          .shade_registers = variant.scheduler == Scheduler::wavefront ? default_shade_registers(variant.features) : 0};
}

std::string unmet_options(const KernelSpec& kernel, const Tuning& tuning) {
  std::vector<std::string> unmet;
  if (tuning.stack && (tuning.stack == StackPlace::shared) != kernel.shared_stack) {
    unmet.push_back("`Tuning::stack` " + name_of(*tuning.stack));
  }
  if (tuning.registers && tuning.registers != kernel.registers) {
    unmet.push_back(fmt::format("`Tuning::registers` {}", *tuning.registers));
  }
  if (tuning.shade_registers && tuning.shade_registers != kernel.shade_registers) {
    unmet.push_back(fmt::format("`Tuning::shade_registers` {}", *tuning.shade_registers));
  }
  return fmt::format("{}", fmt::join(unmet, " "));
}

}  // namespace warpath
