#include "host/import/common/lines.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <simdutf.h>

#include <warpath/error.h>

#include "host/import/diagnose.h"

namespace warpath::import {
namespace {

bool is_ascii(char letter) { return static_cast<unsigned char>(letter) < 0x80; }

// The length of the blank at text[at], or 0. A blank is a space, a control character, or a no-break space in UTF-8 or
// Latin-1, which text copied from a web page often has.
std::size_t blank_size(std::string_view text, std::size_t at) {
  if (is_ascii(text[at])) return text[at] <= ' ' ? 1 : 0;
  if (text.substr(at).starts_with("\xC2\xA0")) return 2;
  return text[at] == '\xA0' && (at == 0 || is_ascii(text[at - 1])) ? 1 : 0;
}

std::string_view first_word(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size() && blank_size(text, size) == 0) ++size;
  return text.substr(0, size);
}

std::string_view without_leading_blanks(std::string_view text) {
  while (!text.empty() && blank_size(text, 0) > 0) text.remove_prefix(blank_size(text, 0));
  return text;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  text = without_leading_blanks(text);
  while (!text.empty()) {
    const std::size_t size = text.ends_with("\xC2\xA0") ? 2 : blank_size(text, text.size() - 1);
    if (size == 0) break;
    text.remove_suffix(size);
  }
  return text;
}

std::string with_plain_spaces(std::string text) {
  boost::replace_all(text, "\xC2\xA0", " ");
  if (!simdutf::validate_utf8(text.data(), text.size())) std::ranges::replace(text, '\xA0', ' ');
  return text;
}

void note_no_break_spaces(std::string_view text, Warnings& warnings) {
  if (text.find('\xA0') != std::string_view::npos) warnings.add_correction("no-break spaces count as spaces");
}

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (error != std::errc()) return std::nullopt;
  if (end == word.end()) return value;
  // Microsoft's C library printed NaN and infinity as 1.#QNAN, -1.#IND and 1.#INF.
  if (*end == '#') return end[-1] == '.' ? std::numeric_limits<double>::quiet_NaN() : value;
  return std::nullopt;
}

Lines::Lines(std::string_view text, Continuation continuation) : continuation_(continuation), unread_(text) {
  refuse_utf16(text);
  if (unread_.starts_with(byte_order_mark)) unread_.remove_prefix(byte_order_mark.size());
}

std::string_view Lines::take_line() {
  const auto end = std::ranges::find_if(unread_, [](char letter) { return letter == '\n' || letter == '\r'; });
  const std::string_view line(unread_.begin(), end);
  unread_.remove_prefix(line.size());
  unread_.remove_prefix(unread_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, unread_.size()));
  ++line_number_;
  return trimmed(line);
}

bool Lines::next() {
  words_.clear();
  for (bool continued = false; !unread_.empty() && (words_.empty() || continued);) {
    line_ = take_line();
    continued = line_.ends_with('\\') &&
                (continuation_ == Continuation::always || line_.size() == 1 || blank_size(line_, line_.size() - 2) > 0);
    std::string_view rest = line_.substr(0, line_.size() - (continued ? 1 : 0));
    for (; !rest.empty() && !rest.starts_with('#'); rest = without_leading_blanks(rest.substr(words_.back().size()))) {
      words_.push_back(first_word(rest));
    }
    continued = continued && rest.empty();
  }
  return !words_.empty();
}

std::string_view Lines::after(std::size_t word) const {
  const char* start = words_[word].end();
  return start < line_.end() ? trimmed({start, line_.end()}) : std::string_view();
}

double Lines::number(std::size_t word) const {
  const std::string_view text = (*this)[word];
  if (const std::optional<double> value = parse_number(text)) return *value;
  if (text.empty()) fail("it has too few numbers, so the file may be truncated; download or export it again");
  if (text.find(',') != std::string_view::npos) {
    fail(fmt::format("\"{:.40}\" has a decimal comma; write numbers with a point, and only spaces between them", text));
  }
  fail(fmt::format("\"{:.40}\" is not a number; fix it or export the model again", text));
}

void Lines::fail(std::string_view cause_and_advice) const {
  throw Error(fmt::format("line {}: {}", line_number_, cause_and_advice));
}

}  // namespace warpath::import
