// The guided search: coordinate descent from the default, for each design in turn.
#pragma once

#include "host/tune/track.h"

namespace warpath::tune {

template <typename Choice>
Choices::value_type pick(Axis axis, Choice value) {
  return {axis, static_cast<int>(value)};
}

inline Choices persistent_while_while() {
  return {pick(Axis::scheduler, Scheduler::persistent), pick(Axis::loop, Loop::while_while)};
}

// `seconds` are shared out among the stages; what one leaves goes to the next.
void search_gpu(Track& track, double seconds);
void search_cpu(Track& track, double seconds);

}  // namespace warpath::tune
