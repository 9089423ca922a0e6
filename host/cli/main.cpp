// The program: it gathers the commands, and turns what they throw into an exit status.
#include <span>

#include <fmt/format.h>

#include <warpath/dataset.h>
#include <warpath/error.h>
#include <warpath/version.h>

#include "host/cli/command.h"
#include "host/cli/completion.h"
#include "host/cli/config_file.h"
#include "host/cli/decimal_commas.h"
#include "host/cli/examples.h"

namespace warpath::cli {
namespace {

// CLI11 would read an empty value, such as an unset shell variable, as 0.
void refuse_empty_values(std::span<char*> words) {
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word.empty()) throw Error(fmt::format("an empty argument follows {}; give a value", words[i - 1]));
    if (word.starts_with("--") && word.find('=') == word.size() - 1)
      throw Error(fmt::format("{} has no value; give one", word));
  }
}

int run(int argc, char** argv) {
  refuse_empty_values({argv, static_cast<std::size_t>(argc)});
  CLI::App program("A GPU path tracer whose results repeat to the bit", "warpath");
  program.set_version_flag("--version", fmt::format("warpath {}", build_name()));
  program.require_subcommand(0, 1);
  program.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  add_config_option(program);

  Console console;
  for (const auto add : {add_render, add_view, add_dataset, add_sweep, add_bench, add_compare, add_merge, add_tonemap,
                         add_denoise, add_plot, add_export, add_info, add_devices})
    add(program, console);
  add_completion(program);
  add_examples(program);
  refuse_decimal_commas(program);
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return program.exit(done);
  } catch (const CLI::ConversionError& error) {
    throw Error(fmt::format("{}; give a plain number, whole for a count, with no unit", error.what()));
  } catch (const CLI::ParseError& error) {
    const auto commands = program.get_subcommands();
    const std::string command = commands.empty() ? "" : commands.front()->get_name() + " ";
    throw Error(fmt::format("{}; see `warpath {}--help`", error.what(), command));
  }
  if (program.get_subcommands().empty()) throw Error("no command was given; see `warpath --help`");
  flush_results(console);
  return console.exit_status;
}

}  // namespace
}  // namespace warpath::cli

int main(int argc, char** argv) {
  using namespace warpath::cli;
  using warpath::Error;
  warpath::run_dataset_worker({argv, static_cast<std::size_t>(argc)});
  try {
    return run(argc, argv);
  } catch (const Error& error) {
    return fail(error);
  } catch (const std::bad_alloc&) {
    return fail(Error("out of memory; free some, or lower --size", Error::Kind::system));
  } catch (const std::exception& error) {
    return fail(Error(error.what(), Error::Kind::system));
  }
}
