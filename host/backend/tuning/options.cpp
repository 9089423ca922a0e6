#include "host/backend/tuning/options.h"

#include <algorithm>
#include <array>
#include <functional>

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/names.h>

#include "host/scene/validate.h"
#include "megakernel/schedule/wavefront/wave.h"

namespace warpath {
namespace {

template <typename Value>
Names<int> numbered_names() {
  Names<int> names;
  if constexpr (std::is_same_v<Value, bool>) names["yes"] = 1;
  if constexpr (std::is_enum_v<Value>) {
    for (const auto& [name, value] : names_of(Value{})) names[name] = static_cast<int>(value);
  }
  return names;
}

// `launched` is a member of LaunchReport, or a function of one.
template <auto member, auto launched>
constexpr TuningField field() {
  using Value = decltype(std::optional(Tuning{}.*member))::value_type;
  return {[](const Tuning& tuning) {
            const std::optional<Value> value = tuning.*member;
            return value && value != Tuning{}.*member ? std::optional(static_cast<int>(*value)) : std::nullopt;
          },
          [](Tuning& tuning, int value) { tuning.*member = static_cast<Value>(value); },
          [](const LaunchReport& launch) { return static_cast<int>(std::invoke(launched, launch)); },
          numbered_names<Value>};
}

bool not_reported(const LaunchReport& /*launch*/) { return false; }
Specialize specialization(const LaunchReport& launch) { return launch.specialized ? Specialize::on : Specialize::off; }

constexpr std::uint32_t bit_of(Scheduler scheduler) { return 1U << static_cast<int>(scheduler); }

constexpr std::uint32_t all = ~0U;
constexpr std::uint32_t persistent = bit_of(Scheduler::persistent);
constexpr std::uint32_t exchange = bit_of(Scheduler::exchange);
constexpr std::uint32_t grid = bit_of(Scheduler::grid);
constexpr std::uint32_t wavefront = bit_of(Scheduler::wavefront);
constexpr std::uint32_t waves = wavefront | bit_of(Scheduler::cooperative);

using enum TuningOption::Devices;
using Report = LaunchReport;

// clang-format off
constexpr std::array<TuningOption, 21> options{{
  {Axis::scheduler, "scheduler", "Tuning::scheduler", field<&Tuning::scheduler, &Report::scheduler>(),
   0, 0, all, any, "How paths are mapped to threads; auto takes the faster of exchange and persistent"},
  {Axis::loop, "loop", "Tuning::loop", field<&Tuning::loop, &Report::loop>(),
   0, 0, all, any, "Form of the traversal loop (default while-while)"},
  {Axis::bvh, "bvh", "Tuning::layout", field<&Tuning::layout, &Report::layout>(),
   0, 0, all, any, "BVH layout (default bvh4)"},
  {Axis::builder, "builder", "Tuning::builder", field<&Tuning::builder, &Report::builder>(),
   0, 0, all, any, "BVH builder; auto starts with gpu or sah, and switches to sbvh in a long render"},
  {Axis::classic, "classic", "Tuning::classic", field<&Tuning::classic, not_reported>(),
   0, 0, persistent, any, "Trace as in Aila and Laine 2009: no loop ends early, and no ray is replaced"},
  {Axis::stack, "stack", "Tuning::stack", field<&Tuning::stack, &Report::stack>(),
   0, 0, all, gpu, "Where the top of the traversal stack is kept (default: depends on the kernel)"},
  {Axis::registers, "registers", "Tuning::registers", field<&Tuning::registers, &Report::registers>(),
   24, 255, all, gpu, "Register cap of the kernel that traces"},
  {Axis::lanes, "lanes", "Tuning::lanes", field<&Tuning::lanes, &Report::lanes>(),
   1, 32, persistent | waves, any, "Lanes of a warp that take jobs (default 32)"},
  {Axis::block, "block", "Tuning::block", field<&Tuning::block, &Report::block>(),
   32, 1024, all, gpu, "Threads in a block, a multiple of 32"},
  {Axis::blocks_per_sm, "blocks-per-sm", "Tuning::blocks_per_sm", field<&Tuning::blocks_per_sm, &Report::blocks_per_sm>(),
   1, 64, all, gpu, "Resident blocks on each SM (default: all that fit)"},
  {Axis::threads, "threads", "DeviceChoice::threads", field<&Tuning::threads, &Report::sms>(),
   1, max_threads, all, cpu, "CPU threads that render"},
  {Axis::paths, "paths", "Tuning::paths", field<&Tuning::paths, &Report::paths>(),
   32, Wave::max_capacity, waves, any, "Paths in flight under the wavefront and cooperative schedulers"},
  {Axis::batch, "batch", "Tuning::batch", field<&Tuning::batch, &Report::batch>(),
   1, 16384, persistent | exchange | waves, any, "Jobs that a warp takes from the queue at once (default 32)"},
  {Axis::refill, "refill", "Tuning::refill", field<&Tuning::refill, &Report::refill>(),
   1, 32, all, any, "A warp refills when fewer lanes than this still trace; 1 waits for all"},
  {Axis::shade, "shade", "Tuning::shade", field<&Tuning::shade, &Report::shade>(),
   1, 32, persistent | exchange | grid, any, "Shading waits until this many lanes hold a hit"},
  {Axis::leaf, "leaf", "Tuning::leaf", field<&Tuning::leaf, &Report::leaf>(),
   1, 32, all, any, "The node loop ends when fewer lanes than this still look for a leaf"},
  {Axis::triangle, "triangle", "Tuning::triangle", field<&Tuning::triangle, &Report::triangle>(),
   1, 32, all, any, "The triangle loop ends when fewer lanes than this still hold a triangle"},
  {Axis::shading_warps, "shading-warps", "Tuning::shading_warps", field<&Tuning::shading_warps, &Report::shading_warps>(),
   0, 31, exchange, gpu, "Warps of a block that only shade, under the exchange scheduler"},
  {Axis::specialize, "specialize", "Tuning::specialize", field<&Tuning::specialize, specialization>(),
   0, 0, all, any, "Compile a kernel for the scene: in the background of a long render (auto), first (on), or never"},
  {Axis::shade_block, "shade-block", "Tuning::shade_block", field<&Tuning::shade_block, &Report::shade_block>(),
   32, 1024, wavefront, gpu, "Threads in a block of the wavefront's shading kernel, a multiple of 32"},
  {Axis::shade_registers, "shade-registers", "Tuning::shade_registers", field<&Tuning::shade_registers, &Report::shade_registers>(),
   24, 255, wavefront, gpu, "Register cap of the wavefront's shading kernel"},
}};
// clang-format on
static_assert(std::ranges::is_sorted(options, {}, &TuningOption::axis) &&
              options.size() == static_cast<std::size_t>(options.back().axis) + 1);

}  // namespace

bool TuningOption::used_by(Scheduler scheduler) const {
  return (schedulers & (scheduler == Scheduler::automatic ? persistent | exchange : bit_of(scheduler))) != 0;
}

std::string TuningOption::quoted() const { return fmt::format("`{}`", setting); }

std::span<const TuningOption> tuning_options() { return options; }
const TuningOption& option_of(Axis axis) { return options.at(static_cast<std::size_t>(axis)); }

bool honours(Scheduler scheduler, const Tuning& tuning) {
  return std::ranges::all_of(
      options, [&](const TuningOption& option) { return option.used_by(scheduler) || !option.field.get(tuning); });
}

void require_options_of_device(const Tuning& tuning, bool is_gpu) {
  for (const TuningOption& option : options) {
    if (option.devices != (is_gpu ? cpu : gpu) || !option.field.get(tuning)) continue;
    if (option.axis == Axis::stack && tuning.stack == StackPlace::local) continue;  // as the CPU's always is
    throw Error(option.quoted() + (is_gpu ? " changes no launch on a GPU; leave it out"
                                          : " shapes a GPU's launch, and this is the CPU; leave it out"));
  }
}

}  // namespace warpath
