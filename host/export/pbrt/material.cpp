#include "host/export/pbrt/material.h"

#include <fmt/ranges.h>

namespace warpath::exporting {
namespace {

class MaterialWriter {
 public:
  explicit MaterialWriter(const Look& look) : look_(look) {}

  PbrtMaterial write() && {
    if (const Value normal = look_.has_normal_map() ? look_.normal() : Value{}; !normal.file.empty()) {
      if (normal.wrap != Wrap::repeat || normal.nearest) look_.warn("pbrt repeats and smooths every normal map");
      normal_map_ = fmt::format(R"( "string normalmap" "{}")", normal.file);
    }
    result_.attributes = fmt::format("  NamedMaterial \"{}\"\n", surface());
    if (look_.emits()) add_emission();
    if (const auto absorption = look_.absorption()) {
      result_.definitions += fmt::format("MakeNamedMedium \"{}\" \"string type\" \"homogeneous\"{}{}\n", look_.id(),
                                         pbrt_triple("rgb sigma_a", *absorption), pbrt_triple("rgb sigma_s", {}));
      result_.attributes += fmt::format("  MediumInterface \"{}\" \"\"\n", look_.id());
    }
    if (look_.has_opacity()) result_.parameters = parameter("float", "alpha", look_.opacity());
    return std::move(result_);
  }

 private:
  // `type` is "float" or "spectrum".
  std::string parameter(std::string_view type, std::string_view name, const Value& value) {
    if (value.file.empty() && type == "float") return fmt::format(R"( "float {}" {})", name, value.constant[0]);
    if (value.file.empty()) return pbrt_triple(fmt::format("rgb {}", name), value.constant);
    if (value.wrap == Wrap::mirror) look_.warn("a mirrored texture repeats instead");
    if (!value.power_of_two) look_.warn("pbrt resamples a texture whose sides are not powers of two");
    const std::string id = fmt::format("{}-texture-{}", look_.id(), textures_++);
    result_.definitions += fmt::format(
        R"(Texture "{}" "{}" "imagemap" "string filename" "{}" "string wrap" "{}" "string filter" "{}"{})", id, type,
        value.file, value.wrap == Wrap::clamp ? "clamp" : "repeat", value.nearest ? "point" : "bilinear", '\n');
    return fmt::format(R"( "texture {}" "{}")", name, id);
  }

  // Returns the material's name.
  std::string define(std::string_view type, const std::string& parameters) {
    std::string id = fmt::format("{}-{}", look_.id(), materials_++);
    result_.definitions += fmt::format("MakeNamedMaterial \"{}\" \"string type\" \"{}\"{}{}\n", id, type, parameters,
                                       type == "mix" ? "" : normal_map_);
    return id;
  }

  std::string reflectance() { return parameter("spectrum", "reflectance", look_.color()); }
  std::string eta() const { return fmt::format(R"( "float eta" {})", look_.ior()); }
  std::string facets() { return parameter("float", "roughness", look_.alpha()) + R"( "bool remaproughness" false)"; }

  std::string metal() {
    if (!look_.white()) look_.warn("coloured metals follow a conductor's Fresnel curve, not Schlick's");
    const std::string color = reflectance();
    return define("conductor", color + facets());
  }

  std::string clear() {
    if (!look_.white()) look_.warn("pbrt's glass has no tint");
    if (look_.material().solid) return define("dielectric", eta() + facets());
    if (!look_.smooth()) look_.warn("pbrt's thin sheets are smooth");
    return define("thindielectric", eta());
  }

  std::string opaque() {
    const std::string color = reflectance();
    const bool matte = look_.kind() == Look::Kind::lambert || look_.material().specular <= 0;
    return matte ? define("diffuse", color) : define("coateddiffuse", color + eta() + facets());
  }

  std::string mix(const std::string& first, const std::string& second, const Value& amount) {
    return define(
        "mix", fmt::format(R"( "string materials" ["{}" "{}"])", first, second) + parameter("float", "amount", amount));
  }

  std::string surface() {
    const Look::Kind kind = look_.kind();
    if (kind == Look::Kind::lambert) return opaque();
    if (kind == Look::Kind::metal) return metal();
    if (kind != Look::Kind::general) return clear();
    look_.warn("glTF's layered material becomes a mix of pbrt's materials, whose lobes differ");
    if (look_.layered()) look_.warn("clearcoat, sheen and anisotropy are left out");
    std::string blend = opaque();
    if (look_.transmits()) blend = mix(blend, clear(), look_.transmission());
    if (look_.material().metallic > 0) blend = mix(blend, metal(), look_.metallic());
    return blend;
  }

  void add_emission() {
    const Value radiance = look_.emission();
    const bool constant = radiance.file.empty();
    if (!constant && (radiance.wrap != Wrap::clamp || radiance.nearest))
      look_.warn("pbrt clamps and smooths an emitter's texture");
    result_.attributes += fmt::format(
        "  AreaLightSource \"diffuse\"{} \"bool twosided\" {}\n",
        constant ? pbrt_triple("rgb L", radiance.constant) : fmt::format(R"( "string filename" "{}")", radiance.file),
        look_.emits_both_ways());
  }

  const Look& look_;
  PbrtMaterial result_;
  std::string normal_map_;
  int textures_ = 0;
  int materials_ = 0;
};

}  // namespace

PbrtMaterial pbrt_material(const Look& look) { return MaterialWriter(look).write(); }

std::string pbrt_triple(std::string_view declaration, const Float3& value) {
  return fmt::format(R"( "{}" [{}])", declaration, fmt::join(value, " "));
}

}  // namespace warpath::exporting
