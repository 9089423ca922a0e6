// Finds the precompiled kernel that is nearest to a wanted one.
#pragma once

#include "host/backend/kernels/kernel_spec.h"
#include "megakernel/launch/variants.h"

namespace warpath {

// One with the same scheduler, arithmetic and layout, and at least the wanted features; null if there is none. Its
// stack and register caps may differ, but a stack that `tuning` gives is preferred.
const Variant* nearest_variant(const KernelSpec& wanted, const Tuning& tuning);

KernelSpec spec_of(const Variant& variant, int architecture);

// The options of `tuning` that the kernel does not have, as in "`Tuning::registers` 96"; empty if it has them all.
std::string unmet_options(const KernelSpec& kernel, const Tuning& tuning);

}  // namespace warpath
