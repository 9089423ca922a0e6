#include "host/compile/shells.h"

#include <numbers>
#include <set>

#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include "bvh/build/triangle_boxes.h"
#include "host/compile/covers.h"
#include "host/compile/instances.h"
#include "host/compile/open_hulls.h"
#include "host/compile/runs.h"
#include "host/compile/wide_triangle.h"

namespace warpath {
namespace {

using Record = MaterialRecord;

// A surface counts as closed if its holes add up to less than this share of its area.
constexpr double max_opening = 0.02;
constexpr double max_open_edges = 0.03;  // of a hull
constexpr double min_body_area = 0.4;    // relative to its hull's
constexpr std::uint64_t max_body_tests = 1U << 24;
constexpr double thickness_steps = 16;  // in a factor of two

// Sums over triangles of one material.
struct Measures {
  std::size_t first = 0, end = 0;
  std::uint32_t primitives = 0;
  Box box;
  Double3 normal_sum{};
  double area = 0;    // twice
  double volume = 0;  // six times, of the cones from the origin

  void add(const Measures& later) {
    if (end == 0) first = later.first;
    end = later.end;
    primitives += later.primitives;
    box.grow(later.box);
    normal_sum = normal_sum + later.normal_sum;
    area += later.area;
    volume += later.volume;
  }
};

// In blocks of a fixed size, so that the sums do not depend on the number of threads.
std::map<std::uint32_t, Measures> measure(const bvh::SourceMesh& mesh, std::span<const TriangleRun> runs,
                                          std::span<const Record> materials) {
  constexpr std::size_t block_size = 4096;
  std::vector<std::pair<std::uint32_t, Measures>> blocks;
  for_each_run(mesh, runs, [&](std::uint32_t material, std::size_t first, std::size_t end) {
    for (std::size_t at = first; at < end && materials[material].is(Record::culled | Record::solid); at += block_size)
      blocks.emplace_back(material, Measures{at, std::min(at + block_size, end), at == first ? 1U : 0U});
  });
  tbb::parallel_for(std::size_t{0}, blocks.size(), [&](std::size_t block) {
    Measures sums = blocks[block].second;
    for (std::size_t i = sums.first; i < sums.end; ++i) {
      const WideTriangle triangle = widen(mesh[i].corners);
      const Double3 normal = triangle.scaled_normal();
      sums.box.grow(bvh::bounds(mesh[i].corners));
      sums.normal_sum = sums.normal_sum + normal;
      sums.area += std::sqrt(dot(normal, normal));
      sums.volume += dot(triangle[0], normal);
    }
    blocks[block].second = sums;
  });
  std::map<std::uint32_t, Measures> totals;
  for (const auto& [material, sums] : blocks) totals[material].add(sums);
  return totals;
}

auto shells_of(const CompiledGeometry& geometry, std::uint32_t mesh) {
  return std::ranges::equal_range(geometry.shells, mesh, {}, &Shell::mesh);
}

template <typename Visit>
void for_each_triangle(const CompiledGeometry& geometry, const Shell& shell, const Visit& visit) {
  for (const auto& triangle : std::span(geometry.meshes[shell.mesh]).subspan(shell.first, shell.end - shell.first)) {
    if (geometry.triangles[triangle.id].material == shell.material) visit(triangle);
  }
}

double area_of(const Triangle& corners) { return length(widen(corners).scaled_normal()) / 2; }

double area_of(const CompiledGeometry& geometry, const Shell& shell) {
  double area = 0;
  for_each_triangle(geometry, shell, [&](const bvh::SourceTriangle& source) { area += area_of(source.corners); });
  return area;
}

struct PlacedSolid {
  std::uint32_t material = 0;
  Box box;  // of all its places
  float size = 0;
  std::map<const Shell*, double> scales;  // the largest at which each shell is placed
};

std::vector<PlacedSolid> place_solids(const CompiledGeometry& geometry, std::span<const Record> materials) {
  std::map<std::uint32_t, PlacedSolid> by_material;
  for (const bvh::SourceInstance& instance : all_instances(geometry)) {
    for (const Shell& shell : shells_of(geometry, instance.mesh)) {
      if (!materials[shell.material].is(Record::solid) || materials[shell.material].is(Record::relative_ior) ||
          shell.volume <= 0 || shell.material >= SolidSet::max_materials)
        continue;
      const Matrix3& matrix = instance.placement.to_world;
      const Vec3 center = instance.placement.point_to_world(shell.box.center());
      const Vec3 half = abs(matrix) * shell.box.extent() * 0.5F;
      const float size = 2 * max_component(half);
      PlacedSolid& solid = by_material[shell.material];
      solid.material = shell.material;
      solid.box.grow(
          widened_by({center - half, center + half}, instance.dynamic ? infinity : coincidence_gap(size, center)));
      solid.size = max(solid.size, size);
      double& scale = solid.scales[&shell];
      scale = std::max(scale, mean_scale(instance.placement));
    }
  }
  std::vector<PlacedSolid> solids;
  solids.reserve(by_material.size());
  for (const auto& [material, solid] : by_material) solids.push_back(solid);
  return solids;
}

// Volume over area, which does not grow with the number of pieces. It is in steps, so that near ties are ties.
double thickness_of(const CompiledGeometry& geometry, const PlacedSolid& solid) {
  double thickness = 0;
  for (const auto& [shell, scale] : solid.scales)
    thickness = std::max(thickness, scale * shell->volume / area_of(geometry, *shell));
  return std::rint(thickness_steps * std::log2(thickness));
}

// Whether other materials within the shell's box have nearly its area, as a body has and a room's contents have not.
// Once the search has used up `tests`, every shell passes.
bool hugs_a_body(const CompiledGeometry& geometry, const Shell& shell, std::span<const bvh::SourceInstance> instances,
                 std::uint64_t& tests) {
  if (tests == 0) return true;
  const auto own = std::ranges::find(instances, shell.mesh, &bvh::SourceInstance::mesh);
  const Box box = widened_by(shell.box, 0.01F * max_component(shell.box.extent()));
  double missing = min_body_area * area_of(geometry, shell);
  for (const bvh::SourceInstance& instance : instances) {
    // A body that moves may be anywhere.
    if (instance.dynamic) return true;
    for (const bvh::SourceTriangle& source : geometry.meshes[instance.mesh]) {
      if (--tests == 0) return true;
      if (geometry.triangles[source.id].material == shell.material) continue;
      const Triangle world = placed(source.corners, instance.placement);
      const Triangle local{own->placement.point_to_object(world.a), own->placement.point_to_object(world.b),
                           own->placement.point_to_object(world.c)};
      const auto holds = [&](Vec3 point) { return intersect(box, {point, point}); };
      if (holds(local.a) && holds(local.b) && holds(local.c)) missing -= area_of(local);
      if (missing <= 0) return true;
    }
  }
  return false;
}

std::optional<Triangle> deformed_corners(const CompiledGeometry& geometry, const bvh::SourceTriangle& triangle) {
  return geometry.deformed_corners ? geometry.deformed_corners(triangle.id) : std::nullopt;
}

bool is_open_absorber(const CompiledGeometry& geometry, std::uint32_t mesh, std::uint32_t material,
                      std::span<const Record> materials) {
  return materials[material].is(Record::absorbs) &&
         !std::ranges::binary_search(shells_of(geometry, mesh), material, {}, &Shell::material);
}

// The absorbing material of the nearest open surface straight above `point`, if `point` is behind it.
std::uint32_t open_absorber_above(const CompiledGeometry& geometry, std::span<const Record> materials, Vec3 point) {
  struct Span {
    std::uint32_t material;
    std::size_t first, end;
  };
  const std::vector<TriangleRun> runs = runs_by_id(geometry);
  std::vector<std::vector<Span>> open(geometry.meshes.size());
  for (std::uint32_t mesh = 0; mesh < open.size(); ++mesh) {
    for_each_run(geometry.meshes[mesh], runs, [&](std::uint32_t material, std::size_t first, std::size_t end) {
      if (is_open_absorber(geometry, mesh, material, materials)) open[mesh].push_back({material, first, end});
    });
  }
  std::uint32_t absorber = no_medium;
  double nearest = infinity;
  for (const bvh::SourceInstance& instance : all_instances(geometry)) {
    for (const Span& span : open[instance.mesh]) {
      for (std::size_t i = span.first; i < span.end; ++i) {
        const bvh::SourceTriangle& source = geometry.meshes[instance.mesh][i];
        const WideTriangle triangle =
            widen(placed_facing(deformed_corners(geometry, source).value_or(source.corners), instance.placement));
        const Double3 normal = triangle.scaled_normal();
        const double height = dot(triangle[0] - widen(point), normal) / normal[1];
        const auto is_within = [&](std::size_t edge) {
          return cross(triangle.edge(edge), widen(point) - triangle[edge])[1] * normal[1] >= 0;
        };
        if (!(height > 0 && height < nearest && is_within(0) && is_within(1) && is_within(2))) continue;
        nearest = height;
        absorber = normal[1] > 0 ? span.material : no_medium;
      }
    }
  }
  return absorber;
}

// Open surfaces that face each other, such as a row of arches, also have normals that add up to nothing.
bool has_few_open_edges(const CompiledGeometry& geometry, const Shell& shell) {
  std::vector<std::pair<Float3, Float3>> edges;
  for_each_triangle(geometry, shell, [&](const bvh::SourceTriangle& source) {
    const WideTriangle triangle = widen(source.corners);
    for (std::size_t i = 0; i < 3; ++i) edges.emplace_back(narrow(triangle[i]), narrow(triangle[(i + 1) % 3]));
  });
  tbb::parallel_sort(edges);
  const auto is_open = [&](const auto& edge) {
    return !std::ranges::binary_search(edges, std::pair(edge.second, edge.first));
  };
  return static_cast<double>(std::ranges::count_if(edges, is_open)) <
         max_open_edges * static_cast<double>(edges.size());
}

// By the winding number, from solid angles (Van Oosterom and Strackee 1983).
bool surrounds(const CompiledGeometry& geometry, const Shell& shell, Vec3 point) {
  const bool keeps_its_box = !deformed_corners(geometry, geometry.meshes[shell.mesh][shell.first]);
  if (keeps_its_box && !intersect(shell.box, {point, point})) return false;
  double half_angle = 0;
  for_each_triangle(geometry, shell, [&](const bvh::SourceTriangle& source) {
    const Triangle corners = deformed_corners(geometry, source).value_or(source.corners);
    const auto toward = [&](Vec3 corner) { return unit(widen(corner) - widen(point)); };
    const Double3 a = toward(corners.a);
    const Double3 b = toward(corners.b);
    const Double3 c = toward(corners.c);
    half_angle += std::atan2(dot(a, cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
  });
  return half_angle > std::numbers::pi;
}

}  // namespace

std::vector<Shell> find_shells(const CompiledGeometry& geometry, std::span<const Record> materials) {
  const std::vector<TriangleRun> runs = runs_by_id(geometry);
  std::vector<Shell> shells;
  for (std::uint32_t mesh = 0; mesh < geometry.meshes.size(); ++mesh) {
    for (const auto& [material, sums] : measure(geometry.meshes[mesh], runs, materials)) {
      const double volume = (sums.volume - dot(widen(sums.box.center()), sums.normal_sum)) / 6;
      // Faces that lie back to back enclose nothing.
      const bool encloses = std::abs(volume) > 1e-5 * sums.area * max_component(sums.box.extent()) / sums.primitives;
      if (encloses && length(sums.normal_sum) < max_opening * sums.area)
        shells.push_back({mesh, material, sums.first, sums.end, sums.box, volume});
    }
  }
  return shells;
}

float assign_shell_roles(const CompiledGeometry& geometry, std::span<Record> materials,
                         std::span<const Double3> points) {
  const std::vector<bvh::SourceInstance> instances = all_instances(geometry);
  std::uint64_t tests = max_body_tests;
  std::uint32_t hulls = 0;
  const auto make_hull = [&](std::uint32_t material) {
    if (materials[material].hull_bit == 0) materials[material].hull_bit = 1U << hulls++ % 32;
  };
  for (const Shell& shell : geometry.shells) {
    const Record& material = materials[shell.material];
    const bool is_hull = shell.volume < 0 && material.is(Record::culled) && !material.is(Record::emits);
    if (is_hull && material.hull_bit == 0 && has_few_open_edges(geometry, shell) &&
        hugs_a_body(geometry, shell, instances, tests))
      make_hull(shell.material);
  }
  std::ranges::for_each(find_covers(geometry, materials, points), make_hull);
  std::ranges::for_each(find_open_hulls(geometry, materials), make_hull);

  std::vector<PlacedSolid> solids = place_solids(geometry, materials);
  std::ranges::sort(solids, {}, [](const PlacedSolid& solid) { return solid.box.lower.x; });
  for (auto first = solids.begin(); first != solids.end(); ++first) {
    for (auto second = first + 1; second != solids.end() && second->box.lower.x <= first->box.upper.x; ++second) {
      if (!intersect(first->box, second->box)) continue;
      materials[first->material].flags |= Record::nests;
      materials[second->material].flags |= Record::nests;
    }
  }
  std::erase_if(solids, [&](const PlacedSolid& solid) { return !materials[solid.material].is(Record::nests); });
  std::vector<std::tuple<double, float, std::uint32_t>> order;
  order.reserve(solids.size());
  float size = 0;
  for (const PlacedSolid& solid : solids) {
    order.emplace_back(-thickness_of(geometry, solid), materials[solid.material].ior, solid.material);
    size = max(size, solid.size);
  }
  std::ranges::sort(order);
  for (std::uint32_t rank = 0; rank < order.size(); ++rank) materials[std::get<2>(order[rank])].priority = rank;
  return size;
}

std::optional<std::string> split_solid_warning(const CompiledGeometry& geometry, std::span<const Record> materials) {
  std::vector<bool> is_closed(materials.size());
  for (const Shell& shell : geometry.shells) is_closed[shell.material] = materials[shell.material].is(Record::solid);
  if (std::ranges::none_of(is_closed, std::identity())) return {};
  std::set<std::array<float, 4>> open;
  for (std::size_t i = 0; i < materials.size(); ++i) {
    const Record& material = materials[i];
    if (is_closed[i] || !material.is(Record::absorbs)) continue;
    if (!open.insert({material.ior, material.absorption.x, material.absorption.y, material.absorption.z}).second) {
      return "two materials have the same tinted volume and neither is closed, so it loses its tint where it touches "
             "another solid; give its whole surface one material";
    }
  }
  return {};
}

Media media_at(const CompiledScene& scene, Vec3 point) {
  Media media;
  if ((scene.features & (feature::absorption | feature::nested_solids)) == 0) return media;
  const std::vector<Record>& materials = scene.materials.records;
  for (const bvh::SourceInstance& instance : all_instances(scene.geometry)) {
    for (const Shell& shell : shells_of(scene.geometry, instance.mesh)) {
      const Record& material = materials[shell.material];
      if (!material.is(Record::absorbs | Record::nests)) continue;
      if (!surrounds(scene.geometry, shell, instance.placement.point_to_object(point))) continue;
      if (material.is(Record::nests)) {
        media.set_inside(materials.data(), shell.material, true);
      } else {
        media.absorber = shell.material;
      }
    }
  }
  if (media.is_default()) media.absorber = open_absorber_above(scene.geometry, materials, point);
  return media;
}

}  // namespace warpath
