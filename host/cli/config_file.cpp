#include "host/cli/config_file.h"

#include <sstream>

namespace warpath::cli {
namespace {

class CommandConfig : public CLI::ConfigTOML {
 public:
  explicit CommandConfig(CLI::App& program) : program_(program) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    const std::string text(std::istreambuf_iterator<char>(input), {});
    if (text.find('\0') != std::string::npos)
      throw CLI::FileError("--config: the file is not UTF-8 text; save it as UTF-8");
    std::istringstream stream(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text);

    std::vector<CLI::ConfigItem> kept;
    if (program_.get_subcommands().empty()) return kept;
    const std::string command = program_.get_subcommands().front()->get_name();
    for (CLI::ConfigItem& item : ConfigBase::from_config(stream)) {
      const bool marks_a_table = item.name == "++" || item.name == "--";
      if (item.parents.empty()) item.parents = {command};
      if (marks_a_table || (item.parents[0] != command && program_.get_subcommand_no_throw(item.parents[0]))) continue;
      std::ranges::replace(item.name, '_', '-');
      kept.push_back(std::move(item));
    }
    return kept;
  }

 private:
  CLI::App& program_;
};

}  // namespace

void add_config_option(CLI::App& program) {
  program.set_config("--config", "", "Read a command's options from a TOML file")->type_name("FILE.toml");
  program.config_formatter(std::make_shared<CommandConfig>(program));
  program.allow_config_extras(CLI::ConfigExtrasMode::Error);
  program.fallthrough();
}

}  // namespace warpath::cli
