// Refusing a tuning that no device can honour.
#pragma once

#include <warpath/device.h>

namespace warpath {

void validate_tuning(const Tuning& tuning);

}  // namespace warpath
