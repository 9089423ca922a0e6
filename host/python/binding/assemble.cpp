#include "host/python/binding/assemble.h"

#include <warpath/placement.h>

#include "host/compile/source_ids.h"
#include "host/import/common/local_origin.h"
#include "host/import/limits.h"
#include "host/import/repair/tangents.h"
#include "host/scene/check_scene.h"
#include "host/scene/lights.h"
#include "host/scene/material_fields.h"
#include "host/scene/transform.h"

namespace warpath::python {
namespace {

void require_uvs(const Primitive& primitive, const Material& material) {
  for (std::uint32_t set = 0; set < 2; ++set) {
    if (!has_texture_on(material, set) || !primitive.uvs[set].empty()) continue;
    throw Error(fmt::format("the material has a texture on UV set {}, which its mesh lacks; give `uv`", set));
  }
}

void finish(Scene& scene) {
  const BoundingBox box = bounding_box(scene);
  if (!(std::max(length(box.low), length(box.high)) <= 2 * import::max_coordinate))
    throw Error("the scene reaches beyond 1e12; check its scale and its transforms");
  scene.origin = import::choose_scene_origin(scene);
}

// Adds the bitmaps, media, materials and meshes of `part`. Returns the index of its first mesh.
std::uint32_t append_shared(Scene& whole, const Scene& part, const Transform& map) {
  const auto shifted = [first = static_cast<std::uint32_t>(whole.media.size())](std::optional<std::uint32_t> medium) {
    return medium ? std::optional(first + *medium) : std::nullopt;
  };
  if (!whole.camera_medium) whole.camera_medium = shifted(part.camera_medium);
  for (const Medium& medium : part.media) {
    if (std::optional<Transform>& box = whole.media.emplace_back(medium).box) box = map * *box;
  }
  const auto first_mesh = static_cast<std::uint32_t>(whole.meshes.size());
  for (const Mesh& mesh : part.meshes) {
    for (Primitive& primitive : whole.meshes.emplace_back(mesh).primitives)
      primitive.material += whole.materials.size();
  }
  for (const Material& material : part.materials) {
    for (std::optional<Texture>* slot : texture_slots(whole.materials.emplace_back(material))) {
      if (*slot) (*slot)->bitmap += whole.bitmaps.size();
    }
    if (auto& sides = whole.materials.back().media) sides = {shifted(sides->inside), shifted(sides->outside)};
  }
  whole.bitmaps.insert(whole.bitmaps.end(), part.bitmaps.begin(), part.bitmaps.end());
  whole.warnings.insert(whole.warnings.end(), part.warnings.begin(), part.warnings.end());
  return first_mesh;
}

// The ids of `part` follow `last_id`. Returns the greatest id so far.
std::uint32_t append_material_ids(Scene& whole, const Scene& part, std::uint32_t last_id) {
  std::uint32_t greatest = last_id;
  for (const std::uint32_t id : material_ids_of(part))
    greatest = std::max(greatest, whole.material_ids.emplace_back(last_id + id));
  return greatest;
}

Light moved(Light light, const Transform& map) {
  if (light.kind == Light::Kind::area) {
    const Double3 height = map_vector(map, height_axis(light));
    const Double3 width = map_vector(map, cross(height_axis(light), unit(widen(light.direction))));
    light.size[0] *= length(cross(width, unit(height)));
    light.size[1] *= length(height);
    light.up = narrow(unit(height));
  }
  if (light.kind == Light::Kind::sphere) light.radius *= std::cbrt(std::abs(determinant(map)));
  set_position(light, map_point(map, position_of(light)));
  const Double3 direction = widen(light.direction);
  light.direction =
      narrow(light.kind == Light::Kind::area ? map_normal(map, direction) : unit(map_vector(map, direction)));
  return light;
}

Camera moved(Camera camera, const Transform& map) {
  const double depth_scale = length(map_vector(map, unit(camera.forward)));
  camera.znear *= depth_scale;
  camera.zfar *= depth_scale;
  camera.orthographic_height *= length(map_vector(map, unit(camera.up)));
  camera.eye = map_point(map, camera.eye);
  camera.forward = unit(map_vector(map, camera.forward));
  camera.up = unit_across(map_vector(map, camera.up), camera.forward);
  return camera;
}

// Where only some primitives have an attribute, the rest get `fill`.
template <typename Item>
void append_attribute(std::vector<Item>& whole, std::size_t first, const std::vector<Item>& part, const Item& fill) {
  if (part.empty()) return;
  whole.resize(first, fill);
  whole.insert(whole.end(), part.begin(), part.end());
}

constexpr Float4 white{1, 1, 1, 1};

void append_geometry(WorldMesh& mesh, const Primitive& primitive, const Transform& map) {
  const auto first = std::ssize(mesh.vertices);
  for (const Float3& position : primitive.positions) mesh.vertices.push_back(map_point(map, widen(position)));
  std::vector<Float3> normals = primitive.normals;
  for (Float3& normal : normals) normal = narrow(map_normal(map, widen(normal)));
  append_attribute(mesh.normals, first, normals, {});
  append_attribute(mesh.uvs, first, primitive.uvs[0], {});
  append_attribute(mesh.colors, first, primitive.colors, white);
  const bool mirrors = determinant(map) < 0;
  for (const auto& [a, b, c] : primitive.triangles)
    mesh.faces.push_back({first + a, first + (mirrors ? c : b), first + (mirrors ? b : c)});
}

}  // namespace

Scene scene_of_primitive(Primitive primitive, std::span<const Double3> positions, const Material& material,
                         std::vector<Bitmap> bitmaps, std::vector<Medium> media) {
  import::triangle_limit.check(primitive.triangles.size());
  Scene scene{
      .instances = {Instance{}}, .materials = {material}, .bitmaps = std::move(bitmaps), .media = std::move(media)};
  Primitive& own = scene.meshes.emplace_back().primitives.emplace_back(std::move(primitive));
  own.positions.resize(positions.size());
  check_scene(scene);
  require_uvs(own, material);

  const Double3 origin = import::choose_local_origin(positions, {own.triangles[0].data(), 3 * own.triangles.size()});
  own.positions = import::to_local(origin, positions);
  scene.instances[0].to_world = translation_by(origin);
  for (Float3& normal : own.normals) normal = narrow(unit(widen(normal)));
  if (const auto texture = tangent_space_texture(material)) import::generate_tangents(own, *texture);
  finish(scene);
  return scene;
}

Scene combine(std::span<const Placement> placements) {
  std::uint64_t instances = 0;
  for (const Placement& placement : placements) instances += placement.scene->instances.size();
  import::instance_limit.check(instances);

  Scene whole;
  std::map<const Scene*, std::uint32_t> first_meshes;
  std::uint32_t last_material_id = 0;
  for (const auto& [part, map] : placements) {
    const auto [first_mesh, is_new] = first_meshes.try_emplace(part);
    const bool has_box = std::ranges::any_of(part->media, [](const Medium& medium) { return medium.box.has_value(); });
    if (is_new || has_box) {
      first_mesh->second = append_shared(whole, *part, map);
      last_material_id = append_material_ids(whole, *part, last_material_id);
    }
    for (const Instance& instance : part->instances)
      whole.instances.push_back({first_mesh->second + instance.mesh, map * instance.to_world});
    for (const Light& light : part->lights) whole.lights.push_back(moved(light, map));
    for (const Camera& camera : part->cameras) whole.cameras.push_back(moved(camera, map));
  }
  check_scene(whole);
  finish(whole);
  return whole;
}

WorldMesh flatten(const Scene& scene) {
  std::vector<std::uint64_t> starts{0};  // of each mesh's triangles
  for (const Mesh& mesh : scene.meshes) {
    starts.push_back(starts.back());
    for (const Primitive& primitive : mesh.primitives) starts.back() += primitive.triangles.size();
  }
  std::uint64_t total = 0;
  for (const Instance& instance : scene.instances) total += starts[instance.mesh + 1] - starts[instance.mesh];
  import::Limit{import::triangle_limit.maximum, "placed triangles", "take each part's mesh by itself"}.check(total);

  const std::vector<std::uint32_t> material_ids = material_ids_of(scene);
  WorldMesh mesh;
  mesh.faces.reserve(total);
  std::int32_t instance_id = 0;
  for (const Instance& instance : scene.instances) {
    auto triangle_id = static_cast<std::int32_t>(starts[instance.mesh]);
    ++instance_id;
    for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
      append_geometry(mesh, primitive, instance.to_world);
      mesh.instance.resize(mesh.faces.size(), instance_id);
      mesh.material.resize(mesh.faces.size(), static_cast<std::int32_t>(material_ids[primitive.material]));
      while (mesh.triangle.size() < mesh.faces.size()) mesh.triangle.push_back(++triangle_id);
    }
  }
  if (!mesh.normals.empty()) mesh.normals.resize(mesh.vertices.size());
  if (!mesh.uvs.empty()) mesh.uvs.resize(mesh.vertices.size());
  if (!mesh.colors.empty()) mesh.colors.resize(mesh.vertices.size(), white);
  return mesh;
}

void require_attributes(const Scene& scene, const std::map<std::uint32_t, Material>& materials) {
  for (const Mesh& mesh : scene.meshes) {
    for (const Primitive& primitive : mesh.primitives) {
      const auto found = materials.find(primitive.material);
      if (found == materials.end()) continue;
      const Material& material = found->second;
      require_uvs(primitive, material);
      if (tangent_space_texture(material) && primitive.tangents.empty()) {
        throw Error(
            "a normal map or anisotropy needs tangents, which the mesh lacks; give Scene.from_arrays() such a "
            "material");
      }
    }
  }
}

}  // namespace warpath::python
