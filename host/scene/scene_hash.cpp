#include "host/scene/scene_hash.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "host/scene/material_fields.h"
#include "host/scene/media.h"

namespace warpath {
namespace {

class Hasher {
 public:
  template <typename... Values>
  void add(const Values&... values) {
    (add_one(values), ...);
  }

  std::string digest() const { return fmt::format("{:016x}", state_); }

 private:
  void add_bytes(const void* bytes, std::size_t size) { state_ = XXH3_64bits_withSeed(bytes, size, state_); }

  // For values with no padding.
  template <typename Value>
  void add_one(const Value& value) {
    add_bytes(&value, sizeof value);
  }

  template <typename Value>
  void add_one(const std::vector<Value>& values) {
    add_bytes(values.data(), values.size() * sizeof(Value));
  }

  void add_one(std::string_view text) { add_bytes(text.data(), text.size()); }

  void add_one(const std::optional<Texture>& slot) {
    const Texture t = slot.value_or(Texture{});
    add(slot.has_value(), t.bitmap, t.wrap_u, t.wrap_v, t.nearest, t.uv_set, t.uv_transform);
  }

  std::uint64_t state_ = 0;
};

template <typename Value>
bool is_set(const Value& value, const Value& default_value) {
  return value != default_value;
}

bool is_set(const std::optional<Texture>& texture, const std::optional<Texture>&) { return texture.has_value(); }

void add_material(Hasher& hasher, const Material& material) {
  static const Material defaults;
  for (const std::size_t row : material_table::hash_order) {
    const MaterialField& field = material_table::rows[row];
    const auto add_field = [&](auto member) {
      if (field.hash_position < MaterialField::hashed_if_set) {
        hasher.add(material.*member);
      } else if (field.hash_position == MaterialField::hashed_if_set && is_set(material.*member, defaults.*member)) {
        hasher.add(field.gltf_path.empty() ? std::string_view(field.name) : field.gltf_path, material.*member);
      }
    };
    std::visit(add_field, field.member);
  }
  if (!material.media) return;
  hasher.add("media", material.media->inside.value_or(UINT32_MAX), material.media->outside.value_or(UINT32_MAX));
}

void add_medium(Hasher& hasher, const Medium& medium) {
  hasher.add(medium.extinction, medium.albedo, medium.emission, medium.anisotropy, medium.subsurface);
  if (medium.box) hasher.add(medium.box->rows);
  for (const std::optional<VoxelGrid>* grid : grid_slots(medium)) {
    hasher.add(grid->has_value());
    if (*grid) hasher.add((*grid)->size, (*grid)->values);
  }
}

template <typename Object>
void add_nodes_of(Hasher& hasher, const std::vector<Object>& objects) {
  for (const Object& object : objects) hasher.add(object.node.value_or(UINT32_MAX));
}

// Cameras belong to the settings, as in a still scene.
void add_animation(Hasher& hasher, const Scene& scene) {
  hasher.add(scene.animation->to_world.rows);
  for (const AnimationNode& node : scene.animation->nodes) {
    hasher.add(node.parent.value_or(UINT32_MAX), node.matrix.rows, node.translation, node.rotation, node.scale,
               node.weights, node.visible);
    for (const AnimationTrack& track : node.tracks)
      hasher.add(track.property, track.interpolation, track.times, track.values, std::string_view(track.field));
  }
  for (const Mesh& mesh : scene.meshes) {
    hasher.add(mesh.morph_node.value_or(UINT32_MAX));
    for (const Joint& joint : mesh.joints) hasher.add(joint.node, joint.inverse_bind.rows);
    for (const Primitive& primitive : mesh.primitives) {
      hasher.add(primitive.joint_weights);
      for (const MorphTarget& target : primitive.morph_targets)
        hasher.add(target.positions, target.normals, target.tangents);
    }
  }
  add_nodes_of(hasher, scene.instances);
  add_nodes_of(hasher, scene.materials);
  add_nodes_of(hasher, scene.lights);
}

void add_bitmap(Hasher& hasher, const Bitmap& bitmap) {
  hasher.add(bitmap.width, bitmap.height);
  std::visit([&](const auto& texels) { hasher.add(texels); }, bitmap.texels);
}

}  // namespace

std::string hash_of(const Scene& scene) {
  Hasher hasher;
  for (const Mesh& mesh : scene.meshes) {
    hasher.add(std::uint64_t{mesh.primitives.size()});
    for (const Primitive& p : mesh.primitives) {
      hasher.add(p.triangles, p.positions, p.normals, p.tangents, p.uvs[0], p.uvs[1], p.colors, p.material);
    }
  }
  for (const Instance& instance : scene.instances) {
    hasher.add(instance.mesh, instance.to_world.rows);
    if (instance.dynamic) hasher.add(instance.dynamic);
  }
  for (const Material& material : scene.materials) add_material(hasher, material);
  for (const Bitmap& bitmap : scene.bitmaps) add_bitmap(hasher, bitmap);
  for (const Light& l : scene.lights) {
    hasher.add(l.kind, l.intensity, l.position, l.direction, l.inner_cone, l.outer_cone, l.range);
    if (l.offset != Double3{}) hasher.add(l.offset);
    if (l.kind == Light::Kind::area) hasher.add(l.size, l.up);
    if (l.kind == Light::Kind::directional && l.angle != 0) hasher.add(l.angle);
    if (l.kind == Light::Kind::sphere) hasher.add(l.radius);
  }
  if (scene.origin != Double3{}) hasher.add(scene.origin);
  for (const Medium& medium : scene.media) add_medium(hasher, medium);
  if (scene.camera_medium) hasher.add(*scene.camera_medium);
  if (scene.animation) add_animation(hasher, scene);
  return hasher.digest();
}

std::string hash_of(const Bitmap& bitmap) {
  Hasher hasher;
  add_bitmap(hasher, bitmap);
  return hasher.digest();
}

std::string hash_of_text(std::string_view text) {
  return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

}  // namespace warpath
