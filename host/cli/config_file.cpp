#include "host/cli/config_file.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>
#include <toml++/toml.h>

#include <warpath/error.h>

#include "host/cli/strict_toml.h"
#include "host/cli/text.h"
#include "host/system/files.h"
#include "host/system/git_lfs.h"

namespace warpath::cli {
namespace {

using boost::locale::conv::utf_to_utf;

constexpr const char* backslash_advice = "a backslash in double quotes is an escape, so write a path with /";

class ConfigFile {
 public:
  explicit ConfigFile(std::string text) {
    if (text.find('\0') != std::string::npos) throw Error("it is UTF-16, or not text at all; save it as UTF-8");
    if (is_lfs_pointer(text)) throw Error(lfs_pointer_fault);
    if (text.starts_with("\uFEFF")) text.erase(0, 3);
    boost::replace_all(text, "\r\n", "\n");
    std::ranges::replace(text, '\r', '\n');
    text = to_strict_toml(text);

    // TOML must be UTF-8, but a file's name need not be. Such bytes pass through the parser as Latin-1 letters.
    is_utf8_ = utf_to_utf<char>(text) == text;
    if (!is_utf8_) {
      const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
      text = utf_to_utf<char>(std::u32string(bytes, bytes + text.size()));
    }
    try {
      top_ = toml::parse(text);
    } catch (const toml::parse_error& error) {
      const bool has_backslash = text.find('\\') != std::string::npos;
      throw Error(fmt::format("line {} is not TOML ({}); {}", error.source().begin.line, error.description(),
                              has_backslash ? backslash_advice : "write it as name = value"));
    }
  }

  // CLI11 keeps the first value that it is given, so the command's table comes before the top.
  std::vector<CLI::ConfigItem> items_for(const CLI::App& program, const CLI::App& command) const {
    std::vector<CLI::ConfigItem> items;
    if (const toml::table* own = top_[command.get_name()].as_table()) {
      for (const auto& [name, value] : *own) items.push_back(item_of(command, std::string(name), value));
    }
    for (const auto& [key, value] : top_) {
      const std::string name(key);
      if (!value.is_table()) {
        items.push_back(item_of(command, name, value));
      } else if (program.get_subcommand_no_throw(name) == nullptr) {
        throw Error(fmt::format("[{}] is not a command; remove that table", name));
      }
    }
    return items;
  }

 private:
  std::vector<std::string> strings_of(const toml::array& values) const {
    std::vector<std::string> strings;
    for (const toml::node& value : values) {
      std::string& text = strings.emplace_back(value.value_or(""));
      if (is_utf8_) continue;
      const std::u32string letters = utf_to_utf<char32_t>(text);
      text.assign(letters.begin(), letters.end());
    }
    return strings;
  }

  CLI::ConfigItem item_of(const CLI::App& command, const std::string& name, const toml::node& value) const {
    const CLI::Option* option = command.get_option_no_throw("--" + name);
    if (option == nullptr) option = command.get_option_no_throw(name);
    if (option == nullptr || !value.is_array()) {
      throw Error(fmt::format("there is no option \"{}\"; see `warpath {} --help`", name, command.get_name()));
    }
    std::vector<std::string> inputs = strings_of(*value.as_array());
    if (inputs.empty() || std::ranges::count(inputs, "") > 0) throw Error(name + " has no value; give one");
    const std::string joined = join(inputs);
    if (std::ranges::any_of(joined, [](unsigned char letter) { return letter < ' '; })) {
      throw Error(fmt::format("{} holds a control character; {}", name, backslash_advice));
    }
    const std::string shape = option->get_type_name();
    const bool is_vector = shape.ends_with("X,Y,Z") || shape.find("R,G,B") != std::string::npos;
    const bool is_numbers = joined.find_first_not_of("0123456789+-.,; ") == std::string::npos;
    if (is_vector && is_numbers && (std::ranges::count(joined, ',') != 2 || joined.find(';') != std::string::npos)) {
      throw Error(name + " is not three numbers; separate them with commas, and write no decimal commas");
    }
    // For an option that takes one word, an array stands for a list such as X,Y,Z.
    if (option->get_items_expected_max() <= 1 && shape != "LABEL") inputs = {joined};
    return {.parents = {command.get_name()}, .name = name, .inputs = inputs};
  }

  toml::table top_;
  bool is_utf8_ = true;
};

class CommandConfig : public CLI::ConfigTOML {
 public:
  explicit CommandConfig(const CLI::App& program) : program_(program) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    if (program_.get_subcommands().empty()) return {};
    try {
      const ConfigFile file({std::istreambuf_iterator<char>(input), {}});
      return file.items_for(program_, *program_.get_subcommands().front());
    } catch (const Error& error) {
      throw Error(fmt::format("--config {}: {}", program_.get_config_ptr()->results().back(), error.what()));
    }
  }

 private:
  const CLI::App& program_;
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
