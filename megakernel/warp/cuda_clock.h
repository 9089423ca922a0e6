// The unit of a GPU warp's clock, which the host needs to set a deadline.
#pragma once

namespace warpath {

inline constexpr unsigned cycles_per_tick = 1024;

}  // namespace warpath
