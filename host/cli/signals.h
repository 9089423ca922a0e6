// Ctrl-C, SIGTERM and similar signals. They end the program at once until there is something to save. After that they
// are only recorded.
#pragma once

namespace warpath::cli {

void catch_signals();

// From now on the program must look at caught_signal().
void defer_signals();

// Its number, or 0.
int caught_signal();

inline constexpr int signal_status_base = 128;

}  // namespace warpath::cli
