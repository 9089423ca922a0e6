#include "host/cli/strict_toml.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/cli/text.h"

namespace warpath::cli {
namespace {

class Rewriter {
 public:
  explicit Rewriter(std::string_view text) : rest_(text) {}

  std::string rewrite() && {
    while (skip_blanks(true), !rest_.empty()) {
      if (rest_[0] == ';') {
        take_until("\n");
      } else if (rest_[0] == '[') {
        std::string name = take_until("#\n");
        std::erase_if(name, [](char letter) { return letter == '[' || letter == ']' || letter == ' '; });
        prefix_ = lowercase(name) == "default" ? "" : name + ".";
      } else {
        statement();
      }
    }
    return std::move(strict_);
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw Error(fmt::format("line {} {}", std::ranges::count(strict_, '\n') + 1, cause));
  }

  // The text is trimmed.
  std::string take_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return trimmed(taken);
  }

  bool take(char letter) {
    const bool present = rest_.starts_with(letter);
    rest_.remove_prefix(present ? 1 : 0);
    return present;
  }

  // Comments too.
  void skip_blanks(bool across_lines) {
    for (;;) {
      if (rest_.starts_with('#')) take_until("\n");
      if (across_lines && take('\n')) {
        strict_ += '\n';
      } else if (!take(' ') && !take('\t')) {
        return;
      }
    }
  }

  void statement() {
    std::string key = take_until("=#\n");
    const bool has_value = take('=');
    if (!has_value && key.find_first_of(" \t:{") != std::string::npos) refuse("is not TOML; write it as name = value");
    skip_blanks(false);
    if (key.find("\u00A0") != std::string::npos || rest_.starts_with("\u00A0")) {
      refuse("has a no-break space; write an ordinary one");
    }
    for (const char* curly : {"\u201C", "\u201D", "\u201E", "\u2018"}) {
      if (rest_.starts_with(curly)) refuse("has curly quotes; write straight ones");
    }
    std::ranges::replace(key, '_', '-');
    if (!keys_.insert(prefix_ + key).second) throw Error(fmt::format("{} is given twice; keep one", key));
    strict_ += prefix_ + key + " = [";
    has_value ? values() : append_literal("true");
    strict_ += ']';
  }

  // Without brackets or commas, spaces separate numbers and quoted strings.
  void values() {
    const bool bracketed = take('[');
    const std::string_view line = rest_.substr(0, rest_.find_first_of("#\n"));
    const bool by_spaces = !bracketed && line.find_first_not_of("0123456789+-.e \t") == std::string_view::npos;
    for (bool after_value = false; skip_blanks(bracketed), bracketed ? !take(']') : !at_line_end();) {
      if (rest_.empty()) throw Error("it ends inside an array; close that with ]");
      if (take(',')) {
        strict_ += ',';
        after_value = false;
        continue;
      }
      if (std::exchange(after_value, true)) strict_ += ',';
      if (rest_[0] == '"' || rest_[0] == '\'' || rest_[0] == '`') {
        quoted_value();
        continue;
      }
      const std::string value = take_until(bracketed ? ",#\n]" : by_spaces ? " \t#\n" : ",#\n");
      if (!bracketed && value.find(' ') != std::string::npos && line.find(',') == std::string_view::npos) {
        refuse("has spaces in a value without quotes; put it in quotes");
      }
      append_literal(value);
    }
  }

  bool at_line_end() const { return rest_.empty() || rest_[0] == '\n'; }
  void append_literal(std::string_view value) { strict_ += fmt::format("'''{}'''", value); }

  void quoted_value() {
    const bool triple = rest_.starts_with(R"(""")") || rest_.starts_with("'''");
    const std::string_view quote = rest_.substr(0, triple ? 3 : 1);
    std::size_t end = quote.size();
    for (; end < rest_.size() && !rest_.substr(end).starts_with(quote) && (triple || rest_[end] != '\n'); ++end) {
      if (quote[0] == '"' && rest_[end] == '\\') ++end;
    }
    if (end >= rest_.size() || rest_[end] == '\n') {
      refuse("ends inside quotes; close them, and write a path with / in place of \\");
    }
    if (quote == "`") {
      append_literal(rest_.substr(1, end - 1));
    } else {
      strict_ += rest_.substr(0, end + quote.size());
    }
    rest_.remove_prefix(end + quote.size());
  }

  std::string_view rest_;
  std::string strict_;
  std::string prefix_;  // the current table and a dot; empty at the top
  std::set<std::string> keys_;
};

}  // namespace

std::string to_strict_toml(std::string_view text) { return Rewriter(text).rewrite(); }

}  // namespace warpath::cli
