#include "megakernel/launch/variants.h"

#include <array>
#include <type_traits>

#include "megakernel/compiled_variants.h"  // made by the build, from variant_list.h

namespace warpath {
namespace {

template <Scheduler scheduler, Features features, typename Math, typename Node, int registers, Extra extra>
Variant describe() {
  return {scheduler,
          features,
          std::is_same_v<Math, ExactMath>,
          Node::width,
          registers,
          extra,
          compiled_kernels<scheduler, features, Math, Node, registers, extra>()};
}

}  // namespace

std::span<const Variant> variants() {
#define WARPATH_DESCRIBE(scheduler, features, Math, Node, registers, extra) \
  describe<Scheduler::scheduler, feature::features, Math, bvh::Node, registers, Extra::extra>(),
  static const std::array all{WARPATH_COMPILED_VARIANTS(WARPATH_DESCRIBE)};
  return all;
}

}  // namespace warpath
