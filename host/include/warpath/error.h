// The one exception type that warpath throws.
#pragma once

#include <stdexcept>
#include <string>

namespace warpath {

// `what()` is one line that names the file or setting, the cause, and what to do.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    input,   // bad usage or a bad file
    system,  // the device or the operating system failed
  };

  explicit Error(const std::string& message, Kind kind = Kind::input) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace warpath
