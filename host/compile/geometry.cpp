#include <algorithm>
#include <deque>

#include <fmt/format.h>
#include <tbb/concurrent_vector.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_for_each.h>

#include <warpath/error.h>

#include "bvh/build/large_array.h"
#include "host/compile/flattening.h"
#include "host/compile/for_each_in_blocks.h"
#include "host/compile/huge_triangles.h"
#include "host/compile/instances.h"
#include "host/compile/motion/deformers.h"
#include "host/compile/stages.h"
#include "host/compile/triangle_flags.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

// A primitive, the compiled mesh that it joins, and its places in the compiled arrays.
struct Piece {
  const Primitive* primitive;
  const Transform* to_world;  // null if it stays in its mesh's space
  std::uint32_t mesh;
  std::size_t order;  // in the scene
  bool is_copy;       // an earlier piece has the same primitive
  bool deforms = false;
  std::uint32_t first_vertex = 0;
  std::uint32_t first_id = 0;
  std::uint32_t first_in_mesh = 0;
};

using Ids = tbb::concurrent_vector<std::uint32_t>;

bool has_extras(const Primitive& primitive) { return !primitive.colors.empty() || !primitive.uvs[1].empty(); }

bool has_vertices(const Primitive& primitive) {
  return has_extras(primitive) || !primitive.normals.empty() || !primitive.tangents.empty() ||
         !primitive.uvs[0].empty();
}

// The G-buffer's id of each mesh's first triangle.
std::vector<std::uint32_t> first_triangle_ids(const Scene& scene) {
  std::vector<std::uint32_t> ids;
  std::uint32_t next = 1;
  for (const Mesh& mesh : scene.meshes) {
    ids.push_back(next);
    for (const Primitive& primitive : mesh.primitives) next += primitive.triangles.size();
  }
  return ids;
}

// Also makes the compiled meshes and instances, with no triangles yet.
std::vector<Piece> list_pieces(const Scene& scene, const std::vector<bool>& is_flattened, CompiledGeometry& geometry) {
  const std::vector<std::uint32_t> first_triangles = first_triangle_ids(scene);
  std::vector<bool> is_listed(scene.meshes.size());
  std::vector<Piece> pieces;
  std::vector<std::uint32_t> compiled_mesh(scene.meshes.size());
  geometry.meshes.emplace_back();
  for (std::size_t index = 0; index < scene.instances.size(); ++index) {
    const Instance& instance = scene.instances[index];
    const bool flattened = is_flattened[index];
    const auto instance_id = static_cast<std::uint32_t>(index + 1);
    std::uint32_t& mesh = compiled_mesh[instance.mesh];
    if (flattened || mesh == 0) {
      if (!flattened) {
        mesh = static_cast<std::uint32_t>(geometry.meshes.size());
        geometry.meshes.emplace_back();
      }
      std::uint32_t triangle_id = first_triangles[instance.mesh];
      for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
        geometry.run_sources.push_back({{flattened ? instance_id : 0, triangle_id}});
        triangle_id += primitive.triangles.size();
        pieces.push_back({&primitive, flattened ? &instance.to_world : nullptr, flattened ? 0 : mesh, pieces.size(),
                          is_listed[instance.mesh]});
      }
      is_listed[instance.mesh] = true;
    }
    if (flattened) continue;
    if (geometry.instances.empty()) geometry.instances.push_back({0, placement_of({})});
    if (instance.dynamic) geometry.dynamic_instances[index] = static_cast<std::uint32_t>(geometry.instances.size());
    geometry.instances.push_back({mesh, placement_of(relative_to(scene.origin, instance.to_world)), instance.dynamic});
    geometry.instance_ids.resize(geometry.instances.size());
    geometry.instance_ids.back() = instance_id;
  }
  return pieces;
}

// Gives the pieces their places, in their order, and sizes the arrays.
void lay_out(std::span<Piece> pieces, const DeformedVertices& deformed, CompiledGeometry& geometry) {
  std::size_t vertices = deformed.count;
  std::size_t extras = 0;
  std::size_t triangles = 0;
  std::vector<std::size_t> in_mesh(geometry.meshes.size());
  geometry.runs.resize(pieces.size());
  for (Piece& piece : pieces) {
    const Primitive& primitive = *piece.primitive;
    piece.deforms = deformed.firsts.contains(&primitive);
    piece.first_vertex = piece.deforms ? deformed.firsts.at(&primitive) : static_cast<std::uint32_t>(vertices);
    piece.first_id = static_cast<std::uint32_t>(triangles);
    piece.first_in_mesh = static_cast<std::uint32_t>(in_mesh[piece.mesh]);
    triangles += primitive.triangles.size();
    in_mesh[piece.mesh] += primitive.triangles.size();
    if (vertices + primitive.positions.size() > 0xFFFFFFFFU || triangles > bvh::max_triangles) {
      throw Error(
          fmt::format("the scene has more than {} triangles; instance the meshes that repeat", bvh::max_triangles));
    }
    geometry.runs[piece.order] = {piece.first_id, static_cast<std::uint32_t>(triangles), primitive.material};
    if (has_vertices(primitive) && !piece.deforms) vertices += primitive.positions.size();
    if (has_extras(primitive)) extras = std::max(extras, piece.first_vertex + primitive.positions.size());
    geometry.has_normals = geometry.has_normals || !primitive.normals.empty();
  }
  bvh::resize_large(geometry.vertices, vertices);
  bvh::resize_large(geometry.extras, extras);
  bvh::resize_large(geometry.triangles, triangles);
  tbb::parallel_for(std::size_t{0}, in_mesh.size(),
                    [&](std::size_t mesh) { bvh::resize_large(geometry.meshes[mesh], in_mesh[mesh]); });
}

// Takes these triangles out, and closes the gaps in the ids.
void drop(std::vector<std::uint32_t> ids, CompiledGeometry& geometry) {
  if (ids.empty()) return;
  std::ranges::sort(ids);
  const auto renumber = [&](std::uint32_t id) {
    return id - static_cast<std::uint32_t>(std::ranges::lower_bound(ids, id) - ids.begin());
  };
  const auto is_dropped = [&](std::uint32_t id) { return std::ranges::binary_search(ids, id); };
  tbb::parallel_for_each(geometry.meshes, [&](bvh::SourceMesh& mesh) {
    std::erase_if(mesh, [&](const bvh::SourceTriangle& triangle) { return is_dropped(triangle.id); });
    for_each_in_blocks(mesh.size(), [&](std::size_t i) { mesh[i].id = renumber(mesh[i].id); });
  });
  std::size_t kept = ids.front();
  for (std::uint32_t id = ids.front(); id < geometry.triangles.size(); ++id) {
    if (!is_dropped(id)) geometry.triangles[kept++] = geometry.triangles[id];
  }
  geometry.triangles.resize(kept);
  geometry.emitter_count = renumber(geometry.emitter_count);
  for (std::size_t at = 0; at < geometry.runs.size(); ++at) {
    const TriangleRun old = geometry.runs[at];
    const TriangleRun& run = geometry.runs[at] = {renumber(old.first_id), renumber(old.end_id), old.material};
    if (run.end_id - run.first_id == old.end_id - old.first_id) continue;
    std::vector<std::uint32_t>& indices = geometry.run_sources[at].indices;
    std::vector<std::uint32_t> left;
    for (std::uint32_t place = 0; place < old.end_id - old.first_id; ++place) {
      if (!is_dropped(old.first_id + place)) left.push_back(indices.empty() ? place : indices[place]);
    }
    indices = std::move(left);
  }
}

class PieceCompiler {
 public:
  PieceCompiler(const Piece& piece, const MaterialRecord& material, CompiledGeometry& geometry)
      : piece_(piece),
        primitive_(*piece.primitive),
        geometry_(geometry),
        to_world_(piece.to_world != nullptr ? relative_to(geometry.origin, *piece.to_world) : Transform{}),
        mirrored_(determinant(to_world_) < 0),
        flags_(TriangleFlags::of(material)),
        has_extras_(has_extras(primitive_)) {}

  // Rounding to world space can flatten a triangle, which then has no normal. Its id is added to `flat`.
  void fill(Ids& flat) const {
    for_each_in_blocks(has_vertices(primitive_) ? primitive_.positions.size() : 0, [&](std::size_t i) {
      geometry_.vertices[piece_.first_vertex + i] = vertex(i);
      if (has_extras_) geometry_.extras[piece_.first_vertex + i] = extra(i);
    });
    for_each_in_blocks(primitive_.triangles.size(), [&](std::size_t i) { fill_triangle(i, flat); });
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

  Vec3 position(std::uint32_t i) const {
    const Vec3 point = to_vec3(map_point(to_world_, widen(primitive_.positions[i])));
    require_in_range(point);
    return point;
  }

  void fill_triangle(std::size_t i, Ids& flat) const {
    auto corners = primitive_.triangles[i];
    if (mirrored_) std::swap(corners[1], corners[2]);
    const Triangle triangle{position(corners[0]), position(corners[1]), position(corners[2])};
    const auto id = static_cast<std::uint32_t>(piece_.first_id + i);
    if (!piece_.deforms &&
        max_component(abs(accurate_cross(triangle.b - triangle.a, triangle.c - triangle.a))) < 1e-36F) {
      flat.push_back(id);
    }
    const auto has_normal = [&](std::uint32_t corner) { return primitive_.normals[corner] != Float3{}; };
    const std::uint32_t first = piece_.first_vertex;
    geometry_.meshes[piece_.mesh][piece_.first_in_mesh + i] = flags_.source_triangle(triangle, id);
    geometry_.triangles[id] = {.a = first + corners[0],
                               .b = first + corners[1],
                               .c = first + corners[2],
                               .material = primitive_.material,
                               .has_normals = !primitive_.normals.empty() && std::ranges::all_of(corners, has_normal),
                               .has_uvs = !primitive_.uvs[0].empty(),
                               .has_tangents = !primitive_.tangents.empty(),
                               .has_extras = has_extras_};
  }

  const Piece& piece_;
  const Primitive& primitive_;
  CompiledGeometry& geometry_;
  Transform to_world_;
  bool mirrored_;
  TriangleFlags flags_;
  bool has_extras_;
};

CompiledGeometry compile_pieces(const Scene& scene, std::span<const MaterialRecord> materials,
                                const std::optional<Refinement>& refinement) {
  CompiledGeometry geometry{.origin = scene.origin};
  std::vector<bool> is_flattened = flattened_instances(scene);
  if (refinement) {
    for (const std::size_t instance : refinement->huge_instances) is_flattened[instance] = true;
  }
  std::vector<Piece> pieces = list_pieces(scene, is_flattened, geometry);
  std::deque<Primitive> refined;
  for (Piece& piece : pieces) {
    if (!refinement || piece.to_world == nullptr) continue;
    std::vector<std::uint32_t>& sources = geometry.run_sources[piece.order].indices;
    if (auto split = refinement->apply(*piece.primitive, relative_to(scene.origin, *piece.to_world), sources))
      piece.primitive = &refined.emplace_back(std::move(*split));
  }
  geometry.is_refined = !refined.empty() || (refinement && !refinement->huge_instances.empty());
  const auto material_of = [&](const Piece& piece) -> auto& { return materials[piece.primitive->material]; };
  const auto emits = [&](const Piece& piece) { return TriangleFlags::of(material_of(piece)).emits; };
  const auto dark = std::stable_partition(pieces.begin(), pieces.end(), emits);
  lay_out(pieces, DeformedVertices(scene), geometry);
  geometry.emitter_count =
      dark == pieces.end() ? static_cast<std::uint32_t>(geometry.triangles.size()) : dark->first_id;

  Ids flat;
  tbb::parallel_for_each(pieces,
                         [&](const Piece& piece) { PieceCompiler(piece, material_of(piece), geometry).fill(flat); });
  geometry.collapsed_triangles = flat.size();
  drop({flat.begin(), flat.end()}, geometry);
  for (const Piece& piece : pieces) {
    const TriangleRun& run = geometry.runs[piece.order];
    if (!piece.is_copy) geometry.distinct_triangles += run.end_id - run.first_id;
  }
  check_instances(geometry);
  return geometry;
}

}  // namespace

CompiledGeometry compile_geometry(const Scene& scene, std::span<const MaterialRecord> materials) {
  CompiledGeometry geometry = compile_pieces(scene, materials, {});
  const std::optional<Refinement> refinement = Refinement::needed_by(geometry);
  if (!refinement) return geometry;
  geometry = {};
  return compile_pieces(scene, materials, refinement);
}

}  // namespace warpath
