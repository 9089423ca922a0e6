#include "host/import/gltf/primitive.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "host/import/gltf/accessor.h"
#include "host/import/gltf/draco.h"
#include "host/import/limits.h"
#include "host/import/vertices.h"

namespace warpath::import::gltf {
namespace {

constexpr std::uint64_t triangle_list = 4;
constexpr std::uint64_t triangle_strip = 5;
constexpr std::uint64_t triangle_fan = 6;

std::uint64_t mode_of(const Value& primitive) {
  const std::uint64_t mode = primitive["mode"].whole(triangle_list);
  if (mode > triangle_fan) primitive["mode"].fail("is not a known mode");
  return mode;
}

std::uint64_t triangles_in(std::uint64_t corners, std::uint64_t mode) {
  return mode == triangle_list ? corners / 3 : std::max<std::uint64_t>(corners, 2) - 2;
}

std::vector<Triangle> assemble(const std::vector<std::uint32_t>& corners, std::uint64_t mode) {
  auto triangles = make_array<Triangle>(triangles_in(corners.size(), mode));
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    if (mode == triangle_list) triangles[i] = {corners[3 * i], corners[3 * i + 1], corners[3 * i + 2]};
    if (mode == triangle_strip) triangles[i] = {corners[i], corners[i + 1 + i % 2], corners[i + 2 - i % 2]};
    if (mode == triangle_fan) triangles[i] = {corners[i + 1], corners[i + 2], corners[0]};
  }
  // Strips are joined by degenerate triangles, which deserve no warning.
  if (mode == triangle_strip) {
    std::erase_if(triangles, [](const Triangle& t) { return t[0] == t[1] || t[1] == t[2] || t[0] == t[2]; });
  }
  return triangles;
}

std::size_t count_joint_sets(const Value& primitive) {
  std::size_t sets = 0;
  while (primitive["attributes"][fmt::format("JOINTS_{}", sets)]) ++sets;
  return sets;
}

class PrimitiveReader {
 public:
  PrimitiveReader(const Document& document, const Value& source, Warnings& warnings)
      : document_(document), source_(source), warnings_(warnings) {
    if (const Value compression = source.extension("KHR_draco_mesh_compression")) draco_.emplace(document, compression);
  }

  Primitive read(const Pose& pose, const UvSources& uv_sources) {
    Primitive primitive;
    primitive.triangles = read_triangles();
    vertices_ = renumber_vertices(primitive.triangles);
    primitive.positions = morphed<3>("POSITION", pose);
    primitive.normals = morphed<3>("NORMAL", pose);
    // glTF asks that tangents without normals be ignored.
    if (!primitive.normals.empty()) primitive.tangents = morphed<4>("TANGENT", pose);
    primitive.colors = morphed<4>("COLOR_0", pose, 3);
    for (std::size_t set = 0; set < 2; ++set) {
      primitive.uvs[set] = morphed<2>(fmt::format("TEXCOORD_{}", uv_sources[set]), pose);
    }
    if (pose.keeps_morphs) primitive.morph_targets = read_targets(primitive);
    if (pose.joints.empty() || !has("JOINTS_0")) return primitive;
    primitive.joint_weights = read_joint_weights(pose.joints.size());
    if (pose.keeps_skin) {
      if (is_mirrored(blend_joints(primitive, pose.joints))) flip_winding(primitive);
    } else {
      apply_skin(primitive, blend_joints(primitive, pose.joints));
      primitive.joint_weights = std::vector<JointWeight>();
    }
    return primitive;
  }

 private:
  bool has(const std::string& name) const { return static_cast<bool>(source_["attributes"][name]); }

  Accessor attribute(const std::string& name) const {
    const Value index = source_["attributes"][name];
    if (!draco_ || !draco_->has(name)) return {document_, index};
    return {document_, index, draco_->bytes(name, Accessor::Layout(index.item_of(document_["accessors"])))};
  }

  std::vector<Triangle> read_corners(std::size_t vertex_count) const {
    if (draco_) return draco_->triangles();
    const std::uint64_t mode = mode_of(source_);
    if (!source_["indices"]) return assemble(all_indices(vertex_count), mode);
    const Accessor indices(document_, source_["indices"]);
    if (mode != triangle_list) return assemble(indices.indices(), mode);
    // The usual case, and that of the largest models, needs no second copy.
    auto triangles = make_array<Triangle>(indices.count() / 3);
    indices.copy_indices({reinterpret_cast<std::uint32_t*>(triangles.data()), 3 * triangles.size()});
    return triangles;
  }

  std::vector<Triangle> read_triangles() const {
    const std::size_t vertex_count = attribute("POSITION").count();
    std::vector<Triangle> triangles = read_corners(vertex_count);
    if (const std::uint32_t last = span_of(triangles).last; !triangles.empty() && last >= vertex_count) {
      source_.fail(fmt::format("uses vertex {} but has only {}", last, vertex_count));
    }
    return triangles;
  }

  // Empty if the primitive lacks the attribute.
  template <std::size_t Size>
  std::vector<std::array<float, Size>> morphed(const std::string& name, const Pose& pose,
                                               std::size_t least = Size) const {
    if (!has(name)) return {};
    auto values = attribute(name).gather<Size>(vertices_, least);
    if (pose.keeps_morphs && (name == "POSITION" || name == "NORMAL" || name == "TANGENT")) return values;
    for (std::size_t target = 0; target < pose.morph_weights.size(); ++target) {
      const Value index = source_["targets"].at(target)[name];
      if (pose.morph_weights[target] == 0 || !index) continue;
      const Accessor accessor(document_, index);
      const auto offsets = accessor.gather<Size>(vertices_, std::min<std::size_t>(Size, 3));
      const std::size_t moved = name == "TANGENT" ? 3 : accessor.components();  // a tangent's handedness stays
      if (moved == 4) warnings_.add_correction("morph targets change the alpha of vertex colours");
      for (std::size_t vertex = 0; vertex < values.size(); ++vertex) {
        for (std::size_t i = 0; i < std::min(moved, Size); ++i)
          values[vertex][i] += pose.morph_weights[target] * offsets[vertex][i];
      }
    }
    return values;
  }

  std::vector<MorphTarget> read_targets(const Primitive& primitive) const {
    std::vector<MorphTarget> targets;
    for (const Value& target : source_["targets"].items()) {
      const auto offsets = [&](const char* name, bool is_used) {
        return is_used && target[name] ? Accessor(document_, target[name]).gather<3>(vertices_) : std::vector<Float3>();
      };
      targets.push_back({offsets("POSITION", true), offsets("NORMAL", !primitive.normals.empty()),
                         offsets("TANGENT", !primitive.tangents.empty())});
      if (target["COLOR_0"] || target["TEXCOORD_0"] || target["TEXCOORD_1"])
        warnings_.add("morph targets do not animate colours or texture coordinates");
    }
    return targets;
  }

  std::vector<JointWeight> read_joint_weights(std::size_t joints) const {
    const std::size_t sets = count_joint_sets(source_);
    std::vector<JointWeight> all(4 * sets * vertices_.size());
    for (std::size_t set = 0; set < sets; ++set) {
      const auto chosen = attribute(fmt::format("JOINTS_{}", set)).gather<4>(vertices_);
      const auto weights = attribute(fmt::format("WEIGHTS_{}", set)).gather<4>(vertices_);
      for (std::size_t vertex = 0; vertex < vertices_.size(); ++vertex) {
        for (std::size_t i = 0; i < 4; ++i) {
          if (weights[vertex][i] == 0) continue;
          const double joint = chosen[vertex][i];
          if (!(joint >= 0 && joint < static_cast<double>(joints))) source_.fail("uses a joint that its skin lacks");
          all[4 * (vertex * sets + set) + i] = {static_cast<std::uint32_t>(joint), weights[vertex][i]};
        }
      }
    }
    return all;
  }

  const Document& document_;
  Value source_;
  Warnings& warnings_;
  std::optional<DracoMesh> draco_;
  std::vector<std::uint32_t> vertices_;  // those that the triangles use
};

}  // namespace

bool is_surface(const Value& primitive) {
  return mode_of(primitive) >= triangle_list && primitive["attributes"]["POSITION"];
}

std::uint64_t count_triangles(const Document& document, const Value& primitive) {
  const Value corners = primitive["indices"] ? primitive["indices"] : primitive["attributes"]["POSITION"];
  return triangles_in(corners.item_of(document["accessors"])["count"].whole(), mode_of(primitive));
}

std::uint64_t count_deformers(const Document& document, const Value& primitive, const Pose& pose) {
  const std::uint64_t each = (pose.keeps_morphs ? primitive["targets"].size() : 0) +
                             (pose.keeps_skin && !pose.joints.empty() ? 4 * count_joint_sets(primitive) : 0);
  if (each == 0) return 0;
  const std::uint64_t vertices = primitive["attributes"]["POSITION"].item_of(document["accessors"])["count"].whole();
  return each * std::min({vertices, 3 * count_triangles(document, primitive), vertex_limit.maximum});
}

Primitive read_primitive(const Document& document, const Value& primitive, const Pose& pose,
                         const UvSources& uv_sources, Warnings& warnings) {
  return PrimitiveReader(document, primitive, warnings).read(pose, uv_sources);
}

}  // namespace warpath::import::gltf
