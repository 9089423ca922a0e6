#include "host/cli/text.h"

#include <ranges>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/ranges.h>

namespace warpath::cli {

std::vector<std::string> split(const std::string& text, char delimiter) {
  if (text.empty()) return {""};
  std::vector<std::string> parts;
  for (const auto part : std::views::split(text, delimiter)) parts.emplace_back(part.begin(), part.end());
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view delimiter) {
  return fmt::to_string(fmt::join(parts, delimiter));
}

std::string trimmed(std::string_view text) { return boost::trim_copy(std::string(text)); }
std::string lowercase(std::string_view text) { return boost::to_lower_copy(std::string(text)); }

}  // namespace warpath::cli
