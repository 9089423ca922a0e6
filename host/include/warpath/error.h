// The one exception type that warpath throws.
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

namespace warpath {

// `what()` is one line that names the file or setting, the cause, and what to do. Errors, warnings and notes name a
// setting by its C++ field between backticks, such as `Plan::samples`.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    input,   // bad usage or a bad file
    system,  // the device or the operating system failed
  };

  explicit Error(const std::string& message, Kind kind = Kind::input) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }

  // The first setting that the message names, without its backticks. Empty if it names none.
  std::string setting() const;

 private:
  Kind kind_;
};

// A front end's own names, such as {"Plan::samples", "--spp"}.
using SettingNames = std::map<std::string, std::string, std::less<>>;

// Replaces each setting that `names` lists, with its backticks. All other text is kept.
std::string rename_settings(std::string_view message, const SettingNames& names);

}  // namespace warpath
