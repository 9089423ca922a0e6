#include <algorithm>
#include <functional>

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <warpath/error.h>

#include "host/compile/stages.h"
#include "host/import/affine.h"

namespace warpath {
namespace {

using namespace import;

// A primitive, and the compiled mesh that it joins.
struct Piece {
  const Primitive* primitive;
  const Transform* to_world;  // null if it stays in its mesh's space
  std::uint32_t mesh;
};

Placement placement_of(const Transform& map) {
  const Transform inverse = cofactors(map);  // transposed
  const double scale = 1 / determinant(map);
  const auto row = [&](std::size_t i) { return to_vec3(Double3{map.rows[i][0], map.rows[i][1], map.rows[i][2]}); };
  return {
      {to_vec3(column(inverse, 0) * scale), to_vec3(column(inverse, 1) * scale), to_vec3(column(inverse, 2) * scale)},
      to_vec3(column(map, 3)),
      {row(0), row(1), row(2)}};
}

// Also makes the compiled meshes and instances, with no triangles yet.
std::vector<Piece> list_pieces(const Scene& scene, CompiledGeometry& geometry) {
  std::vector<std::uint32_t> uses(scene.meshes.size());
  for (const Instance& instance : scene.instances) ++uses[instance.mesh];

  std::vector<Piece> pieces;
  std::vector<std::uint32_t> compiled_mesh(scene.meshes.size());
  geometry.meshes.emplace_back();
  for (const Instance& instance : scene.instances) {
    const bool flattened = uses[instance.mesh] == 1;
    std::uint32_t& mesh = compiled_mesh[instance.mesh];
    if (mesh == 0) {
      if (!flattened) {
        mesh = static_cast<std::uint32_t>(geometry.meshes.size());
        geometry.meshes.emplace_back();
      }
      for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
        pieces.push_back({&primitive, flattened ? &instance.to_world : nullptr, mesh});
      }
    }
    if (flattened) continue;
    if (geometry.instances.empty()) geometry.instances.push_back({0, placement_of({})});
    geometry.instances.push_back({mesh, placement_of(instance.to_world)});
  }
  return pieces;
}

void require_in_range(Vec3 point) {
  const Vec3 size = abs(point);
  if (size.x <= bvh::max_coordinate && size.y <= bvh::max_coordinate && size.z <= bvh::max_coordinate) return;
  throw Error(fmt::format("a vertex is not finite, or lies beyond {:g}; scale the scene down", bvh::max_coordinate));
}

void check_reach(const CompiledGeometry& geometry) {
  if (geometry.instances.empty()) return;
  std::vector<Vec3> reaches;
  for (const bvh::SourceMesh& mesh : geometry.meshes) {
    Vec3& reach = reaches.emplace_back();
    for (const auto& [corners, id, filtered] : mesh)
      reach = max(max(reach, abs(corners.a)), max(abs(corners.b), abs(corners.c)));
  }
  for (const auto& [mesh, placement] : geometry.instances) {
    require_in_range(abs(placement.to_world) * reaches[mesh] + abs(placement.translation));
  }
}

class PieceCompiler {
 public:
  PieceCompiler(const Piece& piece, const MaterialRecord& material, CompiledGeometry& geometry)
      : piece_(piece),
        primitive_(*piece.primitive),
        geometry_(geometry),
        to_world_(piece.to_world != nullptr ? *piece.to_world : Transform{}),
        mirrored_(determinant(to_world_) < 0),
        filtered_(material.is(MaterialRecord::alpha_mask | MaterialRecord::alpha_blend)),
        has_extras_(!primitive_.colors.empty() || !primitive_.uvs[1].empty()),
        has_vertices_(has_extras_ || !primitive_.normals.empty() || !primitive_.tangents.empty() ||
                      !primitive_.uvs[0].empty()) {}

  void add() {
    const std::size_t count = primitive_.positions.size();
    const std::size_t first = geometry_.vertices.size();
    if (first + count > 0xFFFFFFFFU || geometry_.triangles.size() + primitive_.triangles.size() > bvh::max_triangles) {
      throw Error(
          fmt::format("the scene has more than {} triangles; instance the meshes that repeat", bvh::max_triangles));
    }
    std::vector<Vec3> positions(count);
    if (has_vertices_) geometry_.vertices.resize(first + count);
    if (has_extras_) geometry_.extras.resize(first + count);
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) {
      positions[i] = to_vec3(map_point(to_world_, widen(primitive_.positions[i])));
      if (has_vertices_) geometry_.vertices[first + i] = vertex(i);
      if (has_extras_) geometry_.extras[first + i] = extra(i);
    });
    for (auto corners : primitive_.triangles) {
      if (mirrored_) std::swap(corners[1], corners[2]);
      add_triangle({positions[corners[0]], positions[corners[1]], positions[corners[2]]}, corners,
                   static_cast<std::uint32_t>(first));
    }
  }

 private:
  Vertex vertex(std::size_t i) const {
    Vertex vertex{};
    if (!primitive_.normals.empty()) {
      vertex.normal = pack_direction(to_vec3(map_normal(to_world_, widen(primitive_.normals[i]))));
    }
    if (!primitive_.tangents.empty()) {
      const Float4& tangent = primitive_.tangents[i];
      vertex.tangent = (pack_direction(to_vec3(unit(map_vector(to_world_, widen(tangent))))) & ~1U) |
                       ((tangent[3] < 0) != mirrored_ ? 1 : 0);
    }
    if (!primitive_.uvs[0].empty()) vertex.uv = {primitive_.uvs[0][i][0], primitive_.uvs[0][i][1]};
    return vertex;
  }

  VertexExtra extra(std::size_t i) const {
    const Float2 uv = primitive_.uvs[1].empty() ? Float2{} : primitive_.uvs[1][i];
    const Float4 color = primitive_.colors.empty() ? Float4{1, 1, 1, 1} : primitive_.colors[i];
    const auto word = [](float value) { return static_cast<std::uint16_t>(rintf(saturate(value) * 65535)); };
    return {{uv[0], uv[1]}, word(color[0]), word(color[1]), word(color[2]), word(color[3])};
  }

  void add_triangle(const Triangle& triangle, const std::array<std::uint32_t, 3>& corners, std::uint32_t first) {
    for (const Vec3 corner : {triangle.a, triangle.b, triangle.c}) require_in_range(corner);
    // Rounding to world space can flatten a triangle, which then has no normal.
    if (max_component(abs(accurate_cross(triangle.b - triangle.a, triangle.c - triangle.a))) < 1e-36F) return;

    const auto has_normal = [&](std::uint32_t corner) { return primitive_.normals[corner] != Float3{}; };
    const auto id = static_cast<std::uint32_t>(geometry_.triangles.size());
    geometry_.meshes[piece_.mesh].push_back({triangle, id, filtered_});
    geometry_.triangles.push_back({first + corners[0], first + corners[1], first + corners[2], primitive_.material,
                                   !primitive_.normals.empty() && std::ranges::all_of(corners, has_normal),
                                   !primitive_.uvs[0].empty(), !primitive_.tangents.empty(), has_extras_});
  }

  const Piece& piece_;
  const Primitive& primitive_;
  CompiledGeometry& geometry_;
  Transform to_world_;
  bool mirrored_;
  bool filtered_;
  bool has_extras_;
  bool has_vertices_;
};

}  // namespace

CompiledGeometry compile_geometry(const Scene& scene, std::span<const MaterialRecord> materials) {
  CompiledGeometry geometry;
  const std::vector<Piece> pieces = list_pieces(scene, geometry);
  for (const bool emitters : {true, false}) {
    for (const Piece& piece : pieces) {
      const MaterialRecord& material = materials[piece.primitive->material];
      if (material.is(MaterialRecord::emits) == emitters) PieceCompiler(piece, material, geometry).add();
    }
    if (emitters) geometry.emitter_count = static_cast<std::uint32_t>(geometry.triangles.size());
  }
  check_reach(geometry);
  return geometry;
}

}  // namespace warpath
