// A material in the terms that both peers have: one of a few kinds, with each factor multiplied into its texture.
//
// A peer's mesh has one set of texture coordinates. It gets those of the material's leading texture, with that
// texture's transform applied; a texture that is laid out otherwise is replaced by its mean.
#pragma once

#include "host/export/destination.h"

namespace warpath::exporting {

// A number is held in all three channels.
struct Value {
  Float3 constant{};  // with a file, its mean
  std::string file;   // an image of linear values, or empty
  Wrap wrap = Wrap::repeat;
  bool nearest = false;
  bool power_of_two = true;  // both sides of the image
};

// What a mesh adds to its material.
struct Variant {
  std::uint32_t material = 0;
  bool painted = false;   // the base colour is in the vertices
  bool mirrored = false;  // the normal map's green runs against cross(normal, tangent)

  auto operator<=>(const Variant&) const = default;
};

class Look {
 public:
  enum class Kind { lambert, metal, glass, sheet, general };

  Look(const Scene& scene, const Variant& variant, Destination& destination);

  const Material& material() const { return material_; }
  const Variant& variant() const { return variant_; }
  std::string id() const;
  std::string name() const;
  void warn(const std::string& fault) const { destination_.warn(fault, name()); }

  Kind kind() const;
  bool smooth() const;
  bool white() const;
  bool layered() const;
  bool transmits() const { return material_.transmission > 0 && material_.ior > 0 && !material_.unlit; }
  bool has_plain_fresnel() const;
  bool has_opacity() const { return material_.alpha_mode != AlphaMode::opaque; }
  bool has_normal_map() const;
  bool emits() const;
  bool emits_both_ways() const { return emits() && (material_.double_sided || material_.unlit); }
  float ior() const;

  // Per unit of length; nothing if the inside is clear.
  std::optional<Float3> absorption() const;

  // Null if the material has no texture.
  const Texture* leading_texture() const;

  // Each writes its image, if it has one.
  Value color() const;
  Value tint() const;  // of one crossing of a solid's boundary
  Value roughness() const;
  Value alpha() const;  // the width of the GGX lobe
  Value metallic() const;
  Value transmission() const;
  Value emission() const;
  Value normal() const;
  Value opacity() const;  // to be filtered and then clamped to [0, 1]

 private:
  enum class Texels { linear, srgb };

  bool index_matched() const;
  bool follows_lead(const Texture& texture) const;
  Value bake(const std::optional<Texture>& texture, Texels texels, const std::function<Float3(Float4)>& rule) const;

  const Scene& scene_;
  const Material& material_;
  Variant variant_;
  Destination& destination_;
};

}  // namespace warpath::exporting
