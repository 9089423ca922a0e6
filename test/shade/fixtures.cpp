#include "test/shade/fixtures.h"

#include <numbers>

namespace warpath::test {

Vec3 Random::direction() {
  const Vec2 u = two();
  return direction_at(2 * u.x - 1, 2 * pi * u.y);
}

Sampler Random::sampler() {
  const std::uint64_t bits = engine_();
  return {SeedKey::of(0), static_cast<std::uint32_t>(bits >> 33), static_cast<std::uint32_t>(bits & 0xFFFFU)};
}

Vec3 direction_at(float cosine, float azimuth) {
  const float sine = sqrtf(1 - square(cosine));
  return {sine * std::cos(azimuth), sine * std::sin(azimuth), cosine};
}

// By longitude and latitude about Y, where the sine cancels the poles of a sky map's pdf.
Fit fit_directions(const std::function<std::optional<Vec3>()>& draw, const std::function<double(Vec3)>& pdf) {
  constexpr double half_turn = std::numbers::pi;
  const auto draw_point = [&]() -> std::optional<UnitPoint> {
    const std::optional<Vec3> v = draw();
    if (!v) return {};
    if (!close(length(*v), 1, 1e-4F)) return UnitPoint{-1, -1};
    return UnitPoint{0.5 + turns_of<ExactMath>(v->x, v->z), 2.0 * turns_of<ExactMath>(v->y, length({v->x, 0, v->z}))};
  };
  return fit_points(draw_point, [&](UnitPoint point) {
    const Vec2 around = ExactMath::on_circle(static_cast<float>(point[0] - 0.5));
    const Vec2 polar = ExactMath::on_circle(static_cast<float>(point[1] / 2));
    return 2 * half_turn * half_turn * polar.y * pdf({polar.y * around.x, polar.x, polar.y * around.y});
  });
}

Scene scene_of(std::vector<Material> materials, std::vector<Bitmap> bitmaps) {
  Scene scene{.meshes = {{}}, .instances = {{}}, .materials = std::move(materials), .bitmaps = std::move(bitmaps)};
  for (std::uint32_t i = 0; i < scene.materials.size(); ++i) {
    scene.meshes[0].primitives.push_back(
        {.triangles = {{0, 1, 2}}, .positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, .material = i});
  }
  return scene;
}

Bsdf<General> CompiledBsdfs::bsdf(std::size_t index, const Incidence& pose) const {
  Surface surface{};
  surface.normal = zenith;
  surface.smooth_normal = pose.normal;
  surface.tangent = {1, 0, 0};
  surface.handedness = 1;
  surface.front = pose.front;
  surface.attributes.color = {1, 1, 1, 1};
  const SceneView view = compiled_.host_view();
  const MaterialParameters parameters = parameters_at<General>(view, compiled_.materials.records.at(index), surface);
  return {view.tables, parameters, zenith, pose.out, pose.single_scatter};
}

Material brushed(Material base, float anisotropy, float rotation) {
  base.name = "brushed " + base.name;
  base.anisotropy = anisotropy;
  base.anisotropy_rotation = rotation;
  return base;
}

Material coated(Material base, float roughness) {
  base.name = "coated " + base.name;
  base.clearcoat = 1;
  base.clearcoat_roughness = roughness;
  return base;
}

Material with_sheen(Material base, float roughness, Float3 color) {
  base.name += " with sheen";
  base.sheen_color = color;
  base.sheen_roughness = roughness;
  return base;
}

Material tinted(Material base) {
  base.name = "tinted " + base.name;
  base.base_color = {0.8F, 0.4F, 0.1F};
  base.specular = 0.7F;
  base.specular_color = {0.5F, 1, 2};
  return base;
}

Material iridescent(Material base, float thickness) {
  base.name = "iridescent " + base.name;
  base.iridescence = 1;
  base.iridescence_ior = 1.9F;
  base.iridescence_thickness_max = thickness;
  return base;
}

Material translucent(Material base) {
  base.name = "translucent " + base.name;
  base.diffuse_transmission = 0.6F;
  return base;
}

Material blended(Material base) {
  base.name = "blended " + base.name;
  base.metallic = 0.3F;
  base.transmission = 0.6F;
  return base;
}

std::vector<Material> rough_materials() {
  return {metal(0.35F),
          tinted(metal(1)),
          brushed(metal(0.4F), 0.7F, 0.5F),
          tinted(plastic(0.4F)),
          sheet(0.5F),
          glass(0.5F),
          tinted(glass(0.9F, 2.4F)),
          brushed(glass(0.5F), 0.45F, 2),
          coated(tinted(plastic(0.8F)), 0.35F),
          with_sheen(tinted(plastic(0.7F)), 0.4F, {0.9F, 0.5F, 0.2F}),
          coated(with_sheen(brushed(blended(tinted(sheet(0.5F))), 0.5F, 1), 0.6F), 0.4F),
          coated(blended(glass(0.6F)), 0.5F),
          translucent(tinted(plastic(0.5F))),
          translucent(blended(glass(0.6F))),
          iridescent(blended(tinted(sheet(0.5F)))),
          iridescent(glass(0.5F), 250)};
}

LitScene::LitScene(const Scene& scene, const Lighting& lighting)
    : compiled(compile_scene(scene, lighting)), view(compiled.host_view()) {
  for (const bvh::SourceInstance& instance : compiled.geometry.instances) placements_.push_back({instance.placement});
  if (!placements_.empty()) view.tree.placements = placements_.data();
}

}  // namespace warpath::test
