// The CPU's entry points: the general kernel in exact arithmetic, for every scheduler and layout.
#pragma once

#include <warpath/device.h>

#include "megakernel/launch/form.h"
#include "megakernel/schedule/launch.h"
#include "megakernel/warp/serial_warp.h"

namespace warpath {

using CpuEntry = void (*)(SerialWarp warp, const Launch& launch);

// Each is a CpuEntry.
Entries cpu_entries(Form form, TreeLayout layout);

}  // namespace warpath
