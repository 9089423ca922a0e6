#include "host/cli/decimal_commas.h"

#include <set>

#include <fmt/format.h>

namespace warpath::cli {

void refuse_decimal_commas(CLI::App& program) {
  const std::set<std::string> one_number{"BYTES", "D", "DEG", "EV|auto", "H", "METRIC=X", "N", "R", "S", "T", "X"};
  const auto fault = [](const std::string& text) -> std::string {
    if (text.find(',') == std::string::npos) return {};
    return fmt::format("\"{}\" has a decimal comma or several numbers; give one, with a point if it has decimals",
                       text);
  };
  for (CLI::App* command : program.get_subcommands({})) {
    for (CLI::Option* option : command->get_options()) {
      const bool takes_a_list = option->get_type_name() == "N" && option->get_items_expected_max() > 1;
      if (one_number.contains(option->get_type_name()) && !takes_a_list) option->check(fault);
    }
  }
}

}  // namespace warpath::cli
