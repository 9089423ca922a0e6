// Refusing a setting whose value is out of range. `setting` is its name between backticks; see error.h.
#pragma once

#include <optional>

#include <fmt/format.h>

#include <warpath/error.h>

namespace warpath {

inline void require(bool holds, std::string_view message) {
  if (!holds) throw Error(std::string(message));
}

template <typename Number>
void require_within(std::string_view setting, Number value, std::type_identity_t<Number> least,
                    std::type_identity_t<Number> most) {
  if (!(value >= least && value <= most)) {
    throw Error(fmt::format("{} {}: give a value from {} to {}", setting, value, least, most));
  }
}

inline void require_positive(std::string_view setting, std::optional<double> value) {
  if (value && !(*value > 0 && *value <= 1e30)) {
    throw Error(fmt::format("{} {}: give a finite value above 0", setting, *value));
  }
}

}  // namespace warpath
