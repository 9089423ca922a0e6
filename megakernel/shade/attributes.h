// The attributes of a surface point that do not depend on the view: texture coordinates, vertex colour, opacity and
// emission.
#pragma once

#include "megakernel/shade/microfacet.h"
#include "megakernel/shade/sampler.h"
#include "megakernel/shade/texture.h"

namespace warpath {

// `at` holds the barycentric weights of the corners b and c.
WARPATH_FUNCTION float interpolate(float a, float b, float c, Vec2 at) {
  return fmaf(c - a, at.y, fmaf(b - a, at.x, a));
}
WARPATH_FUNCTION Vec2 interpolate(Vec2 a, Vec2 b, Vec2 c, Vec2 at) {
  return {interpolate(a.x, b.x, c.x, at), interpolate(a.y, b.y, c.y, at)};
}
WARPATH_FUNCTION Vec3 interpolate(Vec3 a, Vec3 b, Vec3 c, Vec2 at) { return madd(c - a, at.y, madd(b - a, at.x, a)); }

struct SurfaceAttributes {
  TextureCoordinates uv;
  Vec4 color;
};

template <typename Kernel>
WARPATH_FUNCTION SurfaceAttributes attributes_at(const SceneView& scene, const TriangleAttributes& triangle, Vec2 at) {
  SurfaceAttributes attributes{{{0, 0}, {0, 0}}, {1, 1, 1, 1}};
  if (Kernel::has(feature::textures) && triangle.has_uvs) {
    attributes.uv.first =
        interpolate(bvh::load(scene.vertices + triangle.a).uv, bvh::load(scene.vertices + triangle.b).uv,
                    bvh::load(scene.vertices + triangle.c).uv, at);
  }
  if (Kernel::has(feature::extras) && triangle.has_extras) {
    const VertexExtra a = bvh::load(scene.extras + triangle.a);
    const VertexExtra b = bvh::load(scene.extras + triangle.b);
    const VertexExtra c = bvh::load(scene.extras + triangle.c);
    constexpr float scale = 1.0F / 65535;
    attributes.uv.second = interpolate(a.second_uv, b.second_uv, c.second_uv, at);
    attributes.color = {
        interpolate(a.red, b.red, c.red, at) * scale, interpolate(a.green, b.green, c.green, at) * scale,
        interpolate(a.blue, b.blue, c.blue, at) * scale, interpolate(a.alpha, b.alpha, c.alpha, at) * scale};
  }
  return attributes;
}

// The probability that a ray stops here. The material must have an alpha mask or blend.
template <typename Kernel>
WARPATH_FUNCTION float opacity(const SceneView& scene, const MaterialRecord& material,
                               const SurfaceAttributes& attributes) {
  const float texel = read_texture<Kernel>(scene.textures, material.base_color_texture, attributes.uv).w;
  const float alpha = material.alpha * texel * attributes.color.w;
  if (Kernel::has(feature::alpha_blend) && material.is(MaterialRecord::alpha_blend)) return saturate(alpha);
  return alpha >= material.alpha_cutoff ? 1.0F : 0.0F;
}

template <typename Kernel>
WARPATH_FUNCTION Vec3 emission(const SceneView& scene, const MaterialRecord& material,
                               const SurfaceAttributes& attributes) {
  if (!Kernel::has(feature::emission_maps)) return material.emission;
  return material.emission * read_texture<Kernel>(scene.textures, material.emission_texture, attributes.uv).xyz();
}

// What a clearcoat lets out of the `radiance` that is emitted beneath it.
template <typename Kernel>
WARPATH_FUNCTION Vec3 under_coat(const SceneView& scene, const MaterialRecord& material,
                                 const SurfaceAttributes& attributes, float cosine, Vec3 radiance) {
  if (!Kernel::has(feature::coatings) || material.clearcoat == 0 || scene.version_1) return radiance;
  const float texel = read_texture<Kernel>(scene.textures, material.clearcoat_texture, attributes.uv).x;
  return radiance * (1 - saturate(material.clearcoat * texel) * mix(coat_reflectance, 1, schlick_weight(cosine)));
}

// The stochastic alpha test, decided inside traversal by a hash of the ray and the triangle. A product of
// transmittances would depend on the order of the hits, and would count a triangle twice if a spatial split has put it
// in two leaves. `white()` returns the ray's random bits; it is called only for a partly opaque point.
template <typename Kernel, typename White>
WARPATH_FUNCTION bool passes_alpha_test(const SceneView& scene, const TriangleAttributes& triangle,
                                        std::uint32_t instance, std::uint32_t id, Vec2 at, const White& white) {
  const float alpha =
      opacity<Kernel>(scene, scene.materials[triangle.material], attributes_at<Kernel>(scene, triangle, at));
  if (!Kernel::has(feature::alpha_blend) || alpha <= 0 || alpha >= 1) return alpha > 0;
  return unit_float(hash(hash(white() + instance) ^ id)) < alpha;
}

}  // namespace warpath
