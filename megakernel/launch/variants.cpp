#include "megakernel/launch/variants.h"

#include <array>
#include <type_traits>

#include "megakernel/compiled_variants.h"  // made by the build, from variant_list.h

namespace warpath {
namespace {

template <Scheduler scheduler, Features features, typename Math, typename Node, int registers, StackIn stack>
Variant describe() {
  return {scheduler,
          features,
          std::is_same_v<Math, ExactMath>,
          Node::width,
          registers,
          stack == StackIn::shared,
          compiled_kernels<scheduler, features, Math, Node, registers, stack>()};
}

}  // namespace

std::span<const Variant> variants() {
#define WARPATH_DESCRIBE(scheduler, features, Math, Node, registers, stack) \
  describe<Scheduler::scheduler, feature::features, Math, bvh::Node, registers, StackIn::stack>(),
  static const std::array all{WARPATH_COMPILED_VARIANTS(WARPATH_DESCRIBE)};
  return all;
}

}  // namespace warpath
