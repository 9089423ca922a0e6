// Turning a report into text.
#pragma once

#include <nlohmann/json.hpp>

namespace warpath {

inline std::string json_text(const nlohmann::ordered_json& json) {
  return json.dump(2, ' ', true, nlohmann::json::error_handler_t::replace);
}

}  // namespace warpath
