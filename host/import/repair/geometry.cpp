// Repairs of triangles, their vertices, and the instances that place them.
#include <atomic>

#include <tbb/parallel_for_each.h>

#include "host/import/blocks.h"
#include "host/import/limits.h"
#include "host/import/repair/repair.h"
#include "host/import/repair/zero_area.h"
#include "host/import/vertices.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

struct Faults {
  std::atomic<std::uint64_t> out_of_bounds, zero_area, normals, uvs, colors;
};

// False for NaN too.
template <std::size_t Size>
bool is_in_bounds(const std::array<float, Size>& point) {
  return std::ranges::all_of(point, [](float x) { return std::abs(x) <= max_coordinate; });
}

void drop_bad_triangles(Primitive& primitive, Faults& faults) {
  const std::vector<Float3>& at = primitive.positions;
  constexpr std::uint32_t dropped = UINT32_MAX;
  std::atomic<bool> any = false;
  for_each_item(primitive.triangles, [&](Triangle& corners) {
    const auto [a, b, c] = corners;
    const bool in_bounds = is_in_bounds(at[a]) && is_in_bounds(at[b]) && is_in_bounds(at[c]);
    if (in_bounds && !has_zero_area(at[a], at[b], at[c])) return;
    ++(in_bounds ? faults.zero_area : faults.out_of_bounds);
    corners[0] = dropped;
    any = true;
  });
  if (any) std::erase_if(primitive.triangles, [](const Triangle& corners) { return corners[0] == dropped; });
  const std::vector<std::uint32_t> used = renumber_vertices(primitive.triangles);
  if (used.size() < at.size()) select_vertices(primitive, used);
}

void mend_normals(std::vector<Float3>& normals, Faults& faults) {
  std::atomic<std::size_t> missing = 0;
  for_each_item(normals, [&](Float3& normal) {
    if (std::abs(dot(widen(normal), widen(normal)) - 1) < 1e-6) return;
    normal = narrow(unit(widen(normal)));
    if (normal == Float3{}) ++missing;
  });
  faults.normals += missing;
  if (missing == normals.size()) normals.clear();
}

void mend_primitive(Primitive& primitive, Faults& faults) {
  drop_bad_triangles(primitive, faults);
  mend_normals(primitive.normals, faults);
  for (std::vector<Float2>& set : primitive.uvs) {
    for (Float2& uv : set) {
      if (is_in_bounds(uv)) continue;
      uv = {};
      ++faults.uvs;
    }
  }
  for (Float4& color : primitive.colors) {
    if (!is_finite(color)) ++faults.colors;
    for (float& channel : color) channel = std::isnan(channel) ? 1 : std::clamp(channel, 0.0F, 1.0F);
  }
}

// The largest magnitude of a coordinate, for each axis.
Double3 reach_of(const Mesh& mesh) {
  Float3 reach{};
  for (const Primitive& primitive : mesh.primitives) {
    for (const Float3& position : primitive.positions) {
      for (std::size_t axis = 0; axis < 3; ++axis) reach[axis] = std::max(reach[axis], std::abs(position[axis]));
    }
  }
  return widen(reach);
}

double norm(const Transform& map) {
  return length({length(column(map, 0)), length(column(map, 1)), length(column(map, 2))});
}

enum class Remedy { none, bake, drop };

Remedy choose_remedy(const Transform& map, const Double3& reach) {
  if (!std::ranges::all_of(map.rows, is_finite<double, 4>)) return Remedy::drop;
  // Within small factors, these are the largest, middle and least stretch of the map.
  const double most = norm(map);
  const double middle = norm(cofactors(map)) / most;
  if (!(middle > 1e-14 * most)) return Remedy::drop;
  const double least = std::abs(determinant(map)) / (middle * most);
  const bool invertible_in_float = least > 1e-6 * most && least > 1 / max_coordinate && most < max_coordinate;
  const bool in_bounds = std::ranges::all_of(map.rows, [&](const std::array<double, 4>& row) {
    return dot({std::abs(row[0]), std::abs(row[1]), std::abs(row[2])}, reach) + std::abs(row[3]) <= max_coordinate;
  });
  return invertible_in_float && in_bounds ? Remedy::none : Remedy::bake;
}

Mesh bake(Mesh mesh, const Transform& map, Faults& faults) {
  for (Primitive& primitive : mesh.primitives) {
    move_primitive(primitive, map);
    if (determinant(map) == 0) primitive.normals.clear();
    mend_primitive(primitive, faults);
  }
  return mesh;
}

std::uint64_t count_triangles(const Mesh& mesh) {
  std::uint64_t count = 0;
  for (const Primitive& primitive : mesh.primitives) count += primitive.triangles.size();
  return count;
}

void mend_instances(Scene& scene, Faults& faults, Warnings& warnings) {
  std::vector<Double3> reaches(scene.meshes.size());
  std::ranges::transform(scene.meshes, reaches.begin(), reach_of);
  const auto remedy = [&](const Instance& instance) {
    return choose_remedy(instance.to_world, reaches[instance.mesh]);
  };
  warnings.add_count("instances with a singular or non-finite transform dropped",
                     std::erase_if(scene.instances, [&](const Instance& one) { return remedy(one) == Remedy::drop; }));

  std::vector<Instance*> awkward;
  std::uint64_t triangles = 0;
  for (Instance& instance : scene.instances) {
    if (remedy(instance) != Remedy::bake) continue;
    awkward.push_back(&instance);
    triangle_limit.check(triangles += count_triangles(scene.meshes[instance.mesh]));
  }
  for (Instance* instance : awkward) {
    scene.meshes.push_back(bake(scene.meshes[instance->mesh], instance->to_world, faults));
    *instance = {static_cast<std::uint32_t>(scene.meshes.size() - 1)};
  }
}

}  // namespace

void repair_geometry(Scene& scene, Warnings& warnings) {
  Faults faults;
  tbb::parallel_for_each(scene.meshes, [&](Mesh& mesh) {
    tbb::parallel_for_each(mesh.primitives, [&](Primitive& primitive) { mend_primitive(primitive, faults); });
  });
  mend_instances(scene, faults, warnings);
  warnings.add_count("triangles with a vertex that is not finite or lies beyond 1e12 dropped", faults.out_of_bounds);
  warnings.add_count("degenerate (zero-area) triangles dropped", faults.zero_area);
  warnings.add_count("zero or NaN normals replaced by flat shading", faults.normals);
  warnings.add_count("texture coordinates that are not finite set to 0", faults.uvs);
  warnings.add_count("vertex colours that are not finite replaced", faults.colors);
}

}  // namespace warpath::import
