#include "host/cli/command.h"

#include <set>

#include <boost/nowide/utf/utf.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <warpath/request.h>

#include "host/cli/option_names.h"
#include "host/cli/options.h"

namespace warpath::cli {
namespace {

namespace utf = boost::nowide::utf;

bool silent = false;

void print_message(const char* kind, std::string_view text) {
  if (!silent) std::fputs((kind + printable(with_option_names(text)) + "\n").c_str(), stderr);
}

// Only these keys hold the library's messages. Others hold the user's own text, which must not change.
void name_options(nlohmann::ordered_json& value, bool is_message) {
  static const std::set<std::string> message_keys{"message", "notes", "reason", "warnings"};
  if (value.is_string() && is_message) value = with_option_names(value.get<std::string>());
  if (!value.is_structured()) return;
  for (const auto& [key, child] : value.items()) name_options(child, is_message || message_keys.contains(key));
}

}  // namespace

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
    if (text != "auto" && !(read_number(text, stops) && std::abs(stops) <= 100)) {
      throw CLI::ValidationError("--exposure",
                                 fmt::format("cannot read \"{}\" as auto, or stops from -100 to 100", text));
    }
    display.exposure = text == "auto" ? std::nullopt : std::optional(stops);
  };
  command
      .add_option_function<std::string>("--exposure", read_exposure,
                                        "Exposure of PNG and JPEG outputs, in stops (default auto)")
      ->type_name("EV|auto");
  add_choice<ToneMap>(command, "--tonemap", display.tone_map,
                      "Tone mapping of PNG and JPEG outputs (default neutral, which is Khronos PBR Neutral)");
  command
      .add_option("--white-balance", display.white_balance,
                  "Show light of this colour temperature as white in PNG and JPEG outputs")
      ->type_name("KELVIN")
      ->check(CLI::Range(2000.0, 25000.0).description(""));
}

void add_backdrop_option(CLI::App& command, std::optional<Backdrop>& backdrop) {
  const auto read = [&backdrop](const std::string& text) {
    backdrop.emplace();
    if (text.find_first_not_of("0123456789.,+-eE ") == std::string::npos) {
      backdrop->color = read_parts<std::array<float, 3>>(text, "--backdrop", "R,G,B", ',');
      return;
    }
    if (std::error_code ignored; !std::filesystem::exists(text, ignored)) {
      throw CLI::ValidationError("--backdrop",
                                 fmt::format("there is no file \"{}\"; give an image, or R,G,B from 0 to 1", text));
    }
    Bitmap image = load_upright_bitmap(text);
    image.name = text;  // so that no output replaces it
    backdrop->image = std::make_shared<const Bitmap>(std::move(image));
  };
  command
      .add_option_function<std::string>(
          "--backdrop", read,
          "Show an sRGB colour from 0 to 1, or an image, behind the model in PNG and JPEG outputs; it lights nothing")
      ->type_name("FILE|R,G,B");
}

void add_file_options(CLI::App& command, OutputOptions& options) {
  add_backdrop_option(command, options.backdrop);
  command.add_flag("--half", options.half, "Write EXRs as half floats, without what resuming and merging need");
}

bool has_display_options(const CLI::App& command) {
  return command.count("--exposure") + command.count("--tonemap") + command.count("--white-balance") > 0;
}

Display display_for(const Image& image, const CLI::App& command, const Display& given) {
  if (has_display_options(command) || !image.provenance || !image.provenance->is_unlit) return given;
  print_note(unlit_note);
  return unlit_display;
}

std::string printable(std::string_view text) {
  std::string safe;
  for (auto next = text.begin(); next != text.end();) {
    const auto first = next;
    const utf::code_point letter = utf::utf_traits<char>::decode(next, text.end());
    const bool is_bidi_control = (letter >= 0x202A && letter <= 0x202E) || (letter >= 0x2066 && letter <= 0x2069);
    if (!utf::is_valid_codepoint(letter)) {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(*first));
      next = first + 1;
    } else if (letter < 0x20 || (letter >= 0x7F && letter < 0xA0)) {
      safe += fmt::format("\\x{:02x}", letter);
    } else if (is_bidi_control) {
      safe += fmt::format("\\u{:04x}", letter);
    } else {
      safe.append(first, next);
    }
  }
  return safe;
}

void print_json(nlohmann::ordered_json object) {
  name_options(object, false);
  fmt::print("{}\n", object.dump(2, ' ', true, nlohmann::json::error_handler_t::replace));
}

void print_warning(std::string_view text) { print_message("warning: ", text); }
void print_note(std::string_view text) { print_message("note: ", text); }

int fail(const Error& error) {
  print_message("error: ", error.what());
  return error.kind() == Error::Kind::input ? 2 : 3;
}

void silence_messages() { silent = true; }

void flush_results(const Console& console) {
  if (std::fflush(stdout) != 0 && console.exit_status == 0)
    throw Error("standard output could not be written; check the disk", Error::Kind::system);
}

}  // namespace warpath::cli
