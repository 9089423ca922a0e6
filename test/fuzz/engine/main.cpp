// libFuzzer's entry points. libFuzzer ignores the arguments that start with two dashes:
//   fuzz --target=NAME --seconds=CPU_SECONDS --seeds=FOLDER --scratch=FOLDER [libFuzzer's options] CORPUS...
#include <algorithm>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <stdexcept>

#include <fmt/format.h>
#include <tbb/global_control.h>

#include "test/fuzz/mutate.h"
#include "test/fuzz/targets.h"

namespace {

using namespace warpath::test;

constexpr double slowest_input = 10;  // CPU seconds, under the sanitizers

const Target* target = nullptr;
std::filesystem::path scratch;
double budget = 0;

// Wall time would include the time that other programs take.
double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const auto option = [&](std::string_view prefix) {
    for (const std::string_view argument : std::span(*arguments, *count)) {
      if (argument.starts_with(prefix)) return std::string(argument.substr(prefix.size()));
    }
    throw std::invalid_argument(fmt::format("give {}", prefix));
  };
  const auto found = std::ranges::find(all_targets(), option("--target="), &Target::name);
  if (found == all_targets().end()) throw std::invalid_argument("there is no such target");
  target = &*found;
  budget = std::stod(option("--seconds="));
  scratch = option("--scratch=");
  copy_side_files(scratch, option("--seeds="));
  static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size, unsigned seed) {
  if (seed % 2 == 0) return LLVMFuzzerMutate(data, size, max_size);
  return mutate({data, data + size}, seed).copy(reinterpret_cast<char*>(data), max_size);
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const double start = cpu_seconds();
  run_target(*target, scratch, {data, size});
  const double end = cpu_seconds();
  if (end - start > slowest_input) throw std::logic_error("the input took too long");
  if (end >= budget) std::raise(SIGUSR1);  // libFuzzer then exits normally and prints its statistics
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
