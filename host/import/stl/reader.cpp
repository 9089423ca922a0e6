// The file's normals are ignored, so that facets which share a corner can share its vertex.
#include "host/import/stl/reader.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include <boost/algorithm/string/predicate.hpp>

#include "host/import/common/lines.h"
#include "host/import/common/polygon_mesh.h"
#include "host/import/diagnose.h"
#include "host/import/limits.h"
#include "host/import/parallel.h"
#include "host/scene/transform.h"

namespace warpath::import::stl {
namespace {

// A binary file has a header of free text, a count, and then facets: a normal, three corners and a 16-bit attribute.
constexpr std::size_t count_offset = 80;
constexpr std::size_t facets_offset = 84;
constexpr std::size_t facet_size = 50;
constexpr std::size_t corners_offset = 12;
constexpr std::size_t attribute_offset = 48;

template <typename Value>
Value load(std::string_view bytes, std::size_t offset) {
  Value value;
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

Primitive read_text(std::string_view text) {
  Primitive vertices;
  bool closed = false;
  for (Lines lines(text); lines.next();) {
    closed = boost::istarts_with(lines[0], "endsolid") || (boost::iequals(lines[0], "end") && lines.size() > 1);
    if (closed || boost::iequals(lines[0], "solid")) continue;
    for (std::size_t word = 0; word < lines.size(); ++word) {
      if (!boost::iequals(lines[word], "vertex")) continue;
      vertices.positions.push_back(narrow({lines.number(word + 1), lines.number(word + 2), lines.number(word + 3)}));
      triangle_limit.check(vertices.positions.size() / 3);
      word += 3;
    }
  }
  if (!closed || vertices.positions.size() % 3 != 0) {
    throw Error("it has no \"endsolid\", so it is truncated; download or export it again");
  }
  return vertices;
}

// A facet's attribute holds five bits for each channel if its top bit is set. Blue is in the lowest bits, or red if
// the header names a default colour.
std::vector<Float4> read_colors(std::string_view file, std::size_t count) {
  const std::size_t tag = file.substr(0, count_offset).find("COLOR=");
  const bool has_default = tag != std::string_view::npos;
  const auto header_channel = [&](std::size_t i) { return load<std::uint8_t>(file, tag + 6 + i) * (1.0F / 255); };
  Float4 fallback{0.6F, 0.6F, 0.6F, 1};
  if (has_default) fallback = {header_channel(0), header_channel(1), header_channel(2), 1};
  std::vector<Float4> colors;
  for (std::size_t facet = 0; facet < count; ++facet) {
    const auto bits = load<std::uint16_t>(file, facets_offset + facet * facet_size + attribute_offset);
    if (bits < 0x8000) continue;
    const auto channel = [&](int shift) { return static_cast<float>((bits >> shift) & 31) * (1.0F / 31); };
    colors.resize(3 * count, fallback);
    std::fill_n(&colors[3 * facet], 3,
                Float4{channel(has_default ? 0 : 10), channel(5), channel(has_default ? 10 : 0), 1});
  }
  return colors;
}

Primitive read_binary(std::string_view file) {
  const std::size_t count = file.size() >= facets_offset ? load<std::uint32_t>(file, count_offset) : 0;
  const std::size_t size = facets_offset + facet_size * count;
  if (file.size() < size) {
    throw Error(fmt::format("the file is truncated ({} bytes of {}); download or export it again", file.size(), size));
  }
  if (count == 0) return {};
  triangle_limit.check(count);
  Primitive vertices{.positions = make_array<Float3>(3 * count), .colors = read_colors(file, count)};
  for_each_block(count, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      std::memcpy(&vertices.positions[3 * i], &file[facets_offset + i * facet_size + corners_offset],
                  3 * sizeof(Float3));
    }
  });
  return vertices;
}

Primitive read_facets(std::string_view file) {
  refuse_utf16(file.substr(0, 2));  // by the byte-order mark alone, since a binary header may hold any text
  // A binary file nearly always has a zero byte in its count or in its first facets.
  const bool is_text = file.substr(0, 4096).find('\0') == std::string_view::npos;
  return is_text ? read_text(file) : read_binary(file);
}

}  // namespace

Scene read(const std::filesystem::path& file, Warnings& warnings) {
  std::vector<PolygonMesh> parts;
  PolygonMesh& part = parts.emplace_back(read_facets(map_file(file).view));
  if (part.vertices.positions.empty()) throw no_triangles();
  part.corners.resize(part.vertices.positions.size());
  std::iota(part.corners.begin(), part.corners.end(), 0);
  part.face_sizes.assign(part.corners.size() / 3, 3);
  BitmapQueue bitmaps(warnings);
  return build_scene("", std::move(parts), bitmaps, warnings);
}

}  // namespace warpath::import::stl
