#include "host/import/fbx/records.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <zlib.h>

#include "host/import/common/lines.h"
#include "host/import/limits.h"

namespace warpath::import::fbx {
namespace {

constexpr std::size_t npos = std::string_view::npos;
using Visit = std::function<void(const Record&)>;

void skip(std::string_view& bytes, std::uint64_t count) { bytes.remove_prefix(std::min(count, bytes.size())); }

// Little-endian. Bytes past the end count as zeros.
template <typename Number>
Number load(std::string_view bytes, std::uint64_t offset, std::size_t size = sizeof(Number)) {
  Number number = 0;
  if (offset < bytes.size()) bytes.copy(reinterpret_cast<char*>(&number), size, offset);
  return number;
}

// A binary field opens with a letter for its type. That of an array is its elements' letter in lower case.
std::size_t size_of(char type) {
  const std::size_t index = std::string_view("CYIFLDbifld").find(type);
  return index == npos ? 0 : std::array{1U, 2U, 4U, 4U, 8U, 8U, 1U, 4U, 4U, 8U, 8U}[index];
}

Field binary_number(char type, std::string_view bytes) {
  if (type == 'D' || type == 'd') return {.number = load<double>(bytes, 0)};
  if (type == 'F' || type == 'f') return {.number = load<float>(bytes, 0)};
  const std::int64_t whole =
      size_of(type) == 4 ? load<std::int32_t>(bytes, 0) : load<std::int64_t>(bytes, 0, size_of(type));
  return {.number = static_cast<double>(whole), .id = static_cast<std::uint64_t>(whole)};
}

std::optional<Field> take_binary_field(std::string_view& data) {
  if (data.empty()) return std::nullopt;
  const char type = data[0];
  skip(data, 1);
  if (type == 'S' || type == 'R') {
    const auto length = load<std::uint32_t>(data, 0);
    skip(data, 4);
    const Field field{data.substr(0, length)};
    skip(data, length);
    return field;
  }
  if (type >= 'a' || size_of(type) == 0) return std::nullopt;
  const Field field = binary_number(type, data);
  skip(data, size_of(type));
  return field;
}

// A record's fields end at a brace, or at the next name, which a colon follows.
std::optional<Field> take_text_field(std::string_view& data) {
  skip(data, data.find_first_not_of(", \t\r\n"));
  if (data.starts_with('"')) {
    const Field field{data.substr(1, data.find('"', 1) - 1)};
    skip(data, field.text.size() + 2);
    return field;
  }
  const auto ends_word = [](char c) { return c <= ' ' || c == ',' || c == ':' || c == ';' || c == '{' || c == '}'; };
  const std::string_view word(data.begin(), std::ranges::find_if(data, ends_word));
  skip(data, word.size());
  if (word.empty() || data.starts_with(':')) return std::nullopt;
  std::int64_t whole = 0;  // as in Assimp, whatever follows the digits is ignored
  std::from_chars(word.begin() + (word.starts_with('*') ? 1 : 0), word.end(), whole);
  return Field{word, parse_number(word).value_or(0), static_cast<std::uint64_t>(whole)};
}

// An array is written as `*length { a: numbers }`.
std::vector<double> text_array(std::string_view data) {
  skip(data, data.find(':') + 1);
  std::vector<double> numbers;
  while (const std::optional<Field> field = take_text_field(data)) numbers.push_back(field->number);
  return numbers;
}

// An array has its length, a flag that says whether it is deflated, and the size of the bytes that follow.
std::vector<double> binary_array(const Record& record) {
  std::string_view bytes = record.data;
  skip(bytes, 13);
  std::string inflated;
  if (load<std::uint32_t>(record.data, 5) != 0) {
    constexpr std::uint64_t best_ratio = 1032;  // of deflate
    inflated.resize(std::min(record.array_bytes(), best_ratio * bytes.size()));
    uLongf size = inflated.size();
    uncompress(reinterpret_cast<Bytef*>(inflated.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
               bytes.size());
    bytes = {inflated.data(), size};
  }
  if (bytes.size() < record.array_bytes()) {
    throw Error(fmt::format("its array {:.40} is damaged; download or export it again", record.name));
  }
  const char type = record.data[0];
  const std::size_t size = size_of(type);
  std::vector<double> numbers(record.array_bytes() / size);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = binary_number(type, bytes.substr(i * size)).number;
  return numbers;
}

// A record holds the offset of its end, the number and the length of its fields, its name, those fields, and then its
// children.
void walk_binary(std::string_view bytes, const Visit& visit) {
  const std::size_t word = load<std::uint32_t>(bytes, 23) >= 7500 ? 8 : 4;
  std::vector<std::uint64_t> open_ends;
  for (std::uint64_t start = 27; start + 3 * word < bytes.size();) {
    while (!open_ends.empty() && open_ends.back() <= start) open_ends.pop_back();
    const auto end = load<std::uint64_t>(bytes, start, word);
    const auto length = load<std::uint64_t>(bytes, start + 2 * word, word);
    if ((end == 0 && open_ends.empty()) || length > bytes.size()) return;
    const std::string_view name = bytes.substr(start + 3 * word + 1, load<std::uint8_t>(bytes, start + 3 * word));
    const std::uint64_t first = start + 3 * word + 1 + name.size();
    visit({name, open_ends.size(), bytes.substr(first, length), true});
    open_ends.push_back(end);
    depth_limit.check(open_ends.size());
    start = first + length;
  }
}

// A record is `Name: fields {children}`, and a semicolon opens a comment.
void walk_text(std::string_view text, const Visit& visit) {
  const auto is_mark = [](char c) { return c == ':' || c == '{' || c == '}' || c == '"' || c == ';'; };
  for (std::size_t depth = 0;;) {
    const std::string_view before(text.begin(), std::ranges::find_if(text, is_mark));
    if (before.size() == text.size()) return;
    const char mark = text[before.size()];
    skip(text, before.size() + 1);
    if (mark == '{') depth_limit.check(++depth);
    if (mark == '}' && depth > 0) --depth;
    if (mark == '"' || mark == ';') {
      skip(text, text.find(mark == '"' ? '"' : '\n'));
      skip(text, 1);
    }
    if (mark == ':') visit({before.substr(before.find_last_of(" \t\r\n") + 1), depth, text});
  }
}

}  // namespace

Field Record::field(std::size_t index) const {
  std::string_view rest = data;
  for (;; --index) {
    const std::optional<Field> next = is_binary ? take_binary_field(rest) : take_text_field(rest);
    if (!next || index == 0) return next.value_or(Field{});
  }
}

std::optional<std::uint64_t> Record::array_length() const {
  if (!is_binary) return trimmed(data.substr(0, 80)).starts_with('*') ? std::optional(field(0).id) : std::nullopt;
  if (data.empty() || data[0] < 'a' || size_of(data[0]) == 0) return std::nullopt;
  return load<std::uint32_t>(data, 1);
}

std::uint64_t Record::array_bytes() const {
  const std::optional<std::uint64_t> length = array_length();
  return is_binary && length ? *length * size_of(data[0]) : 0;
}

std::vector<double> Record::array() const {
  if (!array_length()) return {};
  return is_binary ? binary_array(*this) : text_array(data);
}

void for_each_record(std::string_view bytes, const Visit& visit) {
  (bytes.starts_with(binary_signature) ? walk_binary : walk_text)(bytes, visit);
}

}  // namespace warpath::import::fbx
