// The default kernels' registers and spills, as the compiler reports them for sm_90. No GPU is needed.
#include <algorithm>
#include <array>
#include <string>

#include <catch2/catch_test_macros.hpp>
#include <cuda_runtime_api.h>

#include "host/system/files.h"
#include "megakernel/compiled_variants.h"
#include "megakernel/launch/variants.h"

namespace warpath::test {
namespace {

// It binds the first of variant_list.h's kernels whose name begins with `family`.
struct Budget {
  const char* family;
  int registers;
  int spill_bytes;  // a thread's local memory beyond KernelFacts::stack_bytes
};

// clang-format off
constexpr Budget budgets[] = {
    {"persistent_everything_FastMath_Node4", 80, 688},
    {"exchange_matte_FastMath_Node4", 64, 48},
    {"exchange_opaque_FastMath_Node4", 72, 192},
    {"exchange_standard_FastMath_Node4", 72, 272},
    {"exchange_one_level_FastMath_Node4", 72, 448},
    {"exchange_two_level_FastMath_Node4", 72, 464},
    {"exchange_general_FastMath_Node4", 72, 560},
};
// clang-format on

// Of the object files, in the order of variants().
#define WARPATH_NAME(scheduler, features, Math, Node, registers, stack) \
  std::string_view(#scheduler "_" #features "_" #Math "_" #Node "_" #registers "_" #stack),
constexpr std::array names{WARPATH_COMPILED_VARIANTS(WARPATH_NAME)};

// The part of `text` from `start` up to the next `end`; empty if there is none.
std::string section(const std::string& text, const std::string& start, const std::string& end) {
  const std::size_t first = text.find(start);
  return first == std::string::npos ? "" : text.substr(first, text.find(end, first + 1) - first);
}

int figure(const std::string& text, const std::string& label) {
  const std::string found = section(text, label, " ");
  REQUIRE(!found.empty());
  return std::stoi(found.substr(label.size()));
}

}  // namespace

TEST_CASE("The default kernels keep to their budgets of registers and spills") {
  const std::string report = read_file(WARPATH_RESOURCE_USAGE);
  if (CUDART_VERSION < 13000 || std::string_view(WARPATH_KERNELS) == "one" ||
      report.find("arch = sm_90") == std::string::npos)
    SKIP("The budgets are for the default kernels, as CUDA 13 compiles them for sm_90");

  for (const Budget& budget : budgets) {
    INFO(budget.family);
    const auto name =
        std::ranges::find_if(names, [&](std::string_view each) { return each.starts_with(budget.family); });
    if (name == names.end() && std::string_view(WARPATH_KERNELS) != "all") continue;
    REQUIRE(name != names.end());
    const std::string object = section(report, ":" + std::string(*name) + ".cu.o:", "\nmember ");
    const std::string code = section(object, "arch = sm_90", "Fatbin");
    const int spill_bytes = figure(code, "STACK:") - variants()[name - names.begin()].kernels.facts.stack_bytes;
    CHECK(figure(code, "REG:") <= budget.registers);
    CHECK(spill_bytes <= budget.spill_bytes);
  }
}

}  // namespace warpath::test
