// A statement of pbrt or an element of Mitsuba: a type, and named parameters that remember whether they were read.
#pragma once

#include <memory>
#include <span>

#include "host/import/description/sources.h"

namespace warpath::import {

struct Parameter {
  Location where;
  std::string type;             // in the format's own words
  std::string name;             // empty for a nested element that has none
  std::vector<double> numbers;  // finite
  std::vector<std::string> words;
  std::optional<std::size_t> element;  // of Mitsuba: a nested or referenced element, by its index
  mutable bool is_read = false;

  // Each throws unless the parameter holds just that.
  double number() const;
  Double3 triple() const;
  const std::string& word() const;

  [[noreturn]] void fail(std::string_view fault) const;
};

// Each getter marks its parameter as read, and throws if it has another form. Of two with one name, the last counts.
struct Entity {
  Location where;
  std::string kind;  // such as "shape"
  std::string type;  // such as "sphere"
  std::string name;
  std::vector<Parameter> parameters;
  std::shared_ptr<const Entity> defaults;  // has those that it lacks; may be null

  const Parameter* find(std::string_view key) const;
  const Parameter& require(std::string_view key) const;

  double number(std::string_view key, double fallback) const;
  std::int64_t integer(std::string_view key, std::int64_t fallback, std::int64_t low, std::int64_t high) const;
  bool flag(std::string_view key, bool fallback) const;
  std::string text(std::string_view key, std::string_view fallback) const;
  Double3 triple(std::string_view key, const Double3& fallback) const;

  // Empty if absent. The count is a multiple of `group`.
  std::span<const double> numbers(std::string_view key, std::size_t group) const;

  // Empty if absent, and else that many.
  std::span<const double> exactly(std::string_view key, std::size_t count) const;

  // For parameters that change nothing in the picture.
  void ignore(std::initializer_list<std::string_view> keys) const;

  // Warns of each parameter that nothing has read.
  void warn_of_unread(Sources& sources) const;

  // Warns that this type, with all its parameters, is not supported and has that `fate`, such as "is left out".
  void warn_of_type(Sources& sources, std::string_view fate) const;
};

// Throws unless the word is a finite number.
double finite_number(const Location& where, std::string_view word);

// Of text in which any of the `separators` stand between numbers.
std::vector<double> finite_numbers(const Location& where, std::string_view text, std::string_view separators);

}  // namespace warpath::import
