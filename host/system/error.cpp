#include <optional>

#include <warpath/error.h>

namespace warpath {
namespace {

// The first text of the form `Type::field`, without its backticks. It is a view into `message`.
std::optional<std::string_view> find_setting(std::string_view message) {
  for (std::size_t open = message.find('`'); open != std::string_view::npos;) {
    const std::size_t close = message.find('`', open + 1);
    if (close == std::string_view::npos) break;
    const std::string_view quoted = message.substr(open + 1, close - open - 1);
    const std::size_t colons = quoted.find("::");
    if (colons != std::string_view::npos && colons < quoted.find_first_of(" /.")) return quoted;
    open = close;
  }
  return std::nullopt;
}

}  // namespace

std::string Error::setting() const { return std::string(find_setting(what()).value_or("")); }

std::string rename_settings(std::string_view message, const SettingNames& names) {
  std::string renamed;
  while (const auto setting = find_setting(message)) {
    const std::size_t begin = setting->data() - message.data() - 1;
    const std::size_t end = begin + setting->size() + 2;
    const auto name = names.find(*setting);
    renamed += name == names.end() ? std::string(message.substr(0, end))
                                   : std::string(message.substr(0, begin)) + name->second;
    message.remove_prefix(end);
  }
  return renamed.append(message);
}

}  // namespace warpath
