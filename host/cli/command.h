// What the commands share. Each command is one file that adds itself to the parser.
#pragma once

#include <string>
#include <string_view>

#include <CLI/CLI.hpp>
#include <nlohmann/json_fwd.hpp>

#include <warpath/error.h>
#include <warpath/outputs.h>

namespace warpath::cli {

// The options that every command takes, and the status with which the program will exit.
struct Console {
  bool json = false;
  bool quiet = false;
  int exit_status = 0;
};

// Adds a command with --json, --quiet and --config.
CLI::App& add_command(CLI::App& program, Console& console, const std::string& name, const std::string& description);

// Adds --exposure, --tonemap and --white-balance.
void add_display_options(CLI::App& command, Display& display);

// Whether the command line has any of them.
bool has_display_options(const CLI::App& command);

void add_backdrop_option(CLI::App& command, std::optional<Backdrop>& backdrop);

// Adds --backdrop and --half.
void add_file_options(CLI::App& command, OutputOptions& options);

// `given`, unless there are no display options and the image is of an unlit model. Then it prints a note.
Display display_for(const Image& image, const CLI::App& command, const Display& given);

// `text` with its control characters and invalid UTF-8 escaped, so that a name from a file cannot send
// commands to the terminal.
std::string printable(std::string_view text);

void print_json(nlohmann::ordered_json object);

// These print to standard error. They never throw, because a closed pipe must not end a render.
void print_warning(std::string_view text);
void print_note(std::string_view text);

// Prints the error to standard error, and returns the exit status for its kind.
int fail(const Error& error);

// Turns off warnings, notes and errors. Under MPI, only rank 0 prints them.
void silence_messages();

// Throws if standard output could not be written, unless the exit status is already nonzero.
void flush_results(const Console& console);

void add_render(CLI::App& program, Console& console);
void add_view(CLI::App& program, Console& console);
void add_dataset(CLI::App& program, Console& console);
void add_sweep(CLI::App& program, Console& console);
void add_bench(CLI::App& program, Console& console);
void add_compare(CLI::App& program, Console& console);
void add_merge(CLI::App& program, Console& console);
void add_tonemap(CLI::App& program, Console& console);
void add_denoise(CLI::App& program, Console& console);
void add_plot(CLI::App& program, Console& console);
void add_export(CLI::App& program, Console& console);
void add_info(CLI::App& program, Console& console);
void add_devices(CLI::App& program, Console& console);

}  // namespace warpath::cli
