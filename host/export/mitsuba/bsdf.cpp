#include "host/export/mitsuba/bsdf.h"

#include <algorithm>
#include <utility>

namespace warpath::exporting {
namespace {

using Kind = ExportMaterial::Kind;

class BsdfWriter {
 public:
  BsdfWriter(XmlElement scene, const ExportMaterial& material) : parent_(scene), material_(material) {}

  void write() && {
    if (material_.source().null_surface) {
      nest("null");
      return;
    }
    if (material_.has_opacity()) nest("mask").scalar("opacity", material_.opacity());
    if (material_.has_normal_map()) {
      XmlElement bsdf = nest("normalmap").scalar("normalmap", material_.normal());
      bsdf.flag("flip_invalid_normals", false).flag("use_shadowing_function", false);
    }
    if (material_.subsurface() != nullptr) return translucent();
    const Kind kind = material_.kind();
    if (!material_.transmits() || kind == Kind::metal) nest("twosided");
    if (kind == Kind::lambert) return add_base_color(nest("diffuse"), "reflectance");
    if (!material_.smooth()) {
      material_.warn("Mitsuba's masking is not height-correlated, so rough surfaces are darker at grazing angles");
    }
    if (kind == Kind::metal) return metal();
    if (kind == Kind::solid_glass) {
      return dielectric(microfacet("dielectric", "roughdielectric"), material_.tint());
    }
    if (kind == Kind::thin_glass && material_.smooth()) return dielectric(nest("thindielectric"), material_.color());
    principled();
  }

 private:
  // Each BSDF goes inside the one before it. The outermost has the id.
  XmlElement nest(const char* type) {
    parent_ = parent_.plugin("bsdf", type);
    if (std::exchange(outermost_, false)) parent_.attribute("id", material_.id());
    return parent_;
  }

  XmlElement microfacet(const char* smooth_type, const char* rough_type) {
    if (material_.smooth()) return nest(smooth_type);
    return nest(rough_type).text("distribution", "ggx").scalar("alpha", material_.alpha());
  }

  void add_base_color(XmlElement bsdf, const char* name) const {
    if (material_.variant().vertex_colors) {
      bsdf.plugin("texture", "mesh_attribute").attribute("name", name).text("name", "vertex_color");
    } else {
      bsdf.color(name, material_.color());
    }
  }

  // Only `principled` has Schlick's Fresnel term, which every metal but a white one needs.
  void metal() {
    if (const auto indices = material_.conductor()) {
      microfacet("conductor", "roughconductor").triple("rgb", "eta", (*indices)[0]).triple("rgb", "k", (*indices)[1]);
      return;
    }
    if (material_.white()) {
      microfacet("conductor", "roughconductor").text("material", "none");
      return;
    }
    if (material_.smooth()) material_.warn("a coloured mirror gets a GGX alpha of 0.001");
    add_base_color(nest("principled").number("metallic", 1).scalar("roughness", material_.roughness()), "base_color");
  }

  void dielectric(XmlElement bsdf, const Value& transmittance) const {
    bsdf.number("int_ior", material_.ior()).number("ext_ior", 1).color("specular_transmittance", transmittance);
  }

  void translucent() {
    XmlElement bsdf = nest("principledthin").number("base_color", 1).number("diff_trans", 2);
    bsdf.scalar("roughness", material_.roughness()).number("eta", std::max(material_.ior(), 1.001F));
  }

  void principled() {
    if (material_.has_edge_tint()) material_.warn("a metal's edge tint is left out");
    material_.warn("glTF's layered material becomes Mitsuba's principled BSDF, whose lobes differ");
    const Material& source = material_.source();
    const float ior = material_.ior();
    const bool thin = material_.transmits() && !source.solid;
    XmlElement bsdf = nest(thin ? "principledthin" : "principled").scalar("roughness", material_.roughness());
    add_base_color(bsdf, "base_color");
    if (material_.transmits()) {
      bsdf.scalar("spec_trans", material_.transmission()).number("eta", std::max(ior, 1.001F));
    } else {
      // A `specular` of 1 reflects 8% at normal incidence.
      const float amplitude = source.ior > 0 ? (ior - 1) / (ior + 1) : 1;
      const float f0 = amplitude * amplitude * source.specular * std::ranges::max(source.specular_color);
      bsdf.number("specular", std::clamp(f0, 1e-5F, 0.99F) / 0.08);
    }
    if (thin) return;
    bsdf.scalar("metallic", material_.metallic());
    if (source.clearcoat > 0) {
      bsdf.number("clearcoat", source.clearcoat).number("clearcoat_gloss", 1 - source.clearcoat_roughness);
    }
    if (const float sheen = std::ranges::max(source.sheen_color); sheen > 0) bsdf.number("sheen", sheen);
    if (source.anisotropy > 0) bsdf.number("anisotropic", source.anisotropy);
  }

  XmlElement parent_;
  const ExportMaterial& material_;
  bool outermost_ = true;
};

}  // namespace

void add_mitsuba_bsdf(XmlElement scene, const ExportMaterial& material) { BsdfWriter(scene, material).write(); }

}  // namespace warpath::exporting
