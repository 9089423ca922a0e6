// The header of a PLY file, and its values in the order in which they are stored.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "host/import/common/lines.h"

namespace warpath::import::ply {

struct Type {
  std::string_view name, other_name;
  std::size_t size;
  double (*load)(const char*);
  double white;  // the value of a full colour channel
};

struct Property {
  std::string_view name;
  const Type* type;
  const Type* length_type;  // null unless the property is a list
};

struct Element {
  std::string_view name;
  std::uint64_t count;  // as the header claims, so no memory may be reserved by it
  std::vector<Property> properties;
};

class PlyFile {
 public:
  // Parses the header. `bytes` must outlive this.
  explicit PlyFile(std::string_view bytes);

  const std::vector<Element>& elements() const { return elements_; }

  // From MeshLab's "comment TextureFile" lines.
  const std::vector<std::string>& textures() const { return textures_; }

  // Reads the next property, which has one value unless it is a list. The result lasts until the next call.
  const std::vector<double>& read(const Property& property);

 private:
  enum class Encoding { text, little_endian, big_endian };

  const Type* parse_type(std::size_t word) const;
  double read_value(const Type& type);

  Lines lines_;
  Encoding encoding_ = Encoding::text;
  std::vector<Element> elements_;
  std::vector<std::string> textures_;
  std::size_t word_ = 0;     // the next to read, in a text file
  std::string_view binary_;  // what is left to read, in a binary file
  std::vector<double> values_;
};

// Throws unless the value is a whole number from 0.
std::uint64_t to_index(double value);

}  // namespace warpath::import::ply
