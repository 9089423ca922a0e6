#include "host/cli/config_file.h"

#include <set>
#include <sstream>

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/system/files.h"

namespace warpath::cli {
namespace {

class CommandConfig : public CLI::ConfigTOML {
 public:
  explicit CommandConfig(CLI::App& program) : program_(program) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    const std::string text(std::istreambuf_iterator<char>(input), {});
    if (text.find('\0') != std::string::npos) refuse("it is not UTF-8 text; save it as UTF-8");
    std::istringstream stream(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text);

    std::vector<CLI::ConfigItem> kept;
    if (program_.get_subcommands().empty()) return kept;
    CLI::App& command = *program_.get_subcommands().front();
    std::set<std::string> seen;
    for (CLI::ConfigItem& item : ConfigBase::from_config(stream)) {
      const bool marks_a_table = item.name == "++" || item.name == "--";
      const bool at_top = item.parents.empty();
      if (marks_a_table ||
          (!at_top && item.parents[0] != command.get_name() && program_.get_subcommand_no_throw(item.parents[0])))
        continue;
      if (!at_top && item.parents != std::vector{command.get_name()})
        refuse(fmt::format("[{}] is not a command; remove that table", item.parents[0]));
      std::ranges::replace(item.name, '_', '-');
      if (!seen.insert(item.fullname()).second) refuse(fmt::format("{} is given twice; keep one", item.name));
      fit_to_option(item, command);
      // The first value counts, and the command's table wins over the top.
      kept.insert(at_top ? kept.end() : kept.begin(), std::move(item));
    }
    return kept;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error(fmt::format("--config {}: {}", program_.get_config_ptr()->results().back(), cause));
  }

  void fit_to_option(CLI::ConfigItem& item, CLI::App& command) const {
    item.parents = {command.get_name()};
    const CLI::Option* option = command.get_option_no_throw("--" + item.name);
    if (option == nullptr) option = command.get_option_no_throw(item.name);
    if (option == nullptr)
      refuse(fmt::format("there is no option \"{}\"; see `warpath {} --help`", item.name, command.get_name()));
    if (item.inputs.empty() || std::ranges::count(item.inputs, "") > 0)
      refuse(fmt::format("{} has no value; give one", item.name));
    // An array stands for the option's own list, such as X,Y,Z.
    if (option->get_items_expected_max() <= 1) item.inputs = {CLI::detail::join(item.inputs)};
  }

  CLI::App& program_;
};

}  // namespace

void add_config_option(CLI::App& program) {
  const auto readable = [](const std::string& file) { read_file(file); };
  program.set_config("--config", "", "Read a command's options from a TOML file")
      ->type_name("FILE.toml")
      ->each(readable);
  program.config_formatter(std::make_shared<CommandConfig>(program));
  program.fallthrough();
}

}  // namespace warpath::cli
