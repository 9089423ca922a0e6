// A file has a keyword, [ST][C][N][4][n]OFF, the numbers of vertices, faces and edges, and then a line for each vertex
// and each face.
#include "host/import/off/reader.h"

#include <algorithm>
#include <numeric>

#include <assimp/fast_atof.h>

#include "host/import/common/lines.h"
#include "host/import/common/local_origin.h"
#include "host/import/common/polygon_mesh.h"
#include "host/import/diagnose.h"
#include "host/import/limits.h"
#include "host/import/vertices.h"

namespace warpath::import::off {
namespace {

struct Header {
  bool has_uvs = false;
  bool has_colors = false;
  bool has_normals = false;
  bool homogeneous = false;
  bool color_before_normal = false;  // in MeshLab's NCOFF
  std::uint64_t dimensions = 3;
  std::uint64_t vertices = 0;
  std::uint64_t faces = 0;
};

std::uint64_t to_count(const Lines& lines, double value) {
  if (value >= 0 && value < 0x1p60 && value == std::floor(value)) return static_cast<std::uint64_t>(value);
  lines.fail(fmt::format("{} is not a count or an index; export the model again", value));
}

// The keyword is optional, and ModelNet's files have no line break after it.
Header read_header(Lines& lines) {
  if (!lines.next()) throw truncated();
  Header header;
  std::vector<double> numbers;
  std::size_t word = 0;
  bool has_dimensions = false;
  if (const std::size_t end = lines[0].find("OFF"); end != std::string_view::npos) {
    const std::string_view prefix = lines[word++].substr(0, end);
    const auto has = [&](const char* letters) { return prefix.find(letters) != std::string_view::npos; };
    header = {has("ST"), has("C"), has("N"), has("4"), has("NC")};
    has_dimensions = has("n");
    if (const std::optional<double> number = parse_number(lines[0].substr(end + 3))) numbers.push_back(*number);
  } else if (!parse_number(lines[0])) {
    throw Error("this is not OFF; check its extension");
  }
  const std::size_t first = has_dimensions ? 1 : 0;
  for (;; word = 0) {
    while (word < lines.size()) numbers.push_back(lines.number(word++));
    if (numbers.size() >= first + 2) break;
    if (!lines.next()) throw truncated();
  }
  if (has_dimensions) header.dimensions = to_count(lines, numbers[0]);
  if (header.dimensions > 3) throw Error("its vertices have more than three dimensions; export a 3D mesh");
  vertex_limit.check(header.vertices = to_count(lines, numbers[first]));
  triangle_limit.check(header.faces = to_count(lines, numbers[first + 1]));
  return header;
}

// What Assimp's number parser throws, for a spelling such as "+-1".
struct UnparsedNumber : Error {
  template <typename... Words>
  explicit UnparsedNumber(const Words&...) : Error("it has a number that cannot be read; export the model again") {}
};

class MeshReader {
 public:
  MeshReader(std::string_view text, Warnings& warnings)
      : lines_(text), header_(read_header(lines_)), warnings_(warnings) {}

  Model read() {
    for (std::uint64_t i = 0; i < header_.vertices; ++i) read_vertex();
    for (std::uint64_t i = 0; i < header_.faces; ++i) read_face();
    if (mesh_.corners.empty()) throw only_points_and_lines();
    warnings_.add_count("points or lines ignored", points_and_lines_);
    Model model{.origin = choose_local_origin(positions_, mesh_.corners)};
    if (model.origin != Double3{}) mesh_.vertices.positions = to_local(model.origin, positions_);
    if (!corner_colors_.empty()) {
      select_vertices(mesh_.vertices, mesh_.corners);
      std::iota(mesh_.corners.begin(), mesh_.corners.end(), 0);
      (mesh_.vertices.colors = std::move(corner_colors_)).resize(mesh_.corners.size(), no_color);
    }
    scale_to_unit_range(mesh_.vertices.colors);
    if (!mesh_.vertices.colors.empty()) warnings_.add_correction("OFF colours are read as written");
    mesh_.material.material.double_sided = true;  // it has no effect, but it is part of the hash in checkpoints
    model.parts.push_back(std::move(mesh_));
    return model;
  }

 private:
  // Checkpoints store a hash of the floats that version 0.1 got from Assimp's number parser, so it is still used.
  float to_float(std::size_t word) const {
    const double number = lines_.number(word);
    if (!std::isfinite(number)) return static_cast<float>(number);
    return Assimp::fast_atof<UnparsedNumber>(std::string(lines_[word]).c_str());
  }

  Float4 read_color(std::size_t word) const { return {to_float(word), to_float(word + 1), to_float(word + 2), 1}; }

  void read_vertex() {
    if (!lines_.next()) throw truncated();
    Primitive& vertices = mesh_.vertices;
    Double3& exact = positions_.emplace_back();
    Float3& rounded = vertices.positions.emplace_back();
    for (std::size_t axis = 0; axis < header_.dimensions; ++axis) {
      exact[axis] = lines_.number(axis) / (header_.homogeneous ? lines_.number(header_.dimensions) : 1);
      rounded[axis] = to_float(axis) / (header_.homogeneous ? to_float(header_.dimensions) : 1);
    }
    // A colour has three numbers or four, so what follows it is counted from the end of the line.
    const std::size_t first = header_.dimensions + (header_.homogeneous ? 1 : 0);
    const std::size_t normal_size = header_.has_normals ? 3 : 0;
    const std::size_t uv =
        header_.has_colors ? std::max(lines_.size() - 2, first + normal_size + 3) : first + normal_size;
    const std::size_t end = header_.has_uvs ? uv : lines_.size();
    const std::size_t normal = header_.color_before_normal ? std::max(end, first + 6) - 3 : first;
    if (header_.has_normals) vertices.normals.push_back({to_float(normal), to_float(normal + 1), to_float(normal + 2)});
    if (header_.has_colors)
      vertices.colors.push_back(read_color(header_.color_before_normal ? first : first + normal_size));
    if (header_.has_uvs) vertices.uvs[0].push_back({to_float(uv), 1 - to_float(uv + 1)});
  }

  void read_face() {
    if (!lines_.next()) throw truncated();
    const std::uint64_t count = to_count(lines_, lines_.number(0));
    if (count < 3) {
      ++points_and_lines_;
      return;
    }
    const std::size_t first = mesh_.corners.size();
    for (std::size_t word = 1; word <= count; ++word) {
      const std::uint64_t vertex = to_count(lines_, lines_.number(word));
      if (vertex >= header_.vertices) {
        lines_.fail(fmt::format("a face uses vertex {} of {}; export the model again", vertex, header_.vertices));
      }
      mesh_.corners.push_back(vertex);
    }
    triangle_limit.check(triangles_ += count - 2);
    mesh_.face_sizes.push_back(count);
    if (count > 9) warnings_.add_correction("OFF faces of more than nine corners are read");
    if (header_.has_colors || lines_.size() < count + 4) return;
    corner_colors_.resize(first, no_color);
    corner_colors_.resize(mesh_.corners.size(), read_color(count + 1));
  }

  Lines lines_;
  Header header_;
  Warnings& warnings_;
  PolygonMesh mesh_;
  std::vector<Double3> positions_;
  std::vector<Float4> corner_colors_;
  std::uint64_t triangles_ = 0;
  std::uint64_t points_and_lines_ = 0;
};

}  // namespace

Scene read(const std::filesystem::path& file, LoadContext& context) {
  BitmapQueue bitmaps(context);
  return build_scene(MeshReader(map_file(file).view, context.warnings).read(), bitmaps, context.warnings);
}

}  // namespace warpath::import::off
