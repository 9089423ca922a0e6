#include "host/import/pbrt/tokens.h"

#include <algorithm>

#include "host/import/common/lines.h"
#include "host/import/diagnose.h"

namespace warpath::import::pbrt {
namespace {

bool is_blank(unsigned char letter) { return letter <= ' '; }
bool ends_word(char letter) {
  return is_blank(letter) || letter == '"' || letter == '[' || letter == ']' || letter == '#';
}

}  // namespace

int Tokens::peek() {
  while (!rest_.empty()) {
    if (rest_[0] == '#') {
      rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    } else if (is_blank(rest_[0])) {
      if (rest_[0] == '\n' || (rest_[0] == '\r' && !rest_.starts_with("\r\n"))) ++where_.line;
      rest_.remove_prefix(1);
    } else if (rest_.starts_with("\xC2\xA0")) {  // a no-break space, from a web page
      rest_.remove_prefix(2);
    } else {
      return static_cast<unsigned char>(rest_[0]);
    }
  }
  return end;
}

Location Tokens::where() {
  peek();
  return where_;
}

bool Tokens::skip(char letter) {
  if (peek() != letter) return false;
  rest_.remove_prefix(1);
  return true;
}

void Tokens::fail_for_want_of(std::string_view wanted) {
  if (at_end()) where_.fail(fmt::format("the file ends before {}, so it may be truncated; download it again", wanted));
  const std::string_view found = rest_.substr(0, std::min(rest_.find_first_of(" \t\r\n"), std::size_t{40}));
  where_.fail(fmt::format("{} should stand here, not {}; correct it", wanted, found));
}

std::string_view Tokens::word() {
  if (at_end() || ends_word(rest_[0])) fail_for_want_of("a statement or a number");
  const std::string_view found(rest_.begin(), std::ranges::find_if(rest_, ends_word));
  const std::string_view whole = found.substr(0, found.find("\xC2\xA0"));
  rest_.remove_prefix(whole.size());
  return whole;
}

// Only a quote and a backslash are escaped, so that the backslashes of a Windows path stay.
std::string Tokens::string() {
  if (!skip('"')) fail_for_want_of("a string in double quotes");
  std::string text;
  for (; !rest_.starts_with('"'); rest_.remove_prefix(1)) {
    if (rest_.empty() || rest_[0] == '\n' || rest_[0] == '\r') where_.fail("a string has no closing quote; add it");
    if (rest_.starts_with("\\\"") || rest_.starts_with("\\\\")) rest_.remove_prefix(1);
    text += rest_[0];
  }
  rest_.remove_prefix(1);
  return text;
}

double Tokens::number() {
  if (at_end() || ends_word(rest_[0])) fail_for_want_of("a number");
  return finite_number(where_, word());
}

std::vector<double> Tokens::numbers(std::size_t count) {
  const bool is_bracketed = skip('[');
  std::vector<double> values(count);
  for (double& value : values) value = number();
  if (is_bracketed && !skip(']')) fail_for_want_of("a ]");
  return values;
}

void Tokens::add_value(Parameter& parameter) {
  if (at_string()) {
    parameter.words.push_back(string());
  } else if (parameter.type == "bool") {
    parameter.words.emplace_back(word());
  } else {
    parameter.numbers.push_back(number());
  }
}

std::vector<Parameter> Tokens::parameters() {
  std::vector<Parameter> list;
  while (at_string()) {
    where_.check(parameter_limit, list.size() + 1);
    Parameter& parameter = list.emplace_back(where_);
    const std::string declaration = string();
    const std::string_view both = trimmed(declaration);
    parameter.type = both.substr(0, both.find_first_of(" \t"));
    parameter.name = trimmed(both.substr(parameter.type.size()));
    const bool is_known = is_one_of(
        parameter.type, {"integer", "float", "point2", "vector2", "point3", "vector3", "normal3", "point", "vector",
                         "normal", "spectrum", "rgb", "color", "blackbody", "bool", "string", "texture"});
    if (!is_known || parameter.name.empty()) {
      where_.fail(quote(declaration) + " is not a type and a name, such as \"float radius\"; correct it");
    }
    if (skip('[')) {
      while (!skip(']')) add_value(parameter);
    } else {
      add_value(parameter);
    }
    if (!parameter.numbers.empty() && !parameter.words.empty()) parameter.fail("mixes numbers and strings; correct it");
  }
  return list;
}

}  // namespace warpath::import::pbrt
