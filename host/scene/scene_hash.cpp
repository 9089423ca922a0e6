#include "host/scene/scene_hash.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "host/scene/material_fields.h"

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
        hasher.add(field.gltf_path, material.*member);
      }
    };
    std::visit(add_field, field.member);
  }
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
  }
  if (scene.origin != Double3{}) hasher.add(scene.origin);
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
