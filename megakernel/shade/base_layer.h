// glTF's blend of metal, opaque dielectric and glass, beneath any sheen and clearcoat. Directions are in world space.
//
// Every lobe is reciprocal, and a white material of any kind returns all the light that it gets. What single
// scattering off microfacets loses, and what the gloss leaves for the diffuse base, comes back in broad lobes of the
// form rest(out) x rest(in) / mean rest: Kelemen and Szirmay-Kalos (2001); Kulla and Conty Estevez (2017).
#pragma once

#include "megakernel/shade/albedo.h"
#include "megakernel/shade/glass_lobe.h"
#include "megakernel/shade/glossy_lobe.h"
#include "megakernel/shade/material.h"

namespace warpath {

template <typename Kernel>
class BaseLayer {
 public:
  using Math = typename Kernel::Math;

  WARPATH_FUNCTION void prepare(const AlbedoTable* tables, const Appearance& look, Vec3 geometric, Vec3 out,
                                bool single_scatter) {
    roughness_ = look.roughness;
    anisotropy_ = look.anisotropy;
    facets_ = Ggx<Math>::of(roughness_, anisotropy_);
    const Vec3 normal = facing_normal<Math>(look.normal, geometric, out);
    frame_ = anisotropic() ? frame_along<Math>(normal, look.anisotropy_direction) : frame_around<Math>(normal);
    out_ = viewer_in(frame_, out);

    const float dielectric = 1 - look.metallic;
    const float clear = dielectric * look.transmission;
    transmits_ = clear > 0;
    solid_ = look.solid;
    // The broad lobes keep the untilted normal, unless it must also tell the two sides apart.
    broad_normal_ = transmits() ? normal : look.normal;
    const float glossed = look.solid ? dielectric - clear : dielectric;
    gloss_ = {madd(look.base_color, look.metallic, look.reflectance * glossed),
              splat(fmaf(look.specular, glossed, look.metallic))};
    dielectric_ = {max_component(look.reflectance), look.specular};

    const Vec2 seen = read(gloss_tables(tables), out_);
    const Vec2 average = read_mean(gloss_tables(tables));
    const bool compensate = !single_scatter && !facets_.smooth();
    const float lost = compensate ? lost_by_gloss(seen) : 0;
    const float lost_scale = Math::divide(lost, max(lost_by_gloss(average), 1e-5F));
    const Vec3 diffuse = look.base_color * ((dielectric - clear) * left_by_gloss(seen));
    const Vec3 metal = rebounds(look.base_color, 1 - lost_by_gloss(average)) * look.metallic;
    diffuse_ = diffuse * Math::reciprocal(max(left_by_gloss(average), 1e-5F));
    metal_ = metal * lost_scale;

    chances_ = {mean(gloss_.albedo(seen)), mean(madd(metal, lost, diffuse)), 0, 0};
    if (transmits()) {
      if (solid_) {
        prepare_glass(tables, look, clear, compensate);
      } else {
        prepare_sheet(look.base_color * clear, seen, lost, lost_scale);
      }
    }
    albedo_ = chances_.gloss + chances_.near + chances_.clear + chances_.far;
    const float scale = Math::reciprocal(max(albedo_, 1e-20F));
    chances_ = {chances_.gloss * scale, chances_.near * scale, chances_.clear * scale, chances_.far * scale};
  }

  // Roughly the share of light that the layer returns.
  WARPATH_FUNCTION float albedo() const { return albedo_; }
  WARPATH_FUNCTION const Frame& frame() const { return frame_; }
  WARPATH_FUNCTION Vec3 out() const { return out_; }
  WARPATH_FUNCTION bool transmits() const { return Kernel::has(feature::transmission) && transmits_; }
  WARPATH_FUNCTION bool passes_through(Vec3 in) const { return transmits() && dot(in, frame_.z) < 0; }
  WARPATH_FUNCTION bool only_sharp() const { return facets_.smooth() && chances_.near + chances_.far <= 0; }

  // The far side's index over the near side's.
  WARPATH_FUNCTION float eta() const { return transmits() && solid_ ? glass_.eta : 1; }

  WARPATH_FUNCTION Scattering evaluate(const AlbedoTable* tables, Vec3 world_in) const {
    const Vec3 in = frame_ * world_in;
    const bool through = passes_through(world_in);
    const Vec3 folded{in.x, in.y, through ? -in.z : in.z};
    Scattering sum;
    if (!(through && solid_)) {
      sum.add((through ? sheet() : gloss_).evaluate(facets_, out_, folded), through ? chances_.clear : chances_.gloss);
    }
    if (transmits() && solid_) sum.add(glass_.evaluate(facets_, out_, in), chances_.clear);

    const float cosine = through ? folded.z : dot(world_in, broad_normal_);
    if (cosine <= 0) return sum;
    const Vec2 lit = read(gloss_tables(tables), {in.x, in.y, cosine});
    Vec3 broad = through ? far_ * lost_by_gloss(lit) : madd(diffuse_, left_by_gloss(lit), metal_ * lost_by_gloss(lit));
    if (transmits() && solid_) {
      const Vec2 lost = read(tables + glass_table_, {in.x, in.y, cosine});
      broad = through ? far_ * far_side(lost) : broad + splat(near_ * near_side(lost));
    }
    sum.add({broad * (cosine * inverse_pi), cosine * inverse_pi}, through ? chances_.far : chances_.near);
    return sum;
  }

  // The proposal's direction is in world space, and its weight accounts for the choice of lobe.
  WARPATH_FUNCTION Proposal propose(float choice, Vec2 u) const {
    const float broad = chances_.near + chances_.far;
    if (choice < broad) {
      const Vec3 in = transposed_times(frame_around<Math>(broad_normal_), cosine_direction<Math>(u));
      return {choice < chances_.near ? in : -in, true};
    }
    const bool clear = transmits() && choice < broad + chances_.clear;
    const float chance = clear ? chances_.clear : chances_.gloss;
    Proposal proposal;
    if (clear && solid_) {
      proposal = glass_.propose(facets_, out_, reuse<Math>(choice, broad, chance), u);
    } else {
      proposal = (clear ? sheet() : gloss_).propose(facets_, out_, u);
      if (clear) proposal.in.z = -proposal.in.z;
    }
    proposal.in = transposed_times(frame_, proposal.in);
    proposal.valid = proposal.valid && chance > 0;
    proposal.weight *= Math::reciprocal(chance);
    return proposal;
  }

 private:
  struct Chances {
    float gloss;
    float near;   // the broad lobes on the viewer's side
    float clear;  // the sheet or the glass
    float far;    // the broad lobe on the other side
  };

  WARPATH_FUNCTION bool anisotropic() const { return Kernel::has(feature::coatings) && anisotropy_ > 0; }

  WARPATH_FUNCTION const AlbedoTable* gloss_tables(const AlbedoTable* tables) const {
    return tables + (anisotropic() ? table::anisotropic : table::ggx);
  }

  WARPATH_FUNCTION Vec2 read(const AlbedoTable* first, Vec3 direction) const {
    if (anisotropic()) return anisotropic_albedo<Math>(first, roughness_, anisotropy_, direction);
    return read_albedo<Math>(*first, roughness_, direction.z);
  }

  WARPATH_FUNCTION Vec2 read_mean(const AlbedoTable* first) const {
    return anisotropic() ? mean_anisotropic_albedo(first, roughness_, anisotropy_) : mean_albedo(*first, roughness_);
  }

  static WARPATH_FUNCTION float lost_by_gloss(Vec2 entry) { return max(1 - entry.x - entry.y, 0.0F); }

  WARPATH_FUNCTION float left_by_gloss(Vec2 entry) const {
    return max(1 - fmaf(dielectric_.x, entry.x, dielectric_.y * entry.y), 0.0F);
  }

  // The colour of light that a metal has reflected more than once, where `single` is the mean share that leaves at
  // once.
  static WARPATH_FUNCTION Vec3 rebounds(Vec3 color, float single) {
    const auto series = [&](float head_on) {
      const float fresnel = mix(head_on, 1, 1.0F / 21);
      return Math::divide(square(fresnel) * single, fmaf(fresnel, single - 1, 1));
    };
    return {series(color.x), series(color.y), series(color.z)};
  }

  // A thin sheet passes, without bending it, what its gloss does not reflect.
  WARPATH_FUNCTION GlossyLobe sheet() const {
    return {glass_.tint * (1 - dielectric_.x), glass_.tint * (1 - dielectric_.y)};
  }

  WARPATH_FUNCTION void prepare_sheet(Vec3 color, Vec2 seen, float lost, float lost_scale) {
    glass_.tint = color;
    far_ = color * lost_scale;
    chances_.clear = mean(sheet().albedo(seen));
    chances_.far = mean(color) * lost;
  }

  // A glass table holds the light lost from outside in x, and from inside in y.
  WARPATH_FUNCTION float near_side(Vec2 entry) const { return from_inside_ ? entry.y : entry.x; }
  WARPATH_FUNCTION float far_side(Vec2 entry) const { return from_inside_ ? entry.x : entry.y; }

  // Lost light returns on both sides in proportion to each side's own loss and its squared index. That is the one
  // split of this form that is reciprocal, and it sends most of it into the solid, as total reflection does.
  WARPATH_FUNCTION void prepare_glass(const AlbedoTable* tables, const Appearance& look, float weight,
                                      bool compensate) {
    from_inside_ = look.from_inside;
    glass_table_ = look.glass_table;
    // Light crosses a solid's boundary twice, and should come out with the base colour.
    const Vec3 tint{Math::sqrt(look.base_color.x), Math::sqrt(look.base_color.y), Math::sqrt(look.base_color.z)};
    glass_ = {weight, from_inside_ ? Math::reciprocal(look.ior) : look.ior, tint, look.reflectance, look.specular};
    const float lost = compensate ? near_side(read(tables + glass_table_, out_)) : 0;
    const Vec2 average = read_mean(tables + glass_table_);
    const float beyond = square(glass_.eta) * far_side(average);
    near_ = Math::divide(weight * lost, max(near_side(average) + beyond, 1e-6F));
    far_ = tint * near_;
    chances_.clear = weight * (1 - lost);
    chances_.near = fmaf(near_, near_side(average), chances_.near);
    chances_.far = near_ * beyond;
  }

  Frame frame_{};
  Vec3 out_{};
  Vec3 broad_normal_{};
  Ggx<Math> facets_{};
  float roughness_ = 0;
  float anisotropy_ = 0;
  GlossyLobe gloss_;
  Vec2 dielectric_{};  // the strongest channel of its gloss, head on and grazing
  GlassLobe<Math> glass_;
  std::uint32_t glass_table_ = 0;
  bool transmits_ = false;
  bool solid_ = false;
  bool from_inside_ = false;

  // The broad lobes, with all their factors but the one that depends on the light's direction.
  Vec3 diffuse_{};
  Vec3 metal_{};
  float near_ = 0;
  Vec3 far_{};

  Chances chances_{};
  float albedo_ = 0;
};

}  // namespace warpath
