// Splits the text of an OBJ, MTL, PLY or STL file into lines and words. It accepts a byte-order mark, any line ending,
// tabs, no-break spaces, indentation, and lines continued by a backslash.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/import/warnings.h"

namespace warpath::import {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

class Lines {
 public:
  // Which backslash at the end of a line continues it. One that ends a word may be that of a Windows folder.
  enum class Continuation { after_blank, always };

  // `text` must outlive this. Refuses UTF-16.
  explicit Lines(std::string_view text, Continuation continuation = Continuation::after_blank);

  // Moves to the next line that holds more than a comment; false at the end.
  bool next();

  // The words before any comment. An index past the last gives an empty word.
  std::size_t size() const { return words_.size(); }
  std::string_view operator[](std::size_t word) const { return word < size() ? words_[word] : std::string_view(); }

  // The line after that word, trimmed. A '#' stays, as names such as "Material #25" hold one.
  std::string_view after(std::size_t word) const;

  // The text after the line and its ending.
  std::string_view unread() const { return unread_; }

  // Throws unless the word is a number, which may be NaN or infinite.
  double number(std::size_t word) const;

  // Throws an error that starts with the line number.
  [[noreturn]] void fail(std::string_view cause_and_advice) const;

 private:
  std::string_view take_line();

  Continuation continuation_;
  std::string_view unread_;
  std::string_view line_;
  std::vector<std::string_view> words_;
  std::uint64_t line_number_ = 0;
};

std::optional<double> parse_number(std::string_view word);

// Without the spaces and control characters at its ends.
std::string_view trimmed(std::string_view text);

// With a space for each no-break space.
std::string with_plain_spaces(std::string text);

// Adds a correction if the text may have a no-break space, which version 0.1 took for a letter.
void note_no_break_spaces(std::string_view text, Warnings& warnings);

}  // namespace warpath::import
