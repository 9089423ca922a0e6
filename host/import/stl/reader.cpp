// The file's normals are ignored, so that facets which share a corner can share its vertex.
#include "host/import/stl/reader.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <ranges>

#include <boost/algorithm/string/predicate.hpp>

#include "host/import/common/lines.h"
#include "host/import/common/local_origin.h"
#include "host/import/common/polygon_mesh.h"
#include "host/import/diagnose.h"
#include "host/import/limits.h"
#include "host/import/parallel.h"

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

std::vector<Double3> read_text(std::string_view text) {
  std::vector<Double3> positions;
  bool closed = false;
  for (Lines lines(text); lines.next();) {
    closed = boost::istarts_with(lines[0], "endsolid") || (boost::iequals(lines[0], "end") && lines.size() > 1);
    if (closed || boost::iequals(lines[0], "solid")) continue;
    for (std::size_t word = 0; word < lines.size(); ++word) {
      if (!boost::iequals(lines[word], "vertex")) continue;
      positions.push_back({lines.number(word + 1), lines.number(word + 2), lines.number(word + 3)});
      triangle_limit.check(positions.size() / 3);
      word += 3;
    }
  }
  if (!closed || positions.size() % 3 != 0) {
    throw Error("it has no \"endsolid\", so it is truncated; download or export it again");
  }
  return positions;
}

// A facet's attribute holds five bits for each channel. There are two conventions:
// - VisCAM and SolidView: blue is in the lowest bits, and the top bit is set if the facet has a colour.
// - Materialise Magics: the header has "COLOR=" and the object's colour. Red is in the lowest bits, and the top bit is
//   set if the facet takes the object's colour.
std::vector<Float4> read_colors(std::string_view file, std::size_t count, Warnings& warnings) {
  const auto attribute = [&](std::size_t facet) {
    return load<std::uint16_t>(file, facets_offset + facet * facet_size + attribute_offset);
  };
  const std::size_t tag = file.substr(0, count_offset - 3).find("COLOR=");
  const bool magics = tag != std::string_view::npos;
  std::vector<Float4> colors;
  if (magics) {
    const auto channel = [&](std::size_t i) { return load<std::uint8_t>(file, tag + 6 + i) * (1.0F / 255); };
    colors.assign(3 * count, {channel(0), channel(1), channel(2), 1});
    warnings.add_correction("STL colours in the Materialise Magics convention are read as written");
    // Some exporters write the object's colour and leave every attribute 0.
    if (std::ranges::none_of(std::views::iota(std::size_t{0}, count), attribute)) return colors;
  }
  for (std::size_t facet = 0; facet < count; ++facet) {
    const std::uint16_t bits = attribute(facet);
    if ((bits >= 0x8000) == magics) continue;
    const auto channel = [&](int shift) { return static_cast<float>((bits >> shift) & 31) * (1.0F / 31); };
    colors.resize(3 * count, {0.6F, 0.6F, 0.6F, 1});
    std::fill_n(&colors[3 * facet], 3, Float4{channel(magics ? 0 : 10), channel(5), channel(magics ? 10 : 0), 1});
  }
  return colors;
}

Primitive read_binary(std::string_view file, std::size_t count, Warnings& warnings) {
  if (file.size() < facets_offset + facet_size * count) throw truncated();  // it shrank after its header was read
  Primitive vertices{.positions = make_array<Float3>(3 * count), .colors = read_colors(file, count, warnings)};
  for_each_block(count, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      std::memcpy(&vertices.positions[3 * i], &file[facets_offset + i * facet_size + corners_offset],
                  3 * sizeof(Float3));
    }
  });
  return vertices;
}

// The number of facets in a binary file; nothing for a text file. The limit is checked before the file is mapped.
std::optional<std::size_t> count_binary_facets(const std::filesystem::path& file) {
  const std::string start = read_start(file, 4096);
  refuse_utf16(start.substr(0, 2));  // by the byte-order mark alone, since a binary header may hold any text
  const std::size_t count = start.size() >= facets_offset ? load<std::uint32_t>(start, count_offset) : 0;
  const std::uintmax_t expected = facets_offset + facet_size * count;
  std::error_code unreadable;
  const std::uintmax_t size = std::filesystem::file_size(file, unreadable);
  // A binary file nearly always has a zero byte in its count or in its first facets.
  if (size != expected && start.find('\0') == std::string::npos) return std::nullopt;
  if (size < expected) {
    throw Error(fmt::format("the file is truncated ({} bytes of {}); download or export it again", size, expected));
  }
  triangle_limit.check(count);
  return count;
}

Model read_model(const std::filesystem::path& file, Warnings& warnings) {
  const std::optional<std::size_t> binary_count = count_binary_facets(file);
  const SharedBytes bytes = map_file(file);
  const std::vector<Double3> from_text = binary_count ? std::vector<Double3>() : read_text(bytes.view);
  const std::size_t count = binary_count.value_or(from_text.size() / 3);
  if (count == 0) throw no_triangles();
  Model model;
  PolygonMesh& part = model.parts.emplace_back();
  part.face_sizes.assign(count, 3);
  part.corners.resize(3 * count);
  std::iota(part.corners.begin(), part.corners.end(), 0);
  if (binary_count) {
    part.vertices = read_binary(bytes.view, count, warnings);
  } else {
    model.origin = choose_local_origin(from_text, part.corners);
    part.vertices.positions = to_local(model.origin, from_text);
  }
  return model;
}

}  // namespace

Scene read(const std::filesystem::path& file, LoadContext& context) {
  BitmapQueue bitmaps(context);
  return build_scene(read_model(file, context.warnings), bitmaps, context.warnings);
}

}  // namespace warpath::import::stl
