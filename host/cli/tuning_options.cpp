#include "host/cli/tuning_options.h"

#include <warpath/choices.h>

#include "host/cli/options.h"

namespace warpath::cli {

void add_tuning_options(CLI::App& command, Tuning& tuning) {
  command.option_defaults()->group("Tuning (never changes the image)");
  for (const Axis axis : all_axes()) {
    if (axis == Axis::threads) continue;  // it is among the device's options
    const std::string name = "--" + name_of(axis);
    const auto store = [&tuning, axis](int value) { set_choice(tuning, axis, value); };
    if (axis == Axis::classic) {
      command.add_flag(name, tuning.classic, help_of(axis));
    } else if (value_names(axis).empty()) {
      command.add_option_function<int>(name, store, help_of(axis))->type_name("N")->transform(without_leading_zeros);
    } else {
      add_names(command, name, value_names(axis), store, help_of(axis));
    }
  }
}

}  // namespace warpath::cli
