#include "host/export/mitsuba/bsdf.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/export/mitsuba/xml.h"

namespace warpath::exporting {
namespace {

using namespace xml;

struct Bsdf {
  std::string type;
  std::string properties;
};

Bsdf wrap(const std::string& type, const std::string& properties, const Bsdf& inner) {
  return {type, properties + plugin("bsdf", inner.type, inner.properties)};
}

std::string base_color(std::string_view name, const Look& look) {
  if (!look.variant().painted) return color(name, look.color());
  return element("texture", fmt::format(R"(type="mesh_attribute" name="{}")", name), text("name", "vertex_color"));
}

std::string facets(const Look& look) { return text("distribution", "ggx") + scalar("alpha", look.alpha()); }
std::string indices(const Look& look) { return number("int_ior", look.ior()) + number("ext_ior", 1); }

// Only `principled` has Schlick's Fresnel term, and only a white metal can do without it.
Bsdf metal(const Look& look) {
  if (look.white()) {
    const std::string lossless = text("material", "none");
    return look.smooth() ? Bsdf{"conductor", lossless} : Bsdf{"roughconductor", lossless + facets(look)};
  }
  if (look.smooth()) look.warn("a coloured mirror gets a GGX alpha of 0.001");
  return {"principled", base_color("base_color", look) + number("metallic", 1) + scalar("roughness", look.roughness())};
}

Bsdf glass(const Look& look) {
  const std::string common = indices(look) + color("specular_transmittance", look.tint());
  return look.smooth() ? Bsdf{"dielectric", common} : Bsdf{"roughdielectric", common + facets(look)};
}

Bsdf principled(const Look& look) {
  look.warn("glTF's layered material becomes Mitsuba's principled BSDF, whose lobes differ");
  const Material& material = look.material();
  const std::string common = base_color("base_color", look) + scalar("roughness", look.roughness());
  const std::string clear = scalar("spec_trans", look.transmission()) + number("eta", std::max(look.ior(), 1.001F));
  if (look.transmits() && !material.solid) return {"principledthin", common + clear};

  // Its `specular` of 1 reflects 8% head on.
  const float amplitude = material.ior > 0 ? (look.ior() - 1) / (look.ior() + 1) : 1;
  const float head_on = amplitude * amplitude * material.specular * std::ranges::max(material.specular_color);
  std::string properties = common + scalar("metallic", look.metallic()) +
                           (look.transmits() ? clear : number("specular", std::clamp(head_on, 1e-5F, 0.99F) / 0.08));
  if (material.clearcoat > 0) {
    properties += number("clearcoat", material.clearcoat) + number("clearcoat_gloss", 1 - material.clearcoat_roughness);
  }
  if (const float sheen = std::ranges::max(material.sheen_color); sheen > 0) properties += number("sheen", sheen);
  if (material.anisotropy > 0) properties += number("anisotropic", material.anisotropy);
  return {"principled", properties};
}

Bsdf scattering(const Look& look) {
  if (look.kind() == Look::Kind::lambert) return {"diffuse", base_color("reflectance", look)};
  if (!look.smooth())
    look.warn("Mitsuba's masking is not height-correlated, so rough surfaces are darker at grazing angles");
  if (look.kind() == Look::Kind::metal) return metal(look);
  if (look.kind() == Look::Kind::glass) return glass(look);
  if (look.kind() == Look::Kind::sheet && look.smooth()) {
    return {"thindielectric", indices(look) + color("specular_transmittance", look.color())};
  }
  return principled(look);
}

}  // namespace

std::string mitsuba_bsdf(const Look& look) {
  Bsdf bsdf = scattering(look);
  if (!look.transmits() || look.kind() == Look::Kind::metal) bsdf = wrap("twosided", "", bsdf);
  if (const Value normal = look.has_normal_map() ? look.normal() : Value{}; !normal.file.empty()) {
    const std::string plain = flag("flip_invalid_normals", false) + flag("use_shadowing_function", false);
    bsdf = wrap("normalmap", scalar("normalmap", normal) + plain, bsdf);
  }
  if (look.has_opacity()) bsdf = wrap("mask", scalar("opacity", look.opacity()), bsdf);
  return plugin("bsdf", bsdf.type, bsdf.properties, look.id());
}

}  // namespace warpath::exporting
