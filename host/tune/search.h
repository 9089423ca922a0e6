// The guided search: coordinate descent from the default, for each design in turn.
#pragma once

#include "host/tune/trial_runner.h"

namespace warpath::tune {

template <typename Choice>
Choices::value_type pick(Axis axis, Choice value) {
  return {axis, static_cast<int>(value)};
}

inline Choices persistent_while_while() {
  return {pick(Axis::scheduler, Scheduler::persistent), pick(Axis::loop, Loop::while_while)};
}

// Starts compiling the kernels that search_gpu() is sure to try, in the order in which it needs them.
void precompile_for_search(TrialRunner& runner);

// `seconds` are divided among the stages. Time that one does not use goes to the next.
void search_gpu(TrialRunner& runner, double seconds);
void search_cpu(TrialRunner& runner, double seconds);

}  // namespace warpath::tune
