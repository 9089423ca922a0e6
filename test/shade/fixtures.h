// What the shading tests share: random numbers, directions, and small compiled scenes.
#pragma once

#include <random>

#include "host/compile/compiled_scene.h"
#include "megakernel/shade/bsdf.h"
#include "test/support/chi_square.h"

namespace warpath::test {

using General = KernelTraits<feature::everything, ExactMath, void>;

// Independent of the product's sampler, and the same with every standard library.
class Random {
 public:
  float one() { return unit_float(static_cast<std::uint32_t>(engine_() >> 32)); }
  Vec2 two() { return {one(), one()}; }
  float between(float low, float high) { return mix(low, high, one()); }
  Vec3 in_cube(float reach) { return {between(-reach, reach), between(-reach, reach), between(-reach, reach)}; }
  Vec3 direction();

  // At some sample of some pixel, so that successive ones are independent.
  Sampler sampler();

 private:
  std::mt19937_64 engine_{1};
};

inline constexpr Vec3 zenith{0, 0, 1};

inline Vec3 unit(Vec3 v) { return normalize<ExactMath>(v); }
inline float length(Vec3 v) { return sqrtf(dot(v, v)); }
inline Float3 to_float3(Vec3 v) { return {v.x, v.y, v.z}; }

// Whether the two differ by at most `share` of the longer. False for a NaN.
inline bool close(Vec3 a, Vec3 b, float share) { return length(a - b) <= share * max(length(a), length(b)); }
inline bool close(float a, float b, float share) { return close(splat(a), splat(b), share); }

// At that cosine from the zenith, and `azimuth` radians from +X.
Vec3 direction_at(float cosine, float azimuth = 0.6F);

// `pdf` is per solid angle. A direction that is not of unit length fails the test.
Fit fit_directions(const std::function<std::optional<Vec3>()>& draw, const std::function<double(Vec3)>& pdf);

// With a flat triangle for each of `materials`.
Scene scene_of(std::vector<Material> materials, std::vector<Bitmap> bitmaps = {});

// How a material is met. The surface faces the zenith, and its tangent is +X.
struct Incidence {
  Vec3 out = zenith;
  bool front = true;
  Vec3 normal = zenith;  // for shading
  bool single_scatter = false;
};

// Materials as a path finds them: through the scene compiler, with their tables.
class CompiledBsdfs {
 public:
  explicit CompiledBsdfs(std::vector<Material> materials, std::vector<Bitmap> bitmaps = {})
      : compiled_(compile_scene(scene_of(std::move(materials), std::move(bitmaps)), {})) {}

  Bsdf<General> bsdf(std::size_t index, const Incidence& pose) const;

 private:
  CompiledScene compiled_;
};

// White, unless changed.
inline Material metal(float roughness) { return {.name = "metal", .roughness = roughness}; }
inline Material plastic(float roughness, float ior = 1.5F) {
  return {.name = "plastic", .metallic = 0, .roughness = roughness, .ior = ior};
}
inline Material sheet(float roughness, float ior = 1.5F) {
  return {.name = "sheet", .metallic = 0, .roughness = roughness, .ior = ior, .transmission = 1};
}
inline Material glass(float roughness, float ior = 1.5F) {
  return {.name = "glass", .metallic = 0, .roughness = roughness, .ior = ior, .transmission = 1, .solid = true};
}

Material brushed(Material base, float anisotropy, float rotation = 0);
Material coated(Material base, float roughness);
Material with_sheen(Material base, float roughness, Float3 color = {1, 1, 1});
Material tinted(Material base);
Material iridescent(Material base, float thickness = 400);
Material translucent(Material base);

// Part metal, part opaque and part clear.
Material blended(Material base);

// One of each lobe, and their combinations, none with a narrow peak.
std::vector<Material> rough_materials();

// A compiled scene with its instances in place, but no tree: enough to sample its lights.
class LitScene {
 public:
  explicit LitScene(const Scene& scene, const Lighting& lighting = {});
  LitScene(const LitScene&) = delete;

  CompiledScene compiled;
  SceneView view;

 private:
  std::vector<bvh::PlacementRecord> placements_;
};

}  // namespace warpath::test
