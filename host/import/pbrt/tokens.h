// The words, strings and parameter lists of one pbrt file.
#pragma once

#include "host/import/description/parameters.h"

namespace warpath::import::pbrt {

// Each call skips blanks and comments first, and throws if something else comes than it asks for.
class Tokens {
 public:
  // `text` must outlive this.
  Tokens(const SourceFile& file, std::string_view text) : where_{&file, 1}, rest_(text) {}

  bool at_end() { return peek() == end; }
  bool at_string() { return peek() == '"'; }

  // Of the next token.
  Location where();

  std::string_view word();
  std::string string();
  double number();
  Double3 triple() { return {number(), number(), number()}; }

  // That many, with or without brackets around them.
  std::vector<double> numbers(std::size_t count);

  // All that follow.
  std::vector<Parameter> parameters();

 private:
  static constexpr int end = -1;

  int peek();
  bool skip(char letter);
  void add_value(Parameter& parameter);
  [[noreturn]] void fail_for_want_of(std::string_view wanted);

  Location where_;
  std::string_view rest_;
};

}  // namespace warpath::import::pbrt
