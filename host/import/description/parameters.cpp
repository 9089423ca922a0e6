#include "host/import/description/parameters.h"

#include <algorithm>
#include <cmath>

#include "host/import/common/lines.h"

namespace warpath::import {

void Parameter::fail(std::string_view fault) const {
  const bool has_advice = fault.find("; ") != std::string_view::npos;
  where.fail(fmt::format("{} {}{}", quote(name), fault, has_advice ? "" : "; correct it"));
}

double Parameter::number() const {
  if (numbers.size() != 1) fail("must be one number");
  return numbers[0];
}

Double3 Parameter::triple() const {
  if (numbers.size() != 3) fail("must be three numbers");
  return {numbers[0], numbers[1], numbers[2]};
}

const std::string& Parameter::word() const {
  if (words.size() != 1) fail("must be one string");
  return words[0];
}

const Parameter* Entity::find(std::string_view key) const {
  const auto found = std::ranges::find(parameters.rbegin(), parameters.rend(), key, &Parameter::name);
  if (found == parameters.rend()) return defaults ? defaults->find(key) : nullptr;
  found->is_read = true;
  return &*found;
}

const Parameter& Entity::require(std::string_view key) const {
  const Parameter* found = find(key);
  if (found == nullptr) where.fail(fmt::format("the {} {} needs {}; add it", kind, quote(type), quote(key)));
  return *found;
}

double Entity::number(std::string_view key, double fallback) const {
  const Parameter* found = find(key);
  return found != nullptr ? found->number() : fallback;
}

std::int64_t Entity::integer(std::string_view key, std::int64_t fallback, std::int64_t low, std::int64_t high) const {
  const Parameter* found = find(key);
  if (found == nullptr) return fallback;
  const double value = found->number();
  if (value != std::floor(value) || value < static_cast<double>(low) || value > static_cast<double>(high)) {
    found->fail(fmt::format("is {}; give a whole number from {} to {}", value, low, high));
  }
  return static_cast<std::int64_t>(value);
}

bool Entity::flag(std::string_view key, bool fallback) const {
  const Parameter* found = find(key);
  if (found == nullptr) return fallback;
  const std::string word = found->words.size() == 1 ? found->words[0] : "";
  if (word != "true" && word != "false") found->fail("must be true or false");
  return word == "true";
}

std::string Entity::text(std::string_view key, std::string_view fallback) const {
  const Parameter* found = find(key);
  return found != nullptr ? found->word() : std::string(fallback);
}

Double3 Entity::triple(std::string_view key, const Double3& fallback) const {
  const Parameter* found = find(key);
  return found != nullptr ? found->triple() : fallback;
}

std::span<const double> Entity::numbers(std::string_view key, std::size_t group) const {
  const Parameter* found = find(key);
  if (found == nullptr) return {};
  if (!found->words.empty() || found->element) found->fail("must be numbers");
  if (found->numbers.size() % group != 0) {
    found->fail(fmt::format("has {} numbers; give a multiple of {}", found->numbers.size(), group));
  }
  return found->numbers;
}

std::span<const double> Entity::exactly(std::string_view key, std::size_t count) const {
  const Parameter* found = find(key);
  if (found == nullptr) return {};
  if (found->numbers.size() != count) found->fail(fmt::format("must be {} numbers", count));
  return found->numbers;
}

void Entity::ignore(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view key : keys) find(key);
}

void Entity::warn_of_unread(Sources& sources) const {
  for (const Parameter& each : parameters) {
    if (each.is_read) continue;
    sources.warn(each.where, fmt::format("{} of the {} {} is ignored", quote(each.name.empty() ? each.type : each.name),
                                         kind, quote(type)));
  }
}

void Entity::warn_of_type(Sources& sources, std::string_view fate) const {
  for (const Parameter& each : parameters) each.is_read = true;
  sources.warn(where, fmt::format("the {} {} is not supported, and {}", kind, quote(type), fate));
}

double finite_number(const Location& where, std::string_view word) {
  const std::optional<double> value = parse_number(word);
  if (value && std::isfinite(*value)) return *value;
  where.fail(quote(word) + (word.find(',') != std::string_view::npos
                                ? " has a comma; write numbers with a point, and only spaces between them"
                                : " is not a finite number; correct it"));
}

std::vector<double> finite_numbers(const Location& where, std::string_view text, std::string_view separators) {
  std::vector<double> numbers;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    numbers.push_back(finite_number(where, text.substr(start, end - start)));
    start = text.find_first_not_of(separators, end);
  }
  return numbers;
}

}  // namespace warpath::import
