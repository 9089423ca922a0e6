// A value in a glTF document's JSON, which may be absent. Asking for the wrong type is an error that gives its path.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace warpath::import::gltf {

class Value {
 public:
  // `node` is null where there is no value, and must outlive this.
  Value(const nlohmann::json* node, std::string path) : node_(node), path_(std::move(path)) {}

  explicit operator bool() const { return node_ != nullptr; }
  const std::string& path() const { return path_; }

  // Members of an absent object are absent, and an absent array is empty.
  Value operator[](std::string_view key) const;
  Value extension(std::string_view name) const { return (*this)["extensions"][name]; }
  std::size_t size() const;
  Value at(std::size_t index) const;
  std::vector<Value> items() const;

  // This value as an index into the array `list`, and the item there.
  std::size_t index_in(const Value& list) const;
  Value item_of(const Value& list) const { return list.at(index_in(list)); }

  // Without a fallback, the value must be present. Whole numbers are below 2^48.
  std::uint64_t whole() const;
  std::uint64_t whole(std::uint64_t fallback) const { return *this ? whole() : fallback; }
  double number() const;
  double number(double fallback) const { return *this ? number() : fallback; }
  bool flag(bool fallback) const;
  const std::string& text() const;  // empty if absent

  // The array must have exactly `Size` numbers: a decimal comma makes two of one, and the JSON stays valid.
  template <typename Number, std::size_t Size>
  std::array<Number, Size> numbers(std::array<Number, Size> fallback) const {
    if (!*this) return fallback;
    if (size() > Size) fail_as_too_long(Size);
    for (std::size_t i = 0; i < Size; ++i) fallback[i] = static_cast<Number>(at(i).number());
    return fallback;
  }

  // Three numbers. An alpha after them, which some exporters write, is ignored.
  std::array<double, 3> colour(const std::array<double, 3>& fallback) const;

  [[noreturn]] void fail(std::string_view fault) const;

 private:
  [[noreturn]] void fail_as_too_long(std::size_t expected) const;
  void expect(bool holds, const char* kind) const;

  const nlohmann::json* node_;
  std::string path_;
};

std::shared_ptr<const nlohmann::json> parse_json(std::string_view text);

}  // namespace warpath::import::gltf
