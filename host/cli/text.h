// Taking apart the values of options.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <CLI/CLI.hpp>

namespace warpath::cli {

// Keeps empty parts, so empty text gives one.
std::vector<std::string> split(const std::string& text, char delimiter);

std::string join(const std::vector<std::string>& parts, std::string_view delimiter = ",");
std::string trimmed(std::string_view text);
std::string lowercase(std::string_view text);

// CLI11 would read a padded number such as 010 as octal.
std::string without_leading_zeros(std::string number);

// Reads `text` by the rules that CLI11 applies to a numeric option. Returns whether it could.
template <typename Number>
bool read_number(const std::string& text, Number& number) {
  try {
    CLI::App parser;
    parser.add_option("number")->add_result(text)->results(number);
    return !text.empty();
  } catch (const CLI::ParseError&) {
    return false;
  }
}

}  // namespace warpath::cli
