#include "test/fuzz/mutate.h"

#include <algorithm>
#include <array>
#include <random>
#include <string_view>

namespace warpath::test {
namespace {

constexpr std::string_view digits = "0123456789.-";
constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";

constexpr auto boundary_values = std::to_array<std::string_view>(
    {"0",     "1",     "2",     "3",      "4",          "5",          "6",           "-1",
     "0.5",   "255",   "5121",  "65536",  "2147483647", "4294967295", "4294967296",  "281474976710655",
     "1e-45", "1e-20", "1e12",  "3.4e38", "1e39",       "1e308",      "-2147483648", "18446744073709551615",
     "null",  "nan",   "\"1\"", "[]"});

struct Range {
  std::size_t first;
  std::size_t size;
};

// The first run of letters from `alphabet` that reaches `offset` or follows it; else nothing, at the end.
Range run_at(std::string_view text, std::size_t offset, std::string_view alphabet) {
  const std::size_t inside = text.find_first_of(alphabet, offset);
  if (inside == std::string_view::npos) return {text.size(), 0};
  const std::size_t first = text.find_last_not_of(alphabet, inside) + 1;
  return {first, std::min(text.find_first_not_of(alphabet, inside), text.size()) - first};
}

Range line_at(std::string_view text, std::size_t offset) {
  const std::size_t first = text.substr(0, offset).rfind('\n') + 1;
  return {first, std::min(text.find('\n', offset), text.size() - 1) + 1 - first};
}

}  // namespace

std::string mutate(std::string bytes, std::uint32_t seed) {
  if (bytes.empty()) return bytes;
  std::mt19937 random(seed);
  const std::size_t offset = random() % bytes.size();
  const auto copy = [&](Range range) { return bytes.substr(range.first, range.size); };
  const auto put = [&](Range range, std::string_view text) { return bytes.replace(range.first, range.size, text); };
  switch (random() % 10) {
    case 0:
      return bytes.substr(0, offset);
    case 1:
    case 2:
      return put({offset, 1}, std::string(1, static_cast<char>(random())));
    case 3:
      return put(line_at(bytes, offset), "");
    case 4:
      return put({line_at(bytes, offset).first, 0}, copy(line_at(bytes, random() % bytes.size())));
    case 5:
      return put(run_at(bytes, offset, letters), copy(run_at(bytes, random() % bytes.size(), letters)));
    default:
      return put(run_at(bytes, offset, digits), boundary_values[random() % boundary_values.size()]);
  }
}

}  // namespace warpath::test
