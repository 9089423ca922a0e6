// Repairs of triangles, their vertices, and the instances that place them.
#include <atomic>

#include <tbb/parallel_for_each.h>

#include "host/import/common/local_origin.h"
#include "host/import/limits.h"
#include "host/import/parallel.h"
#include "host/import/repair/repair.h"
#include "host/import/repair/zero_area.h"
#include "host/import/vertices.h"
#include "host/scene/animation/pose.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

struct FaultCounts {
  std::atomic<std::uint64_t> out_of_bounds, zero_area, normals, uvs, colors, deformers;
};

// False for NaN too.
template <std::size_t Size>
bool is_in_bounds(const std::array<float, Size>& point) {
  return std::ranges::all_of(point, [](float x) { return std::abs(x) <= max_coordinate; });
}

void drop_bad_triangles(Primitive& primitive, FaultCounts& faults) {
  const std::vector<Float3>& at = primitive.positions;
  constexpr std::uint32_t dropped = UINT32_MAX;
  std::atomic<bool> any = false;
  for_each_item(primitive.triangles, [&](Triangle& corners) {
    const auto [a, b, c] = corners;
    const bool in_bounds = is_in_bounds(at[a]) && is_in_bounds(at[b]) && is_in_bounds(at[c]);
    // A morph target or a joint may open a triangle that is flat here.
    if (in_bounds && (deforms(primitive) || !has_zero_area(at[a], at[b], at[c]))) return;
    ++(in_bounds ? faults.zero_area : faults.out_of_bounds);
    corners[0] = dropped;
    any = true;
  });
  if (any) std::erase_if(primitive.triangles, [](const Triangle& corners) { return corners[0] == dropped; });
  const std::vector<std::uint32_t> used = renumber_vertices(primitive.triangles);
  if (used.size() < at.size()) select_vertices(primitive, used);
}

void repair_normals(std::vector<Float3>& normals, FaultCounts& faults) {
  std::atomic<std::size_t> missing = 0;
  for_each_item(normals, [&](Float3& normal) {
    if (std::abs(dot(widen(normal), widen(normal)) - 1) < 1e-6) return;
    normal = narrow(unit(widen(normal)));
    if (normal == Float3{}) ++missing;
  });
  faults.normals += missing;
  if (missing == normals.size()) normals.clear();
}

void repair_deformers(Primitive& primitive, FaultCounts& faults) {
  for (JointWeight& each : primitive.joint_weights) {
    if (std::isfinite(each.weight)) continue;
    each.weight = 0;
    ++faults.deformers;
  }
  for (MorphTarget& target : primitive.morph_targets) {
    for (std::vector<Float3>* offsets : {&target.positions, &target.normals, &target.tangents}) {
      for (Float3& offset : *offsets) {
        if (is_in_bounds(offset)) continue;
        offset = {};
        ++faults.deformers;
      }
    }
  }
}

void repair_primitive(Primitive& primitive, FaultCounts& faults) {
  drop_bad_triangles(primitive, faults);
  repair_deformers(primitive, faults);
  repair_normals(primitive.normals, faults);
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
Double3 max_abs_position(const Mesh& mesh) {
  Float3 extent{};
  for (const Primitive& primitive : mesh.primitives) {
    for (const Float3& position : primitive.positions) {
      for (std::size_t axis = 0; axis < 3; ++axis) extent[axis] = std::max(extent[axis], std::abs(position[axis]));
    }
  }
  return widen(extent);
}

double norm(const Transform& map) {
  return length({length(column(map, 0)), length(column(map, 1)), length(column(map, 2))});
}

enum class Action { none, bake, drop };

Action choose_action(const Transform& map, const Double3& extent) {
  if (!std::ranges::all_of(map.rows, is_finite<double, 4>)) return Action::drop;
  // These are the three singular values of the matrix, to within small factors.
  const double most = norm(map);
  const double middle = norm(cofactors(map)) / most;
  if (!(middle > 1e-14 * most)) return Action::drop;
  const double least = std::abs(determinant(map)) / (middle * most);
  const bool invertible_in_float = least > 1e-6 * most && least > 1 / max_coordinate && most < max_coordinate;
  const bool in_bounds = std::ranges::all_of(map.rows, [&](const std::array<double, 4>& row) {
    return dot({std::abs(row[0]), std::abs(row[1]), std::abs(row[2])}, extent) + std::abs(row[3]) <= max_coordinate;
  });
  return invertible_in_float && in_bounds ? Action::none : Action::bake;
}

Mesh bake(Mesh mesh, const Transform& map, FaultCounts& faults) {
  for (Primitive& primitive : mesh.primitives) {
    transform_primitive(primitive, map);
    if (determinant(map) == 0) primitive.normals.clear();
    repair_primitive(primitive, faults);
  }
  return mesh;
}

std::uint64_t count_triangles(const Mesh& mesh) {
  std::uint64_t count = 0;
  for (const Primitive& primitive : mesh.primitives) count += primitive.triangles.size();
  return count;
}

void repair_instances(Scene& scene, FaultCounts& faults, Warnings& warnings) {
  std::vector<Double3> extents(scene.meshes.size());
  std::ranges::transform(scene.meshes, extents.begin(), max_abs_position);
  const auto action = [&](const Instance& instance) {
    const Action chosen = choose_action(instance.to_world, extents[instance.mesh]);
    return chosen == Action::bake && deforms(scene.meshes[instance.mesh]) ? Action::drop : chosen;
  };
  warnings.add_count("instances with a singular or non-finite transform dropped",
                     std::erase_if(scene.instances, [&](const Instance& one) { return action(one) == Action::drop; }));

  std::vector<Instance*> to_bake;
  std::uint64_t triangles = 0;
  for (Instance& instance : scene.instances) {
    if (action(instance) != Action::bake) continue;
    to_bake.push_back(&instance);
    triangle_limit.check(triangles += count_triangles(scene.meshes[instance.mesh]));
  }
  for (Instance* instance : to_bake) {
    const Double3 position = column(instance->to_world, 3);
    const double size = norm(instance->to_world) * length(extents[instance->mesh]);
    const bool is_far = needs_local_origin(position, size) && length(position) < max_coordinate / 2;
    if (is_far) warnings.add_correction(local_origin_correction);
    const Double3 origin = is_far ? position : Double3{};
    scene.meshes.push_back(bake(scene.meshes[instance->mesh], relative_to(origin, instance->to_world), faults));
    *instance = {static_cast<std::uint32_t>(scene.meshes.size() - 1), translation_by(origin), instance->dynamic,
                 instance->node};
  }
}

}  // namespace

void repair_geometry(Scene& scene, Warnings& warnings) {
  FaultCounts faults;
  tbb::parallel_for_each(scene.meshes, [&](Mesh& mesh) {
    tbb::parallel_for_each(mesh.primitives, [&](Primitive& primitive) { repair_primitive(primitive, faults); });
  });
  repair_instances(scene, faults, warnings);
  warnings.add_count("triangles with a vertex that is not finite or lies beyond 1e12 dropped", faults.out_of_bounds);
  warnings.add_count("degenerate (zero-area) triangles dropped", faults.zero_area);
  warnings.add_count("zero or NaN normals replaced by flat shading", faults.normals);
  warnings.add_count("texture coordinates that are not finite set to 0", faults.uvs);
  warnings.add_count("vertex colours that are not finite replaced", faults.colors);
  warnings.add_count("joint weights and morph offsets that are not finite set to 0", faults.deformers);
}

}  // namespace warpath::import
