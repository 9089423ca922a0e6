// A Tuning as a list of options and their values: what a sweep varies, a profile stores and a command line spells.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <warpath/device.h>

namespace warpath {

enum class Axis {
  scheduler,
  loop,
  bvh,
  builder,
  classic,
  stack,
  registers,
  lanes,
  block,
  blocks_per_sm,
  threads,
  paths,
  batch,
  refill,
  shade,
  leaf,
  triangle,
  shading_warps,
  specialize,
  shade_block,
  shade_registers,
};

std::vector<Axis> all_axes();

// The axis's command-line option, without the dashes.
std::string name_of(Axis axis);

// Its name in messages, such as "Tuning::block"; see error.h.
std::string setting_of(Axis axis);

// One line that describes it.
std::string help_of(Axis axis);

// A value is a count, or the number of an enumerator; `classic` is 1. An absent axis takes its default.
using Choices = std::map<Axis, int>;

// The names of its values; empty if they are counts.
std::map<std::string, int> value_names(Axis axis);
std::string spell(Axis axis, int value);

inline constexpr std::size_t max_sweep_points = 4096;

// Reads "A,B,C", in which any count may be a range FROM:TO:STEP. Values keep their order, and none repeats.
std::vector<int> read_values(Axis axis, std::string_view text);

void set_choice(Tuning& tuning, Axis axis, int value);
Tuning tuning_of(const Choices& choices);
Choices choices_of(const Tuning& tuning);

// The value of each axis that the launch has a use for. `registers` are those used, which may be below the cap.
Choices choices_of(const LaunchReport& launch, bool classic);

// The same for one axis, and 0 for a count that the launch has no use for.
int value_of(const LaunchReport& launch, Axis axis);

// As `render` takes them, such as "--bvh bvh2 --refill 16".
std::string options_of(const Choices& choices);

}  // namespace warpath
