// The whole BSDF at one point for one viewer: Lambert, or the base layer under sheen and clearcoat.
//
// Directions are unit, in world space, and point away from the surface. A coating lets through the lesser of what it
// leaves on the way in and on the way out, which is reciprocal and never gains energy.
#pragma once

#include "megakernel/shade/base_layer.h"

namespace warpath {

struct BsdfSample {
  Vec3 in{};
  Vec3 weight{};      // value over density; zero if the sample failed
  float density = 0;  // zero for a perfect mirror or refractor
};

template <typename Kernel>
class Bsdf {
 public:
  using Math = typename Kernel::Math;

  // `geometric` is the real surface's normal, on the viewer's side.
  WARPATH_FUNCTION Bsdf(const AlbedoTable* tables, const Appearance& look, Vec3 geometric, Vec3 out,
                        bool single_scatter)
      : tables_(tables), lambertian_(look.lambertian), color_(look.base_color), normal_(look.normal) {
    if (lambertian()) return;
    base_.prepare(tables, look, geometric, out, single_scatter);
    if (Kernel::has(feature::coatings)) prepare_coatings(look, geometric, out);
  }

  // A Lambertian BSDF ignores the `choice` of sample().
  WARPATH_FUNCTION bool lambertian() const { return !Kernel::has(feature::glossy) || lambertian_; }
  WARPATH_FUNCTION bool passes_through(Vec3 in) const { return !lambertian() && base_.passes_through(in); }
  WARPATH_FUNCTION float eta() const { return base_.eta(); }

  // True if no sample of a light could contribute.
  WARPATH_FUNCTION bool only_sharp() const {
    return !lambertian() && base_.only_sharp() && !has_sheen() && (!has_coat() || coat_facets_.smooth());
  }

  // The side from which light matters most; zero if both do.
  WARPATH_FUNCTION Vec3 lit_side() const { return !lambertian() && base_.transmits() ? Vec3{} : normal_; }

  WARPATH_FUNCTION Scattering evaluate(Vec3 in) const {
    if (lambertian()) {
      const float density = max(dot(in, normal_), 0.0F) * inverse_pi;
      return {color_ * density, density};
    }
    Scattering sum = base_.evaluate(tables_, in);
    if (!has_sheen() && !has_coat()) return sum;
    const bool through = passes_through(in);
    sum = {sum.value * through_sheen(in), sum.density * (1 - sheen_chance_ - coat_chance_)};
    if (has_sheen() && !through) sum.add(sheen(base_.frame() * in), sheen_chance_);
    sum.value *= through_coat(in);
    if (has_coat() && !through) sum.add(coat().evaluate(coat_facets_, coat_out_, coat_frame() * in), coat_chance_);
    return sum;
  }

  WARPATH_FUNCTION BsdfSample sample(float choice, Vec2 u) const {
    if (lambertian()) {
      const Vec3 local = cosine_direction<Math>(u);
      return {transposed_times(frame_around<Math>(normal_), local), color_, local.z * inverse_pi};
    }
    const Proposal proposal = propose(choice, u);
    if (!proposal.valid) return {};
    if (proposal.sharp) return {proposal.in, proposal.weight, 0};
    const Scattering all = evaluate(proposal.in);
    if (!(all.density > 1e-20F)) return {};
    return {proposal.in, all.value * Math::reciprocal(all.density), all.density};
  }

 private:
  static constexpr float coat_reflectance = 0.04F;

  WARPATH_FUNCTION bool has_sheen() const { return Kernel::has(feature::coatings) && max_component(sheen_color_) > 0; }
  WARPATH_FUNCTION bool has_coat() const { return Kernel::has(feature::coatings) && coat_ > 0; }

  WARPATH_FUNCTION void prepare_coatings(const Appearance& look, Vec3 geometric, Vec3 out) {
    sheen_color_ = look.sheen_color;
    coat_ = look.clearcoat;
    if (has_sheen()) {
      sheen_roughness_ = max(look.sheen_roughness, least_sheen_roughness);
      sheen_seen_ = sheen_albedo(base_.out().z);
    }
    if (has_coat()) {
      coat_roughness_ = look.clearcoat_roughness;
      coat_facets_ = Ggx<Math>::of(coat_roughness_);
      coat_normal_ = facing_normal<Math>(look.clearcoat_normal, geometric, out);
      coat_out_ = viewer_in(coat_frame(), out);
      coat_seen_ = coat_albedo(coat_out_.z);
    }
    const float sheen_share = max_component(sheen_color_) * min(sheen_seen_, 1.0F);
    const float sheen = (1 - coat_seen_) * sheen_share;
    const float base = (1 - coat_seen_) * (1 - sheen_share) * base_.albedo();
    // The floor keeps the base's chance above zero where a coating takes nearly all.
    const float scale = Math::reciprocal(fmaf(coat_seen_ + sheen, 1.01F, base) + 1e-20F);
    coat_chance_ = coat_seen_ * scale;
    sheen_chance_ = sheen * scale;
  }

  WARPATH_FUNCTION float sheen_albedo(float cosine) const {
    return read_albedo<Math>(tables_[table::sheen], sheen_roughness_, cosine).x;
  }

  WARPATH_FUNCTION float through_sheen(Vec3 in) const {
    if (!has_sheen()) return 1;
    const float albedo = max(sheen_seen_, sheen_albedo(fabsf(dot(in, base_.frame().z))));
    return 1 - max_component(sheen_color_) * min(albedo, 1.0F);
  }

  // The model returns more than it gets at grazing angles, and is scaled down there.
  WARPATH_FUNCTION Scattering sheen(Vec3 in) const {
    if (in.z <= 0) return {};
    const float excess = max(max(sheen_seen_, sheen_albedo(in.z)), 1.0F);
    const float lobe = sheen_lobe<Math>(base_.out(), in, sheen_roughness_);
    return {sheen_color_ * Math::divide(lobe * in.z, excess), 0.5F * inverse_pi};
  }

  WARPATH_FUNCTION GlossyLobe coat() const { return {splat(coat_ * coat_reflectance), splat(coat_)}; }
  WARPATH_FUNCTION Frame coat_frame() const { return frame_around<Math>(coat_normal_); }

  WARPATH_FUNCTION float coat_albedo(float cosine) const {
    return min(coat().albedo(read_albedo<Math>(tables_[table::ggx], coat_roughness_, cosine)).x, 1.0F);
  }

  WARPATH_FUNCTION float through_coat(Vec3 in) const {
    return has_coat() ? 1 - max(coat_seen_, coat_albedo(fabsf(dot(in, coat_normal_)))) : 1;
  }

  WARPATH_FUNCTION Proposal propose(float choice, Vec2 u) const {
    const bool coated = has_sheen() || has_coat();
    const float coatings = coat_chance_ + sheen_chance_;
    if (coated && choice < coat_chance_) {
      const Proposal local = coat().propose(coat_facets_, coat_out_, u);
      const Vec3 in = transposed_times(coat_frame(), local.in);
      return {in, local.valid && !passes_through(in), local.sharp, local.weight * Math::reciprocal(coat_chance_)};
    }
    if (coated && choice < coatings) {
      // Evenly over the hemisphere, since sheen is strongest near the horizon.
      const Vec2 circle = Math::on_circle(u.y - 0.5F);
      const float radius = safe_sqrt<Math>(1 - square(1 - u.x));
      return {transposed_times(base_.frame(), {radius * circle.x, radius * circle.y, 1 - u.x}), true};
    }
    Proposal proposal = base_.propose(coated ? reuse<Math>(choice, coatings, 1 - coatings) : choice, u);
    if (coated && proposal.sharp) {
      proposal.weight *= Math::divide(through_sheen(proposal.in) * through_coat(proposal.in), 1 - coatings);
    }
    return proposal;
  }

  const AlbedoTable* tables_;
  bool lambertian_;
  Vec3 color_;
  Vec3 normal_;
  BaseLayer<Kernel> base_;

  Vec3 sheen_color_{};
  float sheen_roughness_ = 1;
  float sheen_seen_ = 0;  // its albedo from the viewer
  float sheen_chance_ = 0;

  float coat_ = 0;
  float coat_roughness_ = 0;
  Ggx<Math> coat_facets_{};
  Vec3 coat_normal_{};
  Vec3 coat_out_{};
  float coat_seen_ = 0;
  float coat_chance_ = 0;
};

}  // namespace warpath
