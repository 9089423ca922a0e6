// glTF's blend of metal, opaque dielectric and glass, beneath any sheen and clearcoat. Directions are in world space.
//
// But for thin films and translucent solids every lobe is reciprocal, and a white material of any kind conserves energy
// exactly. The energy that single scattering off microfacets loses, and the energy that the specular lobe leaves for
// the diffuse base, are returned in diffuse lobes of the form (1 - E(out)) x (1 - E(in)) / (1 - mean E): Kelemen and
// Szirmay-Kalos (2001); Kulla and Conty Estevez (2017).
#pragma once

#include "megakernel/shade/albedo.h"
#include "megakernel/shade/cosine_lobe.h"
#include "megakernel/shade/glass_lobe.h"
#include "megakernel/shade/glossy_lobe.h"
#include "megakernel/shade/material.h"

namespace warpath {

template <typename Kernel>
class BaseLayer {
 public:
  using Math = typename Kernel::Math;

  WARPATH_FUNCTION void prepare(const AlbedoTable* tables, const MaterialParameters& parameters, Vec3 geometric,
                                Vec3 out, bool single_scatter) {
    roughness_ = parameters.roughness;
    anisotropy_ = parameters.anisotropy;
    ggx_ = Ggx<Math>::of(roughness_, anisotropy_);
    const Vec3 normal = facing_normal<Math>(parameters.normal, geometric, out);
    frame_ = anisotropic() ? frame_along<Math>(normal, parameters.anisotropy_direction) : frame_around<Math>(normal);
    out_ = local_outgoing(frame_, out);

    const float dielectric = 1 - parameters.metallic;
    const float clear = dielectric * parameters.transmission;
    transmits_ = transmits(parameters);
    solid_ = parameters.solid;
    // The diffuse lobes use the uncorrected shading normal, unless the normal must also separate reflection from
    // transmission.
    cosine_ = transmits() ? CosineLobe{normal} : CosineLobe{parameters.normal, parameters.horizon};
    reflectance_ = parameters.reflectance;
    Vec3 metal_color = parameters.base_color;
    filmed_ = parameters.film.weight > 0;
    if (filmed()) apply_film(parameters, metal_color);
    const float glossed = parameters.solid ? dielectric - clear : dielectric;
    specular_ = {madd(metal_color, parameters.metallic, reflectance_ * glossed),
                 splat(fmaf(parameters.specular, glossed, parameters.metallic))};
    if (Kernel::has(feature::edge_tint) && parameters.tints_edge)
      specular_.tint_edge(metal_color, parameters.metallic, parameters.edge_tint);
    dielectric_ = {max_component(reflectance_), parameters.specular};

    const Vec2 albedo_out = read(specular_tables(tables), out_);
    const Vec2 average = read_mean(specular_tables(tables));
    const bool compensate = !single_scatter && !ggx_.smooth();
    const float lost = compensate ? lost_by_specular(albedo_out) : 0;
    const float lost_scale = Math::divide(lost, max(lost_by_specular(average), 1e-5F));
    const Vec3 opaque =
        (filmed() ? left_by_film(albedo_out) : splat(left_by_specular(albedo_out))) * (dielectric - clear);
    const float translucency = Kernel::has(feature::translucency) ? parameters.translucency : 0;
    const Vec3 diffuse = parameters.base_color * opaque * (1 - translucency);
    const Vec3 metal = multiple_scattering_color(metal_color, 1 - lost_by_specular(average)) * parameters.metallic;
    const float diffuse_scale = Math::reciprocal(max(left_by_specular(average), 1e-5F));
    diffuse_ = diffuse * diffuse_scale;
    metal_ = metal * lost_scale;

    lobe_pmf_ = {mean(specular_.albedo(albedo_out)), mean(madd(metal, lost, diffuse)), 0, 0};
    if (transmits()) {
      if (solid()) {
        prepare_glass(tables, parameters, clear, compensate);
      } else {
        prepare_sheet(parameters.base_color * clear, albedo_out, lost, lost_scale);
      }
      if (translucency > 0) {
        const Vec3 transmitted = parameters.translucency_color * opaque * translucency;
        translucent_ = transmitted * Math::divide(diffuse_scale, square(eta()));
        lobe_pmf_.far += mean(transmitted);
      }
    }
    albedo_ = lobe_pmf_.specular + lobe_pmf_.near + lobe_pmf_.clear + lobe_pmf_.far;
    const float scale = Math::reciprocal(max(albedo_, 1e-20F));
    lobe_pmf_ = {lobe_pmf_.specular * scale, lobe_pmf_.near * scale, lobe_pmf_.clear * scale, lobe_pmf_.far * scale};
  }

  static WARPATH_FUNCTION bool transmits(const MaterialParameters& parameters) {
    const float translucency = Kernel::has(feature::translucency) ? parameters.translucency : 0;
    return Kernel::has(feature::transmission) &&
           (1 - parameters.metallic) * max(parameters.transmission, translucency) > 0;
  }

  // The layer's approximate directional albedo.
  WARPATH_FUNCTION float albedo() const { return albedo_; }
  WARPATH_FUNCTION float diffuse_share() const {
    return transmits() ? 0 : lobe_pmf_.near + (roughness_ > 0.5F ? lobe_pmf_.specular : 0);
  }
  WARPATH_FUNCTION const Frame& frame() const { return frame_; }
  WARPATH_FUNCTION Vec3 out() const { return out_; }
  WARPATH_FUNCTION bool transmits() const { return Kernel::has(feature::transmission) && transmits_; }
  WARPATH_FUNCTION bool passes_through(Vec3 in) const { return transmits() && dot(in, frame_.z) < 0; }
  WARPATH_FUNCTION bool is_delta() const { return ggx_.smooth() && lobe_pmf_.near + lobe_pmf_.far <= 0; }

  // The refractive index of the far side, relative to the viewer's side.
  WARPATH_FUNCTION float eta() const { return transmits() && solid() ? glass_.eta : 1; }

  // The light that passes without changing its direction.
  WARPATH_FUNCTION Vec3 straight_transmittance() const {
    return transmits() && !solid() && ggx_.smooth() ? sheet().fresnel(out_.z) : Vec3{};
  }

  WARPATH_FUNCTION BsdfValue evaluate(const AlbedoTable* tables, Vec3 world_in, bool delta_light) const {
    const Vec3 in = frame_ * world_in;
    const bool through = passes_through(world_in);
    const Vec3 folded{in.x, in.y, through ? -in.z : in.z};
    BsdfValue sum;
    if (!(through && solid())) {
      sum.add((through ? sheet() : specular_).evaluate(ggx_, out_, folded),
              through ? lobe_pmf_.clear : lobe_pmf_.specular);
    }
    if (transmits() && solid()) sum.add(glass_.evaluate(ggx_, out_, in), lobe_pmf_.clear);

    const auto [cosine, mirrored] = through ? CosineLobe::Cosines{folded.z, 0} : cosine_.cosines<Kernel>(world_in);
    if (cosine <= 0) return sum;
    const Vec2 albedo_in = read(specular_tables(tables), {in.x, in.y, cosine});
    Vec3 diffuse = through ? far_ * lost_by_specular(albedo_in)
                           : madd(diffuse_, left_by_specular(albedo_in), metal_ * lost_by_specular(albedo_in));
    if (transmits() && solid()) {
      const Vec2 lost = read(tables + glass_table_, {in.x, in.y, cosine});
      diffuse = through ? far_ * far_side(lost) : diffuse + splat(near_ * near_side(lost));
    }
    if (Kernel::has(feature::translucency) && through)
      diffuse = madd(translucent_, left_by_specular(albedo_in), diffuse);
    const float pdf = (Kernel::has(feature::normal_maps) ? cosine + mirrored : cosine) * inverse_pi;
    sum.add({diffuse * (Kernel::has(feature::normal_maps) && delta_light ? cosine * inverse_pi : pdf), pdf},
            through ? lobe_pmf_.far : lobe_pmf_.near);
    return sum;
  }

  // The sample's direction is in world space, and its weight includes the pmf of the lobe.
  WARPATH_FUNCTION LobeSample sample_lobe(float choice, Vec2 u) const {
    const float diffuse = lobe_pmf_.near + lobe_pmf_.far;
    if (choice < diffuse) {
      const Vec3 in = cosine_.sample<Kernel>(u).in;
      return {choice < lobe_pmf_.near ? in : -in, true};
    }
    const bool clear = transmits() && choice < diffuse + lobe_pmf_.clear;
    const float pmf = clear ? lobe_pmf_.clear : lobe_pmf_.specular;
    LobeSample sampled;
    if (clear && solid()) {
      sampled = glass_.sample_lobe(ggx_, out_, rescale_sample<Math>(choice, diffuse, pmf), u);
    } else {
      sampled = (clear ? sheet() : specular_).sample_lobe(ggx_, out_, u);
      if (clear) sampled.in.z = -sampled.in.z;
    }
    sampled.in = transposed_times(frame_, sampled.in);
    sampled.valid = sampled.valid && pmf > 0;
    sampled.weight *= Math::reciprocal(pmf);
    return sampled;
  }

 private:
  struct LobePmf {
    float specular;
    float near;   // the diffuse lobes on the viewer's side
    float clear;  // the thin sheet or the solid glass
    float far;    // the diffuse lobe on the other side
  };

  // Only meaningful if the layer transmits.
  WARPATH_FUNCTION bool solid() const {
    return Kernel::has(feature::solid_glass) && (!Kernel::has(feature::thin_glass) || solid_);
  }

  WARPATH_FUNCTION bool anisotropic() const { return Kernel::has(feature::coatings) && anisotropy_ > 0; }

  WARPATH_FUNCTION bool filmed() const { return Kernel::has(feature::spectral) && filmed_; }

  WARPATH_FUNCTION void apply_film(const MaterialParameters& parameters, Vec3& metal_color) {
    // The film lies on the outside of a solid, and the ray's angle there decides its colour.
    const bool inside = transmits() && solid() && parameters.from_inside;
    const float cosine = inside ? safe_sqrt<Math>(1 - square(parameters.ior) * (1 - square(out_.z))) : out_.z;
    if (parameters.metallic > 0) metal_color = parameters.film.equivalent_head_on<Math>(metal_color, cosine);
    if (parameters.metallic == 1 || parameters.specular == 0) return;
    const Vec3 base = reflectance_ * Math::reciprocal(parameters.specular);
    // Every channel keeps a chance of being transmitted.
    reflectance_ = min(parameters.film.equivalent_head_on<Math>(base, cosine), splat(0.98F)) * parameters.specular;
  }

  WARPATH_FUNCTION const AlbedoTable* specular_tables(const AlbedoTable* tables) const {
    return tables + (anisotropic() ? table::anisotropic : table::ggx);
  }

  WARPATH_FUNCTION Vec2 read(const AlbedoTable* first, Vec3 direction) const {
    if (anisotropic()) return anisotropic_albedo<Math>(first, roughness_, anisotropy_, direction);
    return read_albedo<Math>(*first, roughness_, direction.z);
  }

  WARPATH_FUNCTION Vec2 read_mean(const AlbedoTable* first) const {
    return anisotropic() ? mean_anisotropic_albedo(first, roughness_, anisotropy_) : mean_albedo(*first, roughness_);
  }

  static WARPATH_FUNCTION float lost_by_specular(Vec2 entry) { return max(1 - entry.x - entry.y, 0.0F); }

  WARPATH_FUNCTION float left_by_specular(Vec2 entry) const {
    return max(1 - fmaf(dielectric_.x, entry.x, dielectric_.y * entry.y), 0.0F);
  }

  // A film absorbs nothing, so it passes the complement of the colour that it reflects.
  WARPATH_FUNCTION Vec3 left_by_film(Vec2 entry) const {
    return max(madd(reflectance_, -entry.x, splat(1 - dielectric_.y * entry.y)), splat(0));
  }

  // The colour of the light that a metal reflects more than once. `single` is the mean single-scattering albedo.
  static WARPATH_FUNCTION Vec3 multiple_scattering_color(Vec3 color, float single) {
    const auto series = [&](float head_on) {
      const float fresnel = mix(head_on, 1, 1.0F / 21);
      return Math::divide(square(fresnel) * single, fmaf(fresnel, single - 1, 1));
    };
    return {series(color.x), series(color.y), series(color.z)};
  }

  // A thin sheet transmits, without refraction, the light that its specular lobe does not reflect.
  WARPATH_FUNCTION GlossyLobe sheet() const {
    return {glass_.tint * (filmed() ? splat(1) - reflectance_ : splat(1 - dielectric_.x)),
            glass_.tint * (1 - dielectric_.y)};
  }

  WARPATH_FUNCTION void prepare_sheet(Vec3 color, Vec2 albedo_out, float lost, float lost_scale) {
    glass_.tint = color;
    far_ = color * lost_scale;
    lobe_pmf_.clear = mean(sheet().albedo(albedo_out));
    lobe_pmf_.far = mean(color) * lost;
  }

  // A glass table holds the energy that single scattering loses: from outside in x, and from inside in y.
  WARPATH_FUNCTION float near_side(Vec2 entry) const { return from_inside_ ? entry.y : entry.x; }
  WARPATH_FUNCTION float far_side(Vec2 entry) const { return from_inside_ ? entry.x : entry.y; }

  // The lost energy is returned on both sides, in proportion to each side's own loss and its squared refractive index.
  // That is the only reciprocal split of this form, and it sends most of the energy into the solid, as total internal
  // reflection does.
  WARPATH_FUNCTION void prepare_glass(const AlbedoTable* tables, const MaterialParameters& parameters, float weight,
                                      bool compensate) {
    from_inside_ = parameters.from_inside;
    glass_table_ = parameters.glass_table;
    const Vec3 tint = boundary_tint<Math>(parameters.base_color);
    glass_ = {weight,
              from_inside_ ? Math::reciprocal(parameters.ior) : parameters.ior,
              tint,
              reflectance_,
              parameters.specular,
              filmed()};
    const float lost = compensate ? near_side(read(tables + glass_table_, out_)) : 0;
    const Vec2 average = read_mean(tables + glass_table_);
    const float beyond = square(glass_.eta) * far_side(average);
    near_ = Math::divide(weight * lost, max(near_side(average) + beyond, 1e-6F));
    far_ = tint * near_;
    lobe_pmf_.clear = weight * (1 - lost);
    lobe_pmf_.near = fmaf(near_, near_side(average), lobe_pmf_.near);
    lobe_pmf_.far = near_ * beyond;
  }

  Frame frame_{};
  Vec3 out_{};
  CosineLobe cosine_;
  Ggx<Math> ggx_{};
  float roughness_ = 0;
  float anisotropy_ = 0;
  GlossyLobe specular_;
  Vec3 reflectance_{};  // the dielectric's F0
  Vec2 dielectric_{};   // its largest channel, and F90
  GlassLobe<Math> glass_;
  std::uint32_t glass_table_ = 0;
  bool transmits_ = false;
  bool solid_ = false;
  bool from_inside_ = false;
  bool filmed_ = false;

  // The diffuse lobes, with all their factors except the one that depends on the light's direction.
  Vec3 diffuse_{};
  Vec3 metal_{};
  float near_ = 0;
  Vec3 far_{};
  Vec3 translucent_{};

  LobePmf lobe_pmf_{};
  float albedo_ = 0;
};

}  // namespace warpath
