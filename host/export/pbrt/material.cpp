#include "host/export/pbrt/material.h"

#include <fmt/format.h>

#include "host/export/pbrt/values.h"
#include "host/import/description/subsurface.h"
#include "host/scene/transform.h"

namespace warpath::exporting {
namespace {

class MaterialWriter {
 public:
  explicit MaterialWriter(const ExportMaterial& material) : material_(material) {}

  PbrtMaterial write() && {
    if (material_.has_normal_map() && !material_.source().null_surface) {
      const Value normal = material_.normal();
      if (normal.wrap != Wrap::repeat || normal.nearest) material_.warn("pbrt repeats and smooths every normal map");
      normal_map_ = fmt::format(R"( "string normalmap" "{}")", normal.file);
    }
    result_.attributes = fmt::format("  NamedMaterial \"{}\"\n", surface());
    const Value opacity = material_.opacity();
    if (material_.emits()) add_emission(opacity);
    std::string inside = material_.subsurface() != nullptr ? material_.outside() : material_.inside();
    if (const auto absorption = material_.absorption(); absorption && inside.empty()) {
      inside = material_.id();
      result_.definitions += fmt::format("MakeNamedMedium \"{}\" \"string type\" \"homogeneous\"{}{}\n", inside,
                                         pbrt_triple("rgb sigma_a", *absorption), pbrt_triple("rgb sigma_s", {}));
    }
    if (!inside.empty() || !material_.outside().empty())
      result_.attributes += fmt::format("  MediumInterface \"{}\" \"{}\"\n", inside, material_.outside());
    if (material_.has_opacity()) result_.parameters = parameter("float", "alpha", opacity);
    return std::move(result_);
  }

 private:
  // `type` is "float" or "spectrum".
  std::string parameter(std::string_view type, std::string_view name, const Value& value) {
    if (value.file.empty() && type == "float") return fmt::format(R"( "float {}" {})", name, value.constant[0]);
    if (value.file.empty()) return pbrt_triple(fmt::format("rgb {}", name), value.constant);
    if (value.wrap == Wrap::mirror) material_.warn("a mirrored texture repeats instead");
    const std::string id = fmt::format("{}-texture-{}", material_.id(), textures_++);
    result_.definitions += fmt::format(
        R"(Texture "{}" "{}" "imagemap" "string filename" "{}" "string wrap" "{}" "string filter" "{}"{})", id, type,
        value.file, value.wrap == Wrap::clamp ? "clamp" : "repeat", value.nearest ? "point" : "bilinear", '\n');
    return fmt::format(R"( "texture {}" "{}")", name, id);
  }

  // Returns the material's name.
  std::string define(std::string_view type, const std::string& parameters) {
    std::string id = fmt::format("{}-{}", material_.id(), materials_++);
    result_.definitions += fmt::format("MakeNamedMaterial \"{}\" \"string type\" \"{}\"{}{}\n", id, type, parameters,
                                       type == "mix" ? "" : normal_map_);
    return id;
  }

  std::string reflectance() { return parameter("spectrum", "reflectance", material_.color()); }
  std::string eta() const { return fmt::format(R"( "float eta" {})", material_.ior()); }
  std::string roughness() {
    return parameter("float", "roughness", material_.alpha()) + R"( "bool remaproughness" false)";
  }

  std::string subsurface(const Medium& medium) {
    const Double3 color = import::translucent_reflectance(widen(medium.albedo), medium.anisotropy, material_.ior());
    Float3 free_path = medium.extinction;
    for (float& each : free_path) each = 1 / std::max(each, 1e-18F);
    return define("subsurface", pbrt_triple("rgb reflectance", narrow(color)) + pbrt_triple("rgb mfp", free_path) +
                                    fmt::format(R"( "float g" {})", medium.anisotropy) + eta() + roughness());
  }

  std::string metal() {
    if (const auto indices = material_.conductor())
      return define("conductor",
                    pbrt_triple("rgb eta", (*indices)[0]) + pbrt_triple("rgb k", (*indices)[1]) + roughness());
    if (!material_.white()) material_.warn("coloured metals follow a conductor's Fresnel curve, not Schlick's");
    const std::string color = reflectance();
    return define("conductor", color + roughness());
  }

  std::string glass() {
    if (!material_.white()) material_.warn("pbrt's glass has no tint");
    if (material_.source().solid) return define("dielectric", eta() + roughness());
    if (!material_.smooth()) material_.warn("pbrt's thin sheets are smooth");
    return define("thindielectric", eta());
  }

  std::string opaque() {
    const bool matte = material_.kind() == ExportMaterial::Kind::lambert || material_.source().specular <= 0;
    if (matte) return define("diffuse", reflectance());
    // By default, pbrt's coat absorbs a little, and its walk through the coat is cut short.
    const std::string color = parameter("spectrum", "reflectance", material_.coated_color());
    return define("coateddiffuse", color + eta() + roughness() + R"( "float thickness" 0 "integer maxdepth" 100)");
  }

  std::string mix(const std::string& first, const std::string& second, const Value& amount) {
    return define(
        "mix", fmt::format(R"( "string materials" ["{}" "{}"])", first, second) + parameter("float", "amount", amount));
  }

  std::string surface() {
    if (material_.source().null_surface) return define("interface", "");
    if (const Medium* medium = material_.subsurface()) return subsurface(*medium);
    const ExportMaterial::Kind kind = material_.kind();
    if (kind == ExportMaterial::Kind::lambert) return opaque();
    if (kind == ExportMaterial::Kind::metal) return metal();
    if (kind != ExportMaterial::Kind::general) return glass();
    material_.warn("glTF's layered material becomes a mix of pbrt's materials, whose lobes differ");
    if (material_.layered()) material_.warn("clearcoat, sheen and anisotropy are left out");
    std::string blend = opaque();
    if (material_.transmits()) blend = mix(blend, glass(), material_.transmission());
    if (material_.source().metallic > 0) blend = mix(blend, metal(), material_.metallic());
    return blend;
  }

  void add_emission(const Value& opacity) {
    // pbrt would take a constant alpha of 0 for an invisible light of full strength.
    if (opacity.file.empty() && opacity.constant[0] == 0) return;
    if (material_.source().alpha_mode == AlphaMode::blend && (!opacity.file.empty() || opacity.constant[0] < 1)) {
      material_.warn("pbrt applies an emitter's alpha twice to the rays that hit it, so it looks darker");
    }
    const Value radiance = material_.emission();
    const bool constant = radiance.file.empty();
    if (!constant && (radiance.wrap != Wrap::clamp || radiance.nearest))
      material_.warn("pbrt clamps and smooths an emitter's texture");
    result_.attributes += fmt::format(
        "  AreaLightSource \"diffuse\"{} \"bool twosided\" {}\n",
        constant ? pbrt_triple("rgb L", radiance.constant) : fmt::format(R"( "string filename" "{}")", radiance.file),
        material_.emits_both_ways());
  }

  const ExportMaterial& material_;
  PbrtMaterial result_;
  std::string normal_map_;
  int textures_ = 0;
  int materials_ = 0;
};

}  // namespace

PbrtMaterial pbrt_material(const ExportMaterial& material) { return MaterialWriter(material).write(); }

}  // namespace warpath::exporting
