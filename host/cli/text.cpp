#include "host/cli/text.h"

#include <cctype>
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

std::string without_leading_zeros(std::string number) {
  while (number.size() > 1 && number[0] == '0' && std::isdigit(static_cast<unsigned char>(number[1])) != 0)
    number.erase(0, 1);
  return number;
}

}  // namespace warpath::cli
