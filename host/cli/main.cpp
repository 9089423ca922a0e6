// The program: the only place where an exception becomes an exit status.
#include <iostream>

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/version.h>

#include "host/cli/command.h"
#include "host/cli/config_file.h"

namespace warpath::cli {
namespace {

constexpr int bad_input = 2;
constexpr int system_failure = 3;

int fail(std::string_view message, int status) {
  fmt::print(stderr, "error: {}\n", printable(message));
  return status;
}

int run(int argc, char** argv) {
  CLI::App program("A GPU path tracer whose results repeat to the bit", "warpath");
  program.set_version_flag("--version", fmt::format("warpath {}", build_name()));
  program.require_subcommand(0, 1);
  program.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  add_config_option(program);

  Console console;
  for (const auto add :
       {add_render, add_sweep, add_bench, add_compare, add_merge, add_tonemap, add_export, add_info, add_devices})
    add(program, console);
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return program.exit(done);
  } catch (const CLI::ConfigError& error) {
    return fail(fmt::format("--config: {}; its keys are the long options of the command", error.what()), bad_input);
  } catch (const CLI::ParseError& error) {
    const auto commands = program.get_subcommands();
    const std::string command = commands.empty() ? "" : commands.front()->get_name() + " ";
    return fail(fmt::format("{}; see `warpath {}--help`", error.what(), command), bad_input);
  }
  if (program.get_subcommands().empty()) return fail("no command was given; see `warpath --help`", bad_input);
  if (std::fflush(stdout) != 0) return fail("standard output could not be written; check the disk", system_failure);
  return console.exit_status;
}

}  // namespace
}  // namespace warpath::cli

int main(int argc, char** argv) {
  using namespace warpath::cli;
  try {
    return run(argc, argv);
  } catch (const warpath::Error& error) {
    return fail(error.what(), error.kind() == warpath::Error::Kind::input ? bad_input : system_failure);
  } catch (const std::bad_alloc&) {
    return fail("out of memory; free some, or lower --size", system_failure);
  } catch (const std::exception& error) {
    return fail(error.what(), system_failure);
  }
}
