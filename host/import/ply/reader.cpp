#include "host/import/ply/reader.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "host/image/srgb.h"
#include "host/import/common/local_origin.h"
#include "host/import/common/polygon_mesh.h"
#include "host/import/diagnose.h"
#include "host/import/limits.h"
#include "host/import/ply/ply_file.h"
#include "host/import/ply/textures.h"
#include "host/import/vertices.h"

namespace warpath::import::ply {
namespace {

// The scalar properties that are read. `unknown` stands for all others.
enum Channel : std::size_t { x, y, z, nx, ny, nz, u, v, texture, red, green, blue, alpha, unknown };

Channel channel_of(const Property& property) {
  // clang-format off
  constexpr auto names = std::to_array<std::pair<std::string_view, Channel>>({
      {"x", x}, {"y", y}, {"z", z}, {"nx", nx}, {"ny", ny}, {"nz", nz}, {"s", u}, {"t", v}, {"u", u}, {"v", v},
      {"red", red}, {"green", green}, {"blue", blue}, {"alpha", alpha},
      {"r", red}, {"g", green}, {"b", blue}, {"a", alpha}, {"texnumber", texture}});
  // clang-format on
  if (property.length_type != nullptr) return unknown;
  std::string_view name = property.name;
  if (name.starts_with("diffuse_")) name.remove_prefix(8);
  if (name.starts_with("texture_")) name.remove_prefix(8);
  const auto entry = std::ranges::find(names, name, &std::pair<std::string_view, Channel>::first);
  return entry == names.end() ? unknown : entry->second;
}

// The scalar properties of one vertex or face. Those that its element lacks are 0, or 1 for alpha.
class Record {
 public:
  Record(const Element& element, Warnings& warnings, std::optional<std::string_view> attribute)
      : element_(element), channels_(element.properties.size()) {
    std::ranges::transform(element.properties, channels_.begin(), channel_of);
    values_[alpha] = 1;
    // A single letter means a colour only if "r", "g" and "b" are all there.
    const auto has = [&](const char* name) {
      return std::ranges::count(element.properties, name, &Property::name) > 0;
    };
    const bool has_rgb = has("r") && has("g") && has("b") && !has("red");
    if (has_rgb) warnings.add_correction("PLY colours named r, g and b are read");
    for (std::size_t i = 0; i < channels_.size(); ++i) {
      if (!has_rgb && channels_[i] >= red && element.properties[i].name.size() == 1) channels_[i] = unknown;
    }
    if (attribute) select(*attribute);
  }

  bool has_color() const { return is_grey_ || count(red, blue) == 3; }

  // How many of the element's properties lie in a range of channels.
  std::size_t count(Channel first, Channel last) const {
    return std::ranges::count_if(channels_, [&](Channel channel) { return channel >= first && channel <= last; });
  }

  // Reads the next item of the element, and calls on_list(property, values) for each of its lists.
  template <typename OnList>
  void read(PlyFile& file, const OnList& on_list) {
    for (std::size_t i = 0; i < channels_.size(); ++i) {
      const Property& property = element_.properties[i];
      const std::vector<double>& values = file.read(property);
      if (property.length_type != nullptr) {
        on_list(property, values);
      } else {
        values_[channels_[i]] = channels_[i] >= red ? values[0] * (1 / property.type->white) : values[0];
      }
    }
  }

  Double3 position() const { return {values_[x], values_[y], values_[z]}; }
  Float3 normal() const { return {at(nx), at(ny), at(nz)}; }
  Float2 uv() const { return {at(u), 1 - at(v)}; }
  Float4 color() const {
    Float4 value{at(red), at(is_grey_ ? red : green), at(is_grey_ ? red : blue), at(alpha)};
    if (is_encoded_) std::transform(value.begin(), value.begin() + 3, value.begin(), linear_of_srgb<float>);
    return value;
  }
  double texture_number() const { return values_[texture]; }

 private:
  // Makes the colour that attribute, as read_polygons() describes.
  void select(std::string_view attribute) {
    const std::string domain = std::string(element_.name) + '_';
    const std::string stem = attribute.starts_with(domain) ? std::string(attribute.substr(domain.size())) + '_' : "";
    for (std::size_t i = 0; i < channels_.size(); ++i) {
      const Property& property = element_.properties[i];
      if (channels_[i] >= red && stem != "color_") channels_[i] = unknown;
      const bool is_part = !stem.empty() && property.name.size() == stem.size() + 1 && property.name.starts_with(stem);
      const std::size_t part = is_part ? std::string_view("012xyzrgb").find(property.name.back()) : std::string::npos;
      if (part != std::string::npos) channels_[i] = static_cast<Channel>(red + part % 3);
      if (channels_[i] == red) is_encoded_ = property.type->white != 1;
    }
    is_grey_ = count(red, red) == 1 && count(green, blue) == 0;
  }

  float at(Channel channel) const { return static_cast<float>(values_[channel]); }

  const Element& element_;
  std::vector<Channel> channels_;
  std::array<double, unknown + 1> values_{};
  bool is_grey_ = false;  // these two only for a selected attribute
  bool is_encoded_ = false;
};

// Returns the number of vertices.
std::uint64_t check_counts(const PlyFile& file) {
  std::uint64_t vertices = 0;
  std::uint64_t faces = 0;
  for (const Element& element : file.elements()) {
    if (element.name == "vertex") vertex_limit.check(vertices = element.count);
    if (element.name == "face" || element.name == "tristrips") triangle_limit.check(faces += element.count);
  }
  if (faces == 0) throw only_points_and_lines();
  return vertices;
}

void normalize_colors(std::vector<Float4>& colors, Warnings& warnings) {
  if (scale_to_unit_range(colors)) {
    warnings.add_correction("PLY colours from 0 to 255 in float properties are scaled");
    const bool alpha_too = std::ranges::any_of(colors, [](const Float4& color) { return color[3] >= 2; });
    for (Float4& color : colors) color[3] /= alpha_too && color != no_color ? 255 : 1;
  }
  // Some programs write an alpha of 0 for every vertex, and others an integer 1 that they mean as opaque.
  if (std::ranges::any_of(colors, [](const Float4& color) { return color[3] > 1.5F / 255; })) return;
  for (Float4& color : colors) {
    if (color != no_color) color[3] = 1;
  }
}

class MeshReader {
 public:
  MeshReader(PlyFile& file, Warnings& warnings, std::optional<std::string_view> attribute = std::nullopt)
      : file_(file), warnings_(warnings), attribute_(attribute) {}

  Model read(const std::filesystem::path& folder, BitmapQueue& bitmaps) {
    const Double3 origin = read_elements();
    normalize_colors(mesh_.vertices.colors, warnings_);
    return {"", assign_textures(std::move(mesh_), face_textures_, file_.textures(), folder, bitmaps, warnings_),
            origin};
  }

  Model read_polygons() {
    Model model{.origin = read_elements()};
    model.parts.push_back(std::move(mesh_));
    return model;
  }

 private:
  // Returns the origin of the positions.
  Double3 read_elements() {
    vertex_count_ = check_counts(file_);
    for (const Element& element : file_.elements()) {
      if (element.name == "edge") warnings_.add_count("points or lines ignored", element.count);
      element.name == "vertex" ? read_vertices(element) : read_faces(element);
    }
    if (mesh_.corners.empty()) throw only_points_and_lines();
    const Double3 origin = choose_local_origin(positions_, mesh_.corners);
    mesh_.vertices.positions = to_local(origin, std::exchange(positions_, {}));
    apply_corner_attributes();
    return origin;
  }

  void read_vertices(const Element& element) {
    Record record(element, warnings_, attribute_);
    Primitive& vertices = mesh_.vertices;
    if (record.count(x, blue) < 2 || !positions_.empty()) {
      throw Error("its vertices are not valid; export it again");
    }
    const bool has_normals = record.count(nx, nz) > 0;
    const bool has_uvs = record.count(u, v) > 0;
    const bool has_colors = record.count(red, blue) > 0;
    for (std::uint64_t item = 0; item < element.count; ++item) {
      record.read(file_, [](const Property&, const std::vector<double>&) {});
      positions_.push_back(record.position());
      if (has_normals) vertices.normals.push_back(record.normal());
      if (has_uvs) vertices.uvs[0].push_back(record.uv());
      if (has_colors) vertices.colors.push_back(record.color());
    }
  }

  // Elements that hold no faces are read past.
  void read_faces(const Element& element) {
    Record record(element, warnings_, attribute_);
    const bool is_face = element.name == "face";
    const bool is_strip = element.name == "tristrips";
    const bool has_uvs = is_face && std::ranges::count(element.properties, "texcoord", &Property::name) > 0;
    const bool has_colors = is_face && record.has_color();
    const bool has_textures = record.count(texture, texture) > 0;
    std::vector<double> corners;
    std::vector<double> uvs;
    for (std::uint64_t item = 0; item < element.count && !element.properties.empty(); ++item) {
      record.read(file_, [&](const Property& property, const std::vector<double>& values) {
        if (property.name.starts_with("vertex_ind")) corners = values;
        if (property.name == "texcoord") uvs = values;
      });
      if (is_strip) add_strips(corners);
      if (!is_face || corners.size() < 3) continue;
      const std::size_t first = mesh_.corners.size();
      add_face(corners);
      if (has_textures) face_textures_.resize(mesh_.face_sizes.size(), record.texture_number());
      if (has_colors) corner_colors_.resize(mesh_.corners.size(), record.color());
      if (!has_uvs) continue;
      corner_uvs_.resize(first, no_uv);
      uvs.resize(2 * corners.size());
      for (std::size_t i = 0; i < uvs.size(); i += 2) {
        corner_uvs_.push_back({static_cast<float>(uvs[i]), 1 - static_cast<float>(uvs[i + 1])});
      }
    }
  }

  // An index of -1 starts a new strip.
  void add_strips(const std::vector<double>& list) {
    std::size_t run = 0;
    for (std::size_t i = 0; i < list.size(); ++i) {
      run = list[i] < 0 ? 0 : run + 1;
      if (run >= 3) add_face(std::array{list[i - 1 - run % 2], list[i - 2 + run % 2], list[i]});
    }
  }

  void add_face(std::span<const double> corners) {
    triangle_limit.check(triangles_ += corners.size() - 2);
    mesh_.face_sizes.push_back(corners.size());
    for (const double corner : corners) {
      const std::uint64_t vertex = to_index(corner);
      if (vertex >= vertex_count_) {
        throw Error(fmt::format("a face uses vertex {} of {}; export the model again", vertex, vertex_count_));
      }
      mesh_.corners.push_back(vertex);
    }
  }

  // The UVs and colours of faces count only if the vertices have none. Each corner then gets a vertex of its own.
  void apply_corner_attributes() {
    Primitive& vertices = mesh_.vertices;
    const bool use_uvs = vertices.uvs[0].empty() && !corner_uvs_.empty();
    const bool use_colors = vertices.colors.empty() && !corner_colors_.empty();
    if (!use_uvs && !use_colors) return;
    select_vertices(vertices, mesh_.corners);
    std::iota(mesh_.corners.begin(), mesh_.corners.end(), 0);
    if (use_uvs) (vertices.uvs[0] = std::move(corner_uvs_)).resize(mesh_.corners.size(), no_uv);
    if (use_colors) (vertices.colors = std::move(corner_colors_)).resize(mesh_.corners.size(), no_color);
  }

  static constexpr Float2 no_uv{0, 1};  // the file's (0, 0)

  PlyFile& file_;
  Warnings& warnings_;
  std::optional<std::string_view> attribute_;
  PolygonMesh mesh_;
  std::vector<Double3> positions_;
  std::vector<double> face_textures_;
  std::vector<Float2> corner_uvs_;
  std::vector<Float4> corner_colors_;
  std::uint64_t vertex_count_ = 0;
  std::uint64_t triangles_ = 0;
};

}  // namespace

Model read_polygons(std::string_view bytes, std::string_view attribute, Warnings& warnings) {
  PlyFile ply(bytes);
  return MeshReader(ply, warnings, attribute).read_polygons();
}

Scene read(const std::filesystem::path& file, LoadContext& context) {
  // The limits are checked before the file is mapped, which may take more address space than there is.
  const std::string start = read_start(file, 1 << 16);
  if (start.find("\nend_header") != std::string::npos) check_counts(PlyFile(start));
  const SharedBytes bytes = map_file(file);
  PlyFile ply(bytes.view);
  BitmapQueue bitmaps(context);
  Model model = MeshReader(ply, context.warnings).read(file.parent_path(), bitmaps);
  return build_scene(std::move(model), bitmaps, context.warnings);
}

}  // namespace warpath::import::ply
