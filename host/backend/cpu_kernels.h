// The CPU's entry points: the general kernel in exact arithmetic, for every scheduler and layout.
#pragma once

#include <warpath/device.h>

#include "megakernel/launch/entry_points.h"
#include "megakernel/schedule/common/launch.h"
#include "megakernel/warp/serial_warp.h"

namespace warpath {

using CpuEntry = void (*)(SerialWarp warp, const Launch& launch);

// Each is a CpuEntry.
Entries cpu_entries(Scheduler scheduler, TreeLayout layout);

}  // namespace warpath
