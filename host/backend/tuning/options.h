// The one table of tuning options. Validation, the command line, sweeps, profiles and reports all read it.
#pragma once

#include <cstdint>
#include <span>

#include <warpath/choices.h>

namespace warpath {

// Access to an option's field in Tuning and in LaunchReport. Values are as in Choices.
struct TuningField {
  std::optional<int> (*get)(const Tuning&);  // absent if the tuning leaves it at its default
  void (*set)(Tuning&, int);
  int (*launched)(const LaunchReport&);
  std::map<std::string, int> (*value_names)();
};

struct TuningOption {
  enum class Devices { any, gpu, cpu };

  Axis axis;
  const char* name;     // on the command line without its dashes, and in profiles
  const char* setting;  // in messages; see error.h
  TuningField field;
  int min, max;              // of a count; both 0 if the values have names
  std::uint32_t schedulers;  // those that use it, a bit for each
  Devices devices;
  const char* help;

  // Scheduler::automatic uses what either persistent kernel does.
  bool used_by(Scheduler scheduler) const;

  // `setting` between backticks.
  std::string quoted() const;
};

// In the order of Axis.
std::span<const TuningOption> tuning_options();
const TuningOption& option_of(Axis axis);

// Whether the scheduler uses every option that the tuning gives.
bool honours(Scheduler scheduler, const Tuning& tuning);

// Throws if the tuning gives an option that only the other kind of device has.
void require_options_of_device(const Tuning& tuning, bool is_gpu);

}  // namespace warpath
