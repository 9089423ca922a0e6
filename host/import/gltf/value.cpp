#include "host/import/gltf/value.h"

#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <warpath/error.h>

#include "host/import/diagnose.h"

namespace warpath::import::gltf {
namespace {

bool ends_in_decimal_comma(std::string_view text) {
  const std::size_t comma = text.find_last_not_of("0123456789eE+-");
  const auto is_digit = [&](std::size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '9'; };
  return is_digit(comma - 1) && text[comma] == ',' && is_digit(comma + 1);
}

}  // namespace

Value Value::operator[](std::string_view key) const {
  std::string path = path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
  if (node_ == nullptr) return {nullptr, std::move(path)};
  expect(node_->is_object(), "an object");
  const auto member = node_->find(key);
  return {member == node_->end() || member->is_null() ? nullptr : &*member, std::move(path)};
}

std::size_t Value::size() const {
  if (node_ == nullptr) return 0;
  expect(node_->is_array(), "an array");
  return node_->size();
}

Value Value::at(std::size_t index) const {
  return {index < size() ? &(*node_)[index] : nullptr, fmt::format("{}[{}]", path_, index)};
}

std::vector<Value> Value::items() const {
  std::vector<Value> all;
  all.reserve(size());
  for (std::size_t i = 0; i < size(); ++i) all.push_back(at(i));
  return all;
}

std::size_t Value::index_in(const Value& list) const {
  const std::uint64_t index = whole();
  if (index >= list.size()) fail(fmt::format("refers to {}[{}], which does not exist", list.path_, index));
  return index;
}

std::uint64_t Value::whole() const {
  const double value = number();
  expect(value >= 0 && value < 0x1p48 && value == std::floor(value), "a whole number from 0 to 2^48");
  return static_cast<std::uint64_t>(value);
}

double Value::number() const {
  if (node_ == nullptr) fail("is missing");
  expect(node_->is_number(), "a number");
  return node_->get<double>();
}

bool Value::flag(bool fallback) const {
  if (node_ == nullptr) return fallback;
  expect(node_->is_boolean(), "true or false");
  return node_->get<bool>();
}

const std::string& Value::text() const {
  static const std::string nothing;
  if (node_ == nullptr) return nothing;
  expect(node_->is_string(), "a string");
  return node_->get_ref<const std::string&>();
}

std::array<double, 3> Value::colour(const std::array<double, 3>& fallback) const {
  return size() == 4 && at(3).number() <= 1 ? std::array{at(0).number(), at(1).number(), at(2).number()}
                                            : numbers(fallback);
}

void Value::fail_as_too_long(std::size_t expected) const {
  fail(fmt::format("has {} numbers where {} belong, so it may have decimal commas", size(), expected));
}

void Value::fail(std::string_view fault) const {
  throw Error(fmt::format("{} {}; export the model again", path_.empty() ? "the JSON" : path_, fault));
}

void Value::expect(bool holds, const char* kind) const {
  if (!holds) fail(fmt::format("must be {}", kind));
}

std::shared_ptr<const nlohmann::json> parse_json(std::string_view text) {
  try {
    return std::make_shared<const nlohmann::json>(nlohmann::json::parse(text));
  } catch (const nlohmann::json::exception& error) {
    const auto* syntax = dynamic_cast<const nlohmann::json::parse_error*>(&error);
    if (syntax != nullptr && syntax->byte > text.size()) {
      throw Error("the JSON ends early, so the file is truncated; download or export it again");
    }
    refuse_zero_tail(text);
    if (syntax != nullptr && ends_in_decimal_comma(text.substr(0, syntax->byte))) {
      throw Error(fmt::format(
          "the number at byte {} has a decimal comma; write it with a point, or export the model again", syntax->byte));
    }
    // The library's message starts with its own code, and ends by quoting a token of any length.
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(' ') + 1);
    throw Error(fmt::format("this is not valid JSON ({:.200}); fix it or export the model again",
                            cause.substr(0, cause.find("; last read"))));
  }
}

}  // namespace warpath::import::gltf
