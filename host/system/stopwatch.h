// Elapsed time on a monotonic clock.
#pragma once

#include <chrono>

namespace warpath {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  // Returns the elapsed seconds, and restarts.
  double lap() {
    const double elapsed = seconds();
    *this = {};
    return elapsed;
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace warpath
