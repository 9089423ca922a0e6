// Plain values as the bytes of a Team's messages. Ranks are of one build, so they lay values out alike.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpath {

template <typename Value>
std::string pack(std::span<const Value> values) {
  static_assert(std::is_trivially_copyable_v<Value>);
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <typename Value>
std::vector<Value> unpack(std::string_view bytes) {
  std::vector<Value> values(bytes.size() / sizeof(Value));
  bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(Value));
  return values;
}

}  // namespace warpath
