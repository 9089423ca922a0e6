#include "host/import/ply/ply_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include "host/import/diagnose.h"

namespace warpath::import::ply {
namespace {

template <typename Number>
double load(const char* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

constexpr std::array<Type, 8> types{{{"char", "int8", 1, load<std::int8_t>, 127},
                                     {"uchar", "uint8", 1, load<std::uint8_t>, 255},
                                     {"short", "int16", 2, load<std::int16_t>, 32767},
                                     {"ushort", "uint16", 2, load<std::uint16_t>, 65535},
                                     {"int", "int32", 4, load<std::int32_t>, 255},
                                     {"uint", "uint32", 4, load<std::uint32_t>, 255},
                                     {"float", "float32", 4, load<float>, 1},
                                     {"double", "float64", 8, load<double>, 1}}};

}  // namespace

PlyFile::PlyFile(std::string_view bytes) : lines_(bytes) {
  if (!lines_.next() || (lines_[0] != "ply" && lines_[0] != "PLY")) throw Error("this is not PLY; check its extension");
  const bool crlf = lines_.unread().data()[-2] == '\r';
  while (lines_.next() && lines_[0] != "end_header") {
    if (lines_[0] == "format" && lines_[1] != "ascii") {
      encoding_ = lines_[1] == "binary_big_endian" ? Encoding::big_endian : Encoding::little_endian;
    }
    if (lines_[0] == "comment" && lines_[1] == "TextureFile") textures_.emplace_back(lines_.after(1));
    if (lines_[0] == "element") elements_.push_back({lines_[1], to_index(lines_.number(2))});
    if (lines_[0] != "property" || elements_.empty()) continue;
    elements_.back().properties.push_back(lines_[1] == "list" ? Property{lines_[4], parse_type(3), parse_type(2)}
                                                              : Property{lines_[2], parse_type(1), nullptr});
  }
  if (lines_.size() == 0) throw truncated();
  word_ = lines_.size();
  binary_ = lines_.unread();
  // After a header whose lines end in CR alone, a line feed is data.
  if (!crlf && std::string_view(binary_.data() - 2, 2) == "\r\n") binary_ = {binary_.data() - 1, binary_.size() + 1};
}

const Type* PlyFile::parse_type(std::size_t word) const {
  for (const Type& type : types) {
    if (lines_[word] == type.name || lines_[word] == type.other_name) return &type;
  }
  lines_.fail(fmt::format("\"{:.40}\" is not a PLY type; export the model again", lines_[word]));
}

const std::vector<double>& PlyFile::read(const Property& property) {
  values_.clear();
  const std::uint64_t count = property.length_type != nullptr ? to_index(read_value(*property.length_type)) : 1;
  while (values_.size() < count) values_.push_back(read_value(*property.type));
  return values_;
}

double PlyFile::read_value(const Type& type) {
  if (encoding_ == Encoding::text) {
    if (word_ == lines_.size()) {
      if (!lines_.next()) throw truncated();
      word_ = 0;
    }
    return lines_.number(word_++);
  }
  if (binary_.size() < type.size) throw truncated();
  const char* value = binary_.data();
  binary_.remove_prefix(type.size);
  if (encoding_ == Encoding::little_endian) return type.load(value);
  std::array<char, 8> swapped{};
  for (std::size_t i = 0; i < std::min(type.size, swapped.size()); ++i) swapped[i] = value[type.size - 1 - i];
  return type.load(swapped.data());
}

std::uint64_t to_index(double value) {
  if (value >= 0 && value < 0x1p48 && value == std::floor(value)) return static_cast<std::uint64_t>(value);
  throw Error(fmt::format("it has {} for a count or an index; export the model again", value));
}

}  // namespace warpath::import::ply
