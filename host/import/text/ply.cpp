#include "host/import/text/ply.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>
#include <vector>

#include "host/import/diagnose.h"
#include "host/import/limits.h"
#include "host/import/text/lines.h"

namespace warpath::import {
namespace {

template <typename Number>
double load(const char* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

struct Type {
  std::string_view name, other_name;
  std::size_t size;
  double (*load)(const char*);
  double white;  // as a colour channel
};

constexpr std::array<Type, 8> types{{{"char", "int8", 1, load<std::int8_t>, 127},
                                     {"uchar", "uint8", 1, load<std::uint8_t>, 255},
                                     {"short", "int16", 2, load<std::int16_t>, 32767},
                                     {"ushort", "uint16", 2, load<std::uint16_t>, 65535},
                                     {"int", "int32", 4, load<std::int32_t>, 255},
                                     {"uint", "uint32", 4, load<std::uint32_t>, 255},
                                     {"float", "float32", 4, load<float>, 1},
                                     {"double", "float64", 8, load<double>, 1}}};

struct Property {
  std::string_view name;
  const Type* type;
  const Type* length_type;  // of a list
};

struct Element {
  std::string_view name;
  std::uint64_t count;
  std::vector<Property> properties;
};

// The name under which a vertex's property is kept; empty if it is not.
std::string_view kept_name(std::string_view name) {
  if (name.starts_with("diffuse_")) name.remove_prefix(8);
  if (name.starts_with("texture_")) name.remove_prefix(8);
  if (name == "u") return "s";
  if (name == "v") return "t";
  constexpr auto kept =
      std::to_array<std::string_view>({"x", "y", "z", "nx", "ny", "nz", "s", "t", "red", "green", "blue"});
  return std::ranges::find(kept, name) == kept.end() ? std::string_view() : name;
}

Error truncated() { return Error("the file is truncated; download or export it again"); }

class Rewriter {
 public:
  Rewriter(std::string_view bytes, Warnings& warnings) : lines_(bytes), warnings_(warnings) {}

  PlainPly run() {
    read_header();
    for (const Element& element : elements_) {
      if (element.name != "vertex") continue;
      vertex_limit.check(vertex_count_ += element.count);
    }
    for (const Element& element : elements_) read_element(element);
    if (face_count_ == 0) throw only_points_and_lines();
    std::string header = fmt::format(
        "ply\nformat binary_little_endian 1.0\n"
        "element vertex {}\n{}element face {}\n"
        "property list uint uint vertex_indices\nend_header\n",
        vertex_count_, vertex_properties_, face_count_);
    return {header.append(vertices_).append(faces_), std::move(texture_)};
  }

 private:
  const Type* read_type(std::size_t word) const {
    for (const Type& type : types) {
      if (lines_[word] == type.name || lines_[word] == type.other_name) return &type;
    }
    lines_.fail(fmt::format("\"{:.40}\" is not a PLY type; export the model again", lines_[word]));
  }

  void read_header() {
    if (!lines_.next() || (lines_[0] != "ply" && lines_[0] != "PLY"))
      throw Error("this is not PLY; check its extension");
    const bool crlf = lines_.unread().data()[-2] == '\r';
    while (lines_.next() && lines_[0] != "end_header") {
      if (lines_[0] == "format") format_ = lines_[1];
      if (lines_[0] == "comment" && lines_[1] == "TextureFile") texture_ = lines_.after(1);
      if (lines_[0] == "element") elements_.push_back({lines_[1], whole(lines_.number(2))});
      if (lines_[0] != "property" || elements_.empty()) continue;
      elements_.back().properties.push_back(lines_[1] == "list" ? Property{lines_[4], read_type(3), read_type(2)}
                                                                : Property{lines_[2], read_type(1), nullptr});
    }
    if (lines_.size() == 0) throw truncated();
    word_ = lines_.size();
    binary_ = lines_.unread();
    // After a header whose lines end in CR alone, a line feed is data.
    if (!crlf && std::string_view(binary_.data() - 2, 2) == "\r\n") binary_ = {binary_.data() - 1, binary_.size() + 1};
  }

  static std::uint64_t whole(double value) {
    if (value >= 0 && value < 0x1p48 && value == std::floor(value)) return static_cast<std::uint64_t>(value);
    throw Error(fmt::format("it has {} for a count or an index; export the model again", value));
  }

  double read(const Type& type) {
    if (format_ == "ascii") {
      if (word_ == lines_.size()) {
        if (!lines_.next()) throw truncated();
        word_ = 0;
      }
      return lines_.number(word_++);
    }
    if (binary_.size() < type.size) throw truncated();
    std::array<char, 8> bytes{};
    std::copy_n(binary_.begin(), type.size, bytes.begin());
    if (format_ == "binary_big_endian") std::reverse(bytes.begin(), bytes.begin() + type.size);
    binary_.remove_prefix(type.size);
    return type.load(bytes.data());
  }

  void read_element(const Element& element) {
    if (element.name == "face") triangle_limit.check(element.count);
    if (element.name == "edge") warnings_.add_count("points or lines ignored", element.count);
    std::vector<std::string_view> kept;
    for (const Property& property : element.properties) {
      const bool of_vertex = element.name == "vertex" && property.length_type == nullptr;
      kept.push_back(of_vertex ? kept_name(property.name) : std::string_view());
      if (!kept.back().empty()) vertex_properties_ += fmt::format("property float {}\n", kept.back());
      if (element.name == "face" && (property.name == "red" || property.name == "texcoord")) {
        warnings_.add("colours and texture coordinates of PLY faces are ignored; export the model as OBJ or glTF");
      }
    }
    for (std::uint64_t item = 0; item < element.count && !kept.empty(); ++item) {
      for (std::size_t i = 0; i < kept.size(); ++i) read_property(element, element.properties[i], kept[i]);
    }
  }

  void read_property(const Element& element, const Property& property, std::string_view kept) {
    if (property.length_type == nullptr) {
      const bool colour = kept.size() > 2;
      const double value = read(*property.type) / (colour ? property.type->white : 1);
      if (!kept.empty()) append(vertices_, static_cast<float>(value));
      return;
    }
    list_.clear();
    for (std::uint64_t left = whole(read(*property.length_type)); left > 0; --left)
      list_.push_back(read(*property.type));
    if (!property.name.starts_with("vertex_ind")) return;
    if (element.name == "face") add_face(list_);
    if (element.name == "tristrips") add_strips();
  }

  // An index of -1 starts a new strip.
  void add_strips() {
    std::size_t run = 0;
    for (std::size_t i = 0; i < list_.size(); ++i) {
      run = list_[i] < 0 ? 0 : run + 1;
      if (run >= 3) add_face(std::array{list_[i - 1 - run % 2], list_[i - 2 + run % 2], list_[i]});
    }
  }

  void add_face(std::span<const double> corners) {
    if (corners.size() < 3) return;
    triangle_limit.check(++face_count_);
    append(faces_, static_cast<std::uint32_t>(corners.size()));
    for (const double corner : corners) {
      if (whole(corner) >= vertex_count_) {
        throw Error(fmt::format("a face uses vertex {} of {}; export the model again", corner, vertex_count_));
      }
      append(faces_, static_cast<std::uint32_t>(corner));
    }
  }

  template <typename Number>
  static void append(std::string& bytes, Number number) {
    bytes.append(std::bit_cast<std::array<char, sizeof number>>(number).data(), sizeof number);
  }

  Lines lines_;
  Warnings& warnings_;
  std::string_view format_ = "ascii";
  std::vector<Element> elements_;
  std::size_t word_ = 0;     // the next to read, in a text file
  std::string_view binary_;  // what is left to read, in a binary file
  std::vector<double> list_;
  std::string texture_, vertex_properties_, vertices_, faces_;
  std::uint64_t vertex_count_ = 0;
  std::uint64_t face_count_ = 0;
};

}  // namespace

PlainPly make_plain_ply(std::string_view bytes, Warnings& warnings) { return Rewriter(bytes, warnings).run(); }

}  // namespace warpath::import
