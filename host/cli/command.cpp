#include "host/cli/command.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "host/cli/options.h"

namespace warpath::cli {

CLI::App& add_command(CLI::App& program, Console& console, const std::string& name, const std::string& description) {
  CLI::App& command = *program.add_subcommand(name, description);
  command.add_flag("--json", console.json, "Print the result as one JSON object");
  command.add_flag("--quiet", console.quiet, "Show no progress");
  command.footer("--config FILE.toml reads the same options from a file.");
  return command;
}

void add_display_options(CLI::App& command, Display& display) {
  const auto read_exposure = [&display](const std::string& text) {
    float stops = 0;
    if (text != "auto" && !(CLI::detail::lexical_cast(text, stops) && std::abs(stops) <= 100)) {
      throw CLI::ValidationError("--exposure",
                                 fmt::format("cannot read \"{}\" as auto, or stops from -100 to 100", text));
    }
    display.exposure = text == "auto" ? std::nullopt : std::optional(stops);
  };
  command.add_option_function<std::string>("--exposure", read_exposure, "Of a PNG, in stops (auto)")
      ->type_name("EV|auto");
  const Names<ToneMap> names{{"neutral", ToneMap::neutral},
                             {"pbr-neutral", ToneMap::neutral},
                             {"aces", ToneMap::aces},
                             {"reinhard", ToneMap::reinhard},
                             {"linear", ToneMap::linear}};
  add_names(
      command, "--tonemap", names, [&display](ToneMap map) { display.tone_map = map; },
      "Of a PNG (neutral: Khronos PBR Neutral)");
}

std::string without_leading_zeros(std::string number) {
  while (number.size() > 1 && number[0] == '0' && std::isdigit(static_cast<unsigned char>(number[1])) != 0)
    number.erase(0, 1);
  return number;
}

std::string printable(std::string_view text) {
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    // In UTF-8 the controls from U+0080 to U+009F begin with 0xC2.
    const bool wide_control = byte == 0xC2 && i + 1 < text.size() && (text[i + 1] & 0xE0) == 0x80;
    if (byte < 0x20 || byte == 0x7F || wide_control) {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[wide_control ? ++i : i]));
    } else {
      safe += text[i];
    }
  }
  return safe;
}

void print_json(const nlohmann::ordered_json& object) {
  fmt::print("{}\n", object.dump(2, ' ', true, nlohmann::json::error_handler_t::replace));
}

void print_error(std::string_view text) { std::fputs(("error: " + printable(text) + "\n").c_str(), stderr); }
void print_warning(std::string_view text) { std::fputs(("warning: " + printable(text) + "\n").c_str(), stderr); }
void print_note(std::string_view text) { std::fputs(("note: " + printable(text) + "\n").c_str(), stderr); }

}  // namespace warpath::cli
