// What the commands share. Each command is one file that adds itself to the parser.
#pragma once

#include <string>
#include <string_view>

#include <CLI/CLI.hpp>
#include <nlohmann/json_fwd.hpp>

#include <warpath/error.h>
#include <warpath/image.h>

namespace warpath::cli {

// The options that every command takes, and the status with which the program will exit.
struct Console {
  bool json = false;
  bool quiet = false;
  int exit_status = 0;
};

// Adds a command with --json, --quiet and --config.
CLI::App& add_command(CLI::App& program, Console& console, const std::string& name, const std::string& description);

// Adds --exposure and --tonemap.
void add_display_options(CLI::App& command, Display& display);

// `text` with its control characters and invalid UTF-8 spelled out, so that a name from a file cannot drive the
// terminal.
std::string printable(std::string_view text);

void print_json(nlohmann::ordered_json object);

// On standard error. These never throw: a reader that has gone away must not end a render.
void print_warning(std::string_view text);
void print_note(std::string_view text);

// Prints the error there too, and returns the exit status for its kind.
int fail(const Error& error);

// From now on those three print nothing, as on a rank for which rank 0 speaks.
void silence_messages();

// Throws if standard output could not be written, unless the exit status tells of something else already.
void flush_results(const Console& console);

void add_render(CLI::App& program, Console& console);
void add_sweep(CLI::App& program, Console& console);
void add_bench(CLI::App& program, Console& console);
void add_compare(CLI::App& program, Console& console);
void add_merge(CLI::App& program, Console& console);
void add_tonemap(CLI::App& program, Console& console);
void add_export(CLI::App& program, Console& console);
void add_info(CLI::App& program, Console& console);
void add_devices(CLI::App& program, Console& console);

}  // namespace warpath::cli
