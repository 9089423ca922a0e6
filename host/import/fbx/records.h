// The records of an FBX file, text or binary, in the file's order. Nothing is decoded until it is asked for.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace warpath::import::fbx {

inline constexpr std::string_view binary_signature = "Kaydara FBX Binary";

struct Field {
  std::string_view text;  // of a string
  double number = 0;
  std::uint64_t id = 0;  // a whole number, with all its 64 bits
};

struct Record {
  std::string_view name;
  std::size_t depth = 0;  // 0 at the top level
  std::string_view data;  // its fields; in a text file, all that follows its name
  bool is_binary = false;

  // All zeros past the last field.
  Field field(std::size_t index) const;

  // If it holds an array, the length that it claims, and the bytes that this takes once inflated (0 in a text file).
  std::optional<std::uint64_t> array_length() const;
  std::uint64_t array_bytes() const;

  // Empty if it holds no array. Throws if the array is damaged.
  std::vector<double> array() const;
};

// Whether it connects one object, field 1, to another, field 2. "OP" and "PP" connections join properties, and Assimp
// takes every other kind for "OO".
inline bool joins_objects(const Record& record) {
  return record.name == "C" && record.field(0).text != "OP" && record.field(0).text != "PP";
}

// Throws if records nest past the limit. It stops quietly at other damage, which is Assimp's to report.
void for_each_record(std::string_view bytes, const std::function<void(const Record&)>& visit);

}  // namespace warpath::import::fbx
