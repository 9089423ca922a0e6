// The BSDF at one point, for one outgoing direction: Lambertian, or the base layer under sheen and clearcoat.
//
// Directions have unit length, are in world space, and point away from the surface. A coating passes to the layers
// beneath it all that it does not reflect for the outgoing direction. This is the albedo scaling of glTF and OpenPBR:
// it conserves energy over any base, and is not reciprocal.
#pragma once

#include "megakernel/shade/base_layer.h"
#include "megakernel/shade/guide.h"

namespace warpath {

struct BsdfSample {
  Vec3 in{};
  Vec3 weight{};            // value over pdf; zero if the sample failed
  float pdf = 0;            // the BSDF's own, without any guide; zero for a delta lobe
  float guided_factor = 1;  // by which a guide has made the direction more likely
};

template <typename Kernel>
class Bsdf {
 public:
  using Math = typename Kernel::Math;

  // `geometric` is the geometric normal, on the viewer's side.
  WARPATH_FUNCTION Bsdf(const AlbedoTable* tables, const MaterialParameters& parameters, Vec3 geometric, Vec3 out,
                        bool single_scatter)
      : tables_(tables),
        lambertian_(parameters.lambertian),
        color_(parameters.base_color),
        cosine_{parameters.normal, parameters.horizon} {
    if (lambertian()) return;
    base_.prepare(tables, parameters, geometric, out, single_scatter);
    if (Kernel::has(feature::coatings)) prepare_coatings(parameters, geometric, out);
  }

  // Without a guide, a Lambertian BSDF ignores the `choice` of sample().
  WARPATH_FUNCTION bool lambertian() const { return !Kernel::has(feature::glossy) || lambertian_; }
  WARPATH_FUNCTION bool passes_through(Vec3 in) const { return !lambertian() && base_.passes_through(in); }
  WARPATH_FUNCTION float eta() const { return base_.eta(); }

  // True if all lobes are delta lobes, so that no light sample could contribute.
  WARPATH_FUNCTION bool is_delta() const {
    return !lambertian() && base_.is_delta() && !has_sheen() && (!has_coat() || coat_ggx_.smooth());
  }

  // The normal that guides the choice of a light; zero if light from both sides matters.
  WARPATH_FUNCTION Vec3 receiver_normal() const { return !lambertian() && base_.transmits() ? Vec3{} : cosine_.normal; }

  // The same, for a BSDF that has not been prepared yet.
  static WARPATH_FUNCTION Vec3 receiver_normal(const MaterialParameters& parameters) {
    return !parameters.lambertian && BaseLayer<Kernel>::transmits(parameters) ? Vec3{} : parameters.normal;
  }

  // The most common case of is_delta(), for a BSDF that has not been prepared yet.
  static WARPATH_FUNCTION bool is_smooth_glass(const MaterialParameters& parameters) {
    const bool coated = Kernel::has(feature::coatings) && (parameters.anisotropy > 0 || parameters.clearcoat > 0 ||
                                                           max_component(parameters.sheen_color) > 0);
    return Kernel::has(feature::transmission) && !parameters.lambertian && parameters.roughness == 0 &&
           parameters.transmission == 1 && !coated;
  }

  // The light that passes without changing its direction. sample() gives it too, as a delta lobe.
  WARPATH_FUNCTION Vec3 straight_transmittance() const {
    if (lambertian()) return {};
    return base_.straight_transmittance() * (left_by_sheen(sheen_albedo_out_) * (1 - coat_albedo_out_));
  }

  // A `delta_light` gets the plain cosine law under a normal map, without the part that CosineLobe mirrors.
  WARPATH_FUNCTION BsdfValue evaluate(Vec3 in, bool delta_light = false) const {
    if (lambertian()) {
      const auto [cosine, mirrored] = cosine_.cosines<Kernel>(in);
      const float pdf = (Kernel::has(feature::normal_maps) ? cosine + mirrored : cosine) * inverse_pi;
      return {color_ * (Kernel::has(feature::normal_maps) && delta_light ? cosine * inverse_pi : pdf), pdf};
    }
    BsdfValue sum = base_.evaluate(tables_, in, delta_light);
    if (!has_sheen() && !has_coat()) return sum;
    const bool through = passes_through(in);
    sum = {sum.value * through_sheen(in), sum.pdf * (1 - sheen_pmf_ - coat_pmf_)};
    if (has_sheen() && !through) sum.add(sheen(base_.frame() * in), sheen_pmf_);
    sum.value *= through_coat(in);
    if (has_coat() && !through) sum.add(coat().evaluate(coat_ggx_, coat_out_, coat_frame() * in), coat_pmf_);
    return sum;
  }

  // The part of the samples that spread so widely that a guide may take their place.
  WARPATH_FUNCTION float diffuse_share() const {
    return lambertian() ? 1 : base_.diffuse_share() * (1 - sheen_pmf_ - coat_pmf_);
  }

  WARPATH_FUNCTION BsdfSample sample(float choice, Vec2 u, const BounceGuide<Math>& guide = {}) const {
    const bool guided = Kernel::has(feature::guiding) && guide.share > 0;
    LobeSample sampled;
    if (guided && choice < guide.share) {
      sampled = {guide.sample(u), true};
    } else if (lambertian()) {
      const CosineLobe::Sample cosine = cosine_.sample<Kernel>(u);
      if (!guided) return {cosine.in, color_, cosine.pdf};
      sampled = {cosine.in, true};
    } else {
      sampled = sample_lobe(guided ? rescale_sample<Math>(choice, guide.share, 1 - guide.share) : choice, u);
    }
    if (!sampled.valid) return {};
    if (sampled.delta)
      return {sampled.in, guided ? sampled.weight * Math::reciprocal(1 - guide.share) : sampled.weight, 0};
    const BsdfValue all = evaluate(sampled.in);
    if (!(all.pdf > 1e-20F)) return {};
    if (!guided) return {sampled.in, all.value * Math::reciprocal(all.pdf), all.pdf};
    const float pdf = guide.mixed_pdf(sampled.in, all.pdf);
    return {sampled.in, all.value * Math::reciprocal(pdf), all.pdf, Math::divide(pdf, all.pdf)};
  }

 private:
  WARPATH_FUNCTION bool has_sheen() const { return Kernel::has(feature::coatings) && max_component(sheen_color_) > 0; }
  WARPATH_FUNCTION bool has_coat() const { return Kernel::has(feature::coatings) && coat_ > 0; }

  WARPATH_FUNCTION void prepare_coatings(const MaterialParameters& parameters, Vec3 geometric, Vec3 out) {
    sheen_color_ = parameters.sheen_color;
    coat_ = parameters.clearcoat;
    reciprocal_ = parameters.reciprocal_coatings;
    if (has_sheen()) {
      sheen_roughness_ = max(parameters.sheen_roughness, min_sheen_roughness);
      sheen_albedo_out_ = sheen_albedo(base_.out().z);
    }
    if (has_coat()) {
      coat_roughness_ = parameters.clearcoat_roughness;
      coat_ggx_ = Ggx<Math>::of(coat_roughness_);
      coat_normal_ = facing_normal<Math>(parameters.clearcoat_normal, geometric, out);
      coat_out_ = local_outgoing(coat_frame(), out);
      coat_albedo_out_ = coat_albedo(coat_out_.z);
    }
    const float sheen_share = max_component(sheen_color_) * min(sheen_albedo_out_, 1.0F);
    const float sheen = (1 - coat_albedo_out_) * sheen_share;
    const float base = (1 - coat_albedo_out_) * (1 - sheen_share) * base_.albedo();
    // The factor 1.01 keeps the base's probability above zero where a coating reflects nearly everything.
    const float scale = Math::reciprocal(fmaf(coat_albedo_out_ + sheen, 1.01F, base) + 1e-20F);
    coat_pmf_ = coat_albedo_out_ * scale;
    sheen_pmf_ = sheen * scale;
  }

  WARPATH_FUNCTION float sheen_albedo(float cosine) const {
    return read_albedo<Math>(tables_[table::sheen], sheen_roughness_, cosine).x;
  }

  // Reciprocal coatings take the larger of their two albedos, inward and outward.
  WARPATH_FUNCTION float sheen_albedo_for(float cosine_in) const {
    return reciprocal_ ? max(sheen_albedo_out_, sheen_albedo(cosine_in)) : sheen_albedo_out_;
  }

  WARPATH_FUNCTION float left_by_sheen(float albedo) const {
    return 1 - max_component(sheen_color_) * min(albedo, 1.0F);
  }

  WARPATH_FUNCTION float through_sheen(Vec3 in) const {
    return has_sheen() ? left_by_sheen(sheen_albedo_for(fabsf(dot(in, base_.frame().z)))) : 1;
  }

  // The sheen model gains energy at grazing angles, and is scaled down there.
  WARPATH_FUNCTION BsdfValue sheen(Vec3 in) const {
    if (in.z <= 0) return {};
    const float excess = max(sheen_albedo_for(in.z), 1.0F);
    const float lobe = sheen_lobe<Math>(base_.out(), in, sheen_roughness_);
    return {sheen_color_ * Math::divide(lobe * in.z, excess), 0.5F * inverse_pi};
  }

  WARPATH_FUNCTION GlossyLobe coat() const { return {splat(coat_ * coat_reflectance), splat(coat_)}; }
  WARPATH_FUNCTION Frame coat_frame() const { return frame_around<Math>(coat_normal_); }

  WARPATH_FUNCTION float coat_albedo(float cosine) const {
    return min(coat().albedo(read_albedo<Math>(tables_[table::ggx], coat_roughness_, cosine)).x, 1.0F);
  }

  WARPATH_FUNCTION float through_coat(Vec3 in) const {
    if (!has_coat()) return 1;
    return 1 - (reciprocal_ ? max(coat_albedo_out_, coat_albedo(fabsf(dot(in, coat_normal_)))) : coat_albedo_out_);
  }

  WARPATH_FUNCTION LobeSample sample_lobe(float choice, Vec2 u) const {
    const bool coated = has_sheen() || has_coat();
    const float coatings = coat_pmf_ + sheen_pmf_;
    if (coated && choice < coat_pmf_) {
      const LobeSample local = coat().sample_lobe(coat_ggx_, coat_out_, u);
      const Vec3 in = transposed_times(coat_frame(), local.in);
      return {in, local.valid && !passes_through(in), local.delta, local.weight * Math::reciprocal(coat_pmf_)};
    }
    if (coated && choice < coatings) {
      // Uniformly over the hemisphere, since sheen is strongest near the horizon.
      const Vec2 circle = Math::on_circle(u.y - 0.5F);
      const float radius = safe_sqrt<Math>(1 - square(1 - u.x));
      return {transposed_times(base_.frame(), {radius * circle.x, radius * circle.y, 1 - u.x}), true};
    }
    LobeSample sampled = base_.sample_lobe(coated ? rescale_sample<Math>(choice, coatings, 1 - coatings) : choice, u);
    if (coated && sampled.delta) {
      sampled.weight *= Math::divide(through_sheen(sampled.in) * through_coat(sampled.in), 1 - coatings);
    }
    return sampled;
  }

  const AlbedoTable* tables_;
  bool lambertian_;
  Vec3 color_;
  CosineLobe cosine_;
  BaseLayer<Kernel> base_;
  bool reciprocal_ = false;

  Vec3 sheen_color_{};
  float sheen_roughness_ = 1;
  float sheen_albedo_out_ = 0;  // the sheen's albedo for the outgoing direction
  float sheen_pmf_ = 0;

  float coat_ = 0;
  float coat_roughness_ = 0;
  Ggx<Math> coat_ggx_{};
  Vec3 coat_normal_{};
  Vec3 coat_out_{};
  float coat_albedo_out_ = 0;
  float coat_pmf_ = 0;
};

// The light that passes straight through a pane. `direction` has unit length.
template <typename Kernel>
WARPATH_FUNCTION Vec3 pane_transmittance(const SceneView& scene, const Surface& surface, Vec3 direction) {
  using Lobes = typename Kernel::template Without<feature::solid_glass | feature::lambert | feature::translucency>;
  const MaterialParameters parameters = parameters_at<Lobes>(scene, scene.materials[surface.material], surface);
  return Bsdf<Lobes>(scene.tables, parameters, surface.normal, -direction, true).straight_transmittance();
}

}  // namespace warpath
