// The entry points that make up a scheduler, on any kind of device.
#pragma once

#include <type_traits>

#include "megakernel/launch/entry_points.h"
#include "megakernel/schedule/exchange/exchange.h"
#include "megakernel/schedule/persistent/grid.h"
#include "megakernel/schedule/persistent/persistent.h"
#include "megakernel/schedule/wavefront/cooperative.h"

namespace warpath {

// The program of Entries::main.
template <Scheduler scheduler, typename Kernel>
using MainProgram = std::conditional_t<
    scheduler == Scheduler::persistent, Persistent<Kernel>,
    std::conditional_t<scheduler == Scheduler::exchange, Exchange<Kernel>,
                       std::conditional_t<scheduler == Scheduler::grid, Grid<Kernel>,
                                          std::conditional_t<scheduler == Scheduler::cooperative, Cooperative<Kernel>,
                                                             TraceWave<Kernel>>>>>;

// `Device::entry<Program, role>()` gives the address of an entry point that runs `Program::run`.
template <Scheduler scheduler, typename Kernel, typename Device>
Entries entries_of() {
  if constexpr (scheduler != Scheduler::wavefront) {
    return {Device::template entry<MainProgram<scheduler, Kernel>, Role::main>()};
  } else {
    return {.main = Device::template entry<TraceWave<Kernel>, Role::main>(),
            .advance = Device::template entry<AdvanceWave, Role::helper>(),
            .begin = Device::template entry<BeginWave<Kernel>, Role::helper>(),
            .sort = sorts_wave<Kernel> ? Device::template entry<SortWave<Kernel>, Role::helper>() : nullptr,
            .shade = Device::template entry<ShadeWave<Kernel>, Role::shade>()};
  }
}

// This compiles every scheduler.
template <typename Kernel, typename Device>
Entries entries_of(Scheduler scheduler) {
  if (scheduler == Scheduler::persistent) return entries_of<Scheduler::persistent, Kernel, Device>();
  if (scheduler == Scheduler::exchange) return entries_of<Scheduler::exchange, Kernel, Device>();
  if (scheduler == Scheduler::grid) return entries_of<Scheduler::grid, Kernel, Device>();
  if (scheduler == Scheduler::wavefront) return entries_of<Scheduler::wavefront, Kernel, Device>();
  return entries_of<Scheduler::cooperative, Kernel, Device>();
}

}  // namespace warpath
