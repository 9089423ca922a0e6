#include "host/scene/lights.h"

#include <bit>
#include <numbers>

#include <tbb/parallel_for.h>

#include "bvh/build/triangle_boxes.h"
#include "host/compile/light_tree.h"
#include "host/compile/motion/emitter_motion.h"
#include "host/compile/stages.h"
#include "host/scene/transform.h"
#include "megakernel/shade/frame.h"
#include "megakernel/shade/surface.h"

namespace warpath {
namespace {

using Host = KernelTraits<feature::general, ExactMath, void>;

// An estimate for sampling only. Its lower bound keeps a bright texel reachable if every probe misses it.
float mean_emission(const SceneView& scene, const TriangleAttributes& triangle) {
  const MaterialRecord& material = scene.materials[triangle.material];
  if (material.emission_texture == no_texture) return mean(material.emission);
  const TextureRecord& texture = scene.textures.records[material.emission_texture];
  const auto texel_at = [&](Vec2 at) {
    const TextureCoordinates both = attributes_at<Host>(scene, triangle, at).uv;
    const Vec2 uv = texture.uv_set == 0 ? both.first : both.second;
    return Vec3{dot(texture.to_u, {uv.x, uv.y, 1}) * static_cast<float>(texture.width),
                dot(texture.to_v, {uv.x, uv.y, 1}) * static_cast<float>(texture.height), 0};
  };
  const Vec3 corner = texel_at({0, 0});
  const float texels = fabsf(cross(texel_at({1, 0}) - corner, texel_at({0, 1}) - corner).z);
  const auto probes = static_cast<std::uint32_t>(clamp(texels / 4, 4.0F, 1024.0F));
  float sum = 0;
  for (std::uint32_t i = 0; i < probes; ++i) {
    const float root = sqrtf((static_cast<float>(i) + 0.5F) / static_cast<float>(probes));
    const float along = unit_float(reverse_bits(i + 1));
    sum +=
        mean(emission<Host>(scene, material, attributes_at<Host>(scene, triangle, {root * (1 - along), root * along})));
  }
  return max(sum / static_cast<float>(probes), 1e-3F * mean(material.emission));
}

// One light that is at each of these places for an equal time.
LightCluster over_time(std::span<const LightCluster> keys, std::size_t all_keys) {
  LightCluster all;
  for (const LightCluster& key : keys) all.merge(key);
  all.intensity /= static_cast<float>(all_keys);
  return all;
}

std::vector<LightCluster> list_emitters(const SceneView& scene, const bvh::SourceMesh& mesh,
                                        const EmitterMotion& motion, CompiledLights& lights) {
  std::size_t count = 0;
  while (count < mesh.size() && mesh[count].id < lights.emitters.size()) ++count;
  std::vector<LightCluster> clusters(count);
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) {
    const TriangleAttributes& triangle = scene.triangles[mesh[i].id];
    const float radiance = mean_emission(scene, triangle);
    const auto cluster_of = [&](const Triangle& corners) {
      const SurfacePoint point =
          point_on<ExactMath>(corners, accurate_cross(corners.b - corners.a, corners.c - corners.a), {});
      const bool has_area = point.area > 0;  // a triangle that deforms may have none
      return LightCluster{.box = bvh::bounds(corners),
                          .axis = has_area ? point.normal : LightCluster{}.axis,
                          .intensity = has_area ? point.area * radiance : 0,
                          .two_sided = scene.materials[triangle.material].is(MaterialRecord::double_sided),
                          .content = {mesh[i].id, LightReference::emitter}};
    };
    const std::vector<Triangle> keys = motion.corners ? motion.corners(mesh[i].id) : std::vector<Triangle>();
    std::vector<LightCluster> moving(keys.size());
    std::ranges::transform(keys, moving.begin(), cluster_of);
    lights.emitters[mesh[i].id] = {keys.empty() ? mesh[i].corners : keys.front()};
    clusters[i] = keys.empty() ? cluster_of(mesh[i].corners) : over_time(moving, keys.size());
  });
  return clusters;
}

LightCluster place_cluster(const LightCluster& local, const Placement& placement, std::uint32_t instance) {
  const Matrix3& matrix = placement.to_world;
  const Vec3 center = placement.point_to_world(local.box.center());
  const Vec3 half_extent = abs(matrix) * local.box.extent() * 0.5F;
  const Vec3 normal = placement.normal_to_world(local.axis);
  const float volume = fabsf(dot(matrix.x, cross(matrix.y, matrix.z)));

  // The squares of the three stretches, by their arithmetic and geometric means. Unequal stretches bend a cone.
  const float arithmetic = (dot(matrix.x, matrix.x) + dot(matrix.y, matrix.y) + dot(matrix.z, matrix.z)) / 3;
  const float geometric = ExactMath::exp2(ExactMath::log2(max(volume, 1e-36F)) * (2.0F / 3));
  const bool flat = local.spread < 1e-3F;
  return {.box = {center - half_extent, center + half_extent},
          .axis = normalize<ExactMath>(normal),
          .spread = flat || arithmetic < 1.001F * geometric ? local.spread : pi,
          .intensity = local.intensity * (flat ? volume * sqrtf(dot(normal, normal)) : arithmetic),
          .two_sided = local.two_sided,
          .content = {instance, LightReference::instance}};
}

void mark_trails(CompiledLights& lights, LightReference light, LightTrail trail = 0, int depth = 0) {
  if (light.kind == LightReference::emitter) lights.emitters[light.index].trail = trail;
  if (light.kind == LightReference::instance) lights.instances[light.index].trail = trail;
  if (light.kind != LightReference::pair) return;
  mark_trails(lights, lights.nodes[light.index].content, trail, depth + 1);
  mark_trails(lights, lights.nodes[light.index + 1].content, trail | LightTrail{1} << depth, depth + 1);
}

void add_instances(const CompiledScene& compiled, const EmitterMotion& motion, CompiledLights& lights,
                   std::vector<LightCluster>& top) {
  const CompiledGeometry& geometry = compiled.geometry;
  if (geometry.emitter_count == 0) return;
  std::vector<LightCluster> mesh_roots(geometry.meshes.size());
  for (std::size_t mesh = 1; mesh < mesh_roots.size(); ++mesh) {
    std::vector<LightCluster> clusters = list_emitters(compiled.host_view(), geometry.meshes[mesh], motion, lights);
    if (clusters.empty()) continue;
    mesh_roots[mesh] = build_light_tree(clusters, lights.nodes);
    mark_trails(lights, mesh_roots[mesh].content);
  }
  for (const bvh::SourceInstance& instance : geometry.instances) {
    const LightCluster& root = mesh_roots[instance.mesh];
    const auto index = static_cast<std::uint32_t>(lights.instances.size());
    lights.instances.push_back({.root = root.content});
    if (root.box.empty()) continue;
    const std::vector<Placement> keys = motion.placements ? motion.placements(index) : std::vector{instance.placement};
    std::vector<LightCluster> shown;
    for (const Placement& key : keys) {
      if (!is_hidden(key)) shown.push_back(place_cluster(root, key, index));
    }
    if (!shown.empty()) top.push_back(over_time(shown, keys.size()));
  }
}

void add_punctual(const Light& light, Vec3 position, Vec3 intensity, CompiledLights& lights,
                  std::vector<LightCluster>& top) {
  PunctualLight record{position, 1 / square(light.range), intensity, 1, to_vec3(light.direction), 0};
  const bool spot = light.kind == Light::Kind::spot;
  if (spot) {
    const double outer = std::cos(double{light.outer_cone});
    const double scale = 1 / std::max(std::cos(double{light.inner_cone}) - outer, 1e-3);
    record.cone_scale = static_cast<float>(scale);
    record.cone_offset = static_cast<float>(-outer * scale);
  }
  top.push_back({.box = {record.position, record.position},
                 .axis = spot ? record.axis : Vec3{0, 0, 1},
                 .spread = spot ? light.outer_cone : pi,
                 .intensity = mean(intensity),
                 .content = {static_cast<std::uint32_t>(lights.punctual.size()), LightReference::punctual}});
  lights.punctual.push_back(record);
}

void build_distribution(std::vector<DirectionalLight>& lights) {
  float total = 0;
  for (DirectionalLight& light : lights) light.cumulative = total += mean(light.irradiance);
  float before = 0;
  for (DirectionalLight& light : lights) {
    light.cumulative /= total;
    light.probability = light.cumulative - std::exchange(before, light.cumulative);
  }
}

SizedLight sized_light(const Light& light, const Double3& position, Vec3 intensity) {
  if (light.kind == Light::Kind::sphere) {
    return {.center = to_vec3(position),
            .half_width = light.radius,
            .chord_squared = -1,
            .radiance = intensity,
            .strength = mean(intensity)};
  }
  const Double3 axis = unit(widen(light.direction));
  if (light.kind == Light::Kind::directional) {
    const double sine = std::sin(light.angle / 2.0);
    const double chord = 2 * std::sin(light.angle / 4.0);
    return {.width_axis = frame_around<ExactMath>(to_vec3(axis)).x,
            .axis = to_vec3(axis),
            .chord_squared = static_cast<float>(chord * chord),
            .radiance = intensity * static_cast<float>(std::numbers::inv_pi / (sine * sine)),
            .strength = mean(intensity)};
  }
  // Moved forward by more than its rounding, so that a ceiling in its plane does not hide it.
  const double clearance = (length(position) + light.size[0] + light.size[1]) * 0x1p-20;
  return {.center = to_vec3(position + axis * clearance),
          .half_width = light.size[0] / 2,
          .width_axis = to_vec3(cross(height_axis(light), axis)),
          .half_height = light.size[1] / 2,
          .axis = to_vec3(axis),
          .radiance = intensity,
          .strength = mean(intensity)};
}

// Makes the strengths relative, and appends the sized lights to the directional ones.
void list_sized(CompiledLights& lights) {
  float strongest = std::numeric_limits<float>::min();
  for (const SizedLight& light : lights.sized) strongest = max(strongest, light.strength);
  lights.directional_and_sized = lights.directional;
  for (SizedLight& light : lights.sized) {
    light.strength /= strongest;
    for (const DirectionalLight& half : std::bit_cast<std::array<DirectionalLight, 2>>(light))
      lights.directional_and_sized.push_back(half);
  }
}

}  // namespace

CompiledLights compile_lights(std::span<const Light> given, float light_scale, const CompiledScene& compiled) {
  return compile_lights(given, light_scale, compiled, {});
}

CompiledLights compile_lights(std::span<const Light> given, float light_scale, const CompiledScene& compiled,
                              const EmitterMotion& motion) {
  check_lights(given);
  CompiledLights lights;
  lights.emitters.resize(compiled.geometry.emitter_count);
  std::vector<LightCluster> top = list_emitters(compiled.host_view(), compiled.geometry.meshes[0], {}, lights);
  add_instances(compiled, motion, lights, top);
  for (const Light& light : given) {
    const Vec3 intensity = max(to_vec3(light.intensity) * light_scale, splat(0));
    if (max_component(intensity) <= 0) continue;
    if (is_sized(light)) {
      lights.sized.push_back(sized_light(light, position_of(light) - compiled.geometry.origin, intensity));
    } else if (light.kind == Light::Kind::directional) {
      lights.directional.push_back(
          {.to_light = normalize<ExactMath>(-to_vec3(light.direction)), .irradiance = intensity});
    } else {
      add_punctual(light, to_vec3(position_of(light) - compiled.geometry.origin), intensity, lights, top);
    }
  }
  build_distribution(lights.directional);
  list_sized(lights);

  lights.has_tree = !top.empty();
  if (!lights.has_tree) return lights;
  lights.root = build_light_tree(top, lights.nodes).content;
  mark_trails(lights, lights.root);
  return lights;
}

}  // namespace warpath
