#include "megakernel/launch/variants.h"

#include <array>
#include <type_traits>

namespace warpath {

std::span<const Variant> variants() {
#define WARPATH_DESCRIBE(features, Math, Node, registers) \
  Variant{#features,                                      \
          feature::features,                              \
          std::is_same_v<Math, ExactMath>,                \
          bvh::Node::width,                               \
          registers,                                      \
          kernel_address<KernelTraits<feature::features, Math, bvh::Node>, registers>()},
  static const std::array all{WARPATH_VARIANTS(WARPATH_DESCRIBE)};
  return all;
}

}  // namespace warpath
