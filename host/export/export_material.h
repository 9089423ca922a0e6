// A material reduced to what both Mitsuba and pbrt support: one of a few kinds, with each factor baked into its
// texture.
//
// Their meshes have one set of texture coordinates. It is that of the material's primary (first) texture, with that
// texture's transform applied. A texture with other coordinates is replaced by its mean.
#pragma once

#include "host/export/export_folder.h"

namespace warpath::exporting {

// A constant or a texture. A scalar is repeated in all three channels.
struct Value {
  Float3 constant{};  // with a file, its mean
  std::string file;   // an image of linear values, or empty
  Wrap wrap = Wrap::repeat;
  bool nearest = false;
};

// A material, and the properties of a mesh that change how it is exported.
struct MaterialVariant {
  std::uint32_t material = 0;
  bool vertex_colors = false;  // the base colour is in the vertices
  bool mirrored = false;       // the normal map's green runs against cross(normal, tangent)

  auto operator<=>(const MaterialVariant&) const = default;
};

class ExportMaterial {
 public:
  enum class Kind { lambert, metal, solid_glass, thin_glass, general };

  ExportMaterial(const Scene& scene, const MaterialVariant& variant, ExportFolder& folder);

  const Material& source() const { return source_; }
  const MaterialVariant& variant() const { return variant_; }
  std::string id() const;
  std::string name() const;
  void warn(const std::string& problem) const { folder_.warn(problem, name()); }

  Kind kind() const;
  bool smooth() const;
  bool white() const;
  bool layered() const;
  bool transmits() const { return source_.transmission > 0 && source_.ior > 0 && !source_.unlit; }
  bool has_plain_fresnel() const;
  bool has_opacity() const { return source_.alpha_mode != AlphaMode::opaque; }
  bool has_normal_map() const;
  bool emits() const;
  bool emits_both_ways() const { return emits() && (source_.double_sided || source_.unlit); }
  float ior() const;

  // The absorption coefficients, per unit of length. Absent if the interior absorbs nothing.
  std::optional<Float3> absorption() const;

  // The ids of the scene's media on its two sides; empty for none.
  std::string inside() const;
  std::string outside() const;

  // The medium of a random walk that light enters through this surface, or null.
  const Medium* subsurface() const;

  bool has_edge_tint() const { return source_.metallic > 0 && source_.edge_tint != Float3{1, 1, 1}; }

  // The eta and k whose Fresnel term has the colour head on, and comes nearest to the edge tint. Absent without an edge
  // tint, and, with a warning, if the colour varies.
  std::optional<std::array<Float3, 2>> conductor() const;

  // Null if the material has no texture.
  const Texture* primary_texture() const;

  // Each of these writes its texture file, if it is not constant.
  Value color() const;
  Value coated_color() const;  // of a diffuse base that has the base colour once it is under the gloss
  Value tint() const;          // of one crossing of a solid's boundary
  Value roughness() const;
  Value alpha() const;  // the width of the GGX lobe
  Value metallic() const;
  Value transmission() const;
  Value emission(float scale = 1) const;
  Value normal() const;   // always a file
  Value opacity() const;  // to be filtered and then clamped to [0, 1]

 private:
  enum class Encoding { linear, srgb };

  // pbrt reads emitters' images and normal maps as they are, and resamples all others to powers of two.
  enum class Use { parameter, emission, normal_map };

  bool index_matched() const;
  bool shares_primary_coordinates(const Texture& texture) const;
  Value bake(const std::optional<Texture>& texture, Encoding texels, const std::function<Float3(Float4)>& rule,
             Use use = Use::parameter) const;

  const Scene& scene_;
  const Material& source_;
  MaterialVariant variant_;
  ExportFolder& folder_;
};

}  // namespace warpath::exporting
