#include "test/render/studio.h"

#include <numeric>

#include "host/scene/transform.h"

namespace warpath::test {

DeviceChoice cpu() { return {.kind = DeviceChoice::Kind::cpu}; }

DeviceChoice gpu_or_skip() {
  static const GpuList list = list_gpus();
  if (std::ranges::none_of(list.gpus, [](const Gpu& gpu) { return gpu.problem.empty(); }))
    SKIP("there is no usable GPU");
  return {.kind = DeviceChoice::Kind::cuda};
}

Primitive square(float half_side) {
  const float s = half_side;
  return {.triangles = {{0, 1, 2}, {0, 2, 3}},
          .positions = {{-s, -s, 0}, {s, -s, 0}, {s, s, 0}, {-s, s, 0}},
          .uvs = {{{{0, 1}, {1, 1}, {1, 0}, {0, 0}}}}};
}

Primitive level_square(float half_side, float height, bool facing_up) {
  Primitive shape = square(half_side);
  for (Float3& corner : shape.positions) corner = {corner[0], height, facing_up ? -corner[1] : corner[1]};
  return shape;
}

Primitive cube(Float3 half_sides) {
  Primitive shape;
  for (unsigned i = 0; i < 8; ++i) {
    const auto end = [&](unsigned axis) { return (i >> axis & 1U) != 0 ? half_sides[axis] : -half_sides[axis]; };
    shape.positions.push_back({end(0), end(1), end(2)});
  }
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    const std::uint32_t out = 1U << axis;
    const std::uint32_t u = 1U << (axis + 1) % 3;
    const std::uint32_t v = 1U << (axis + 2) % 3;
    shape.triangles.insert(shape.triangles.end(), {{0, v, u + v}, {0, u + v, u}, {out, out + u, 7}, {out, 7, out + v}});
  }
  return shape;
}

Primitive ball(int subdivisions, bool smooth) {
  // An icosahedron's faces are the triples of its corners that are an edge apart.
  const double golden = (1 + std::sqrt(5.0)) / 2;
  std::vector<Double3> corners;
  for (unsigned i = 0; i < 12; ++i) {
    Double3& corner = corners.emplace_back();
    corner[i / 4] = (i & 1U) != 0 ? 1 : -1;
    corner[(i / 4 + 1) % 3] = (i & 2U) != 0 ? golden : -golden;
    corner = unit(corner);
  }
  std::vector<std::array<Double3, 3>> faces;
  const auto adjacent = [](const Double3& a, const Double3& b) { return a != b && dot(a, b) > 0.4; };
  for (const Double3& a : corners) {
    for (const Double3& b : corners) {
      for (const Double3& c : corners) {
        const bool is_face = adjacent(a, b) && adjacent(b, c) && adjacent(c, a);
        if (is_face && a < b && a < c && dot(a, cross(b, c)) > 0) faces.push_back({a, b, c});
      }
    }
  }
  for (int level = 0; level < subdivisions; ++level) {
    for (const auto& [a, b, c] : std::exchange(faces, {})) {
      const Double3 ab = unit(a + b);
      const Double3 bc = unit(b + c);
      const Double3 ca = unit(c + a);
      faces.insert(faces.end(), {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}});
    }
  }
  Primitive shape;
  for (const auto& face : faces) {
    const auto first = static_cast<std::uint32_t>(shape.positions.size());
    shape.triangles.push_back({first, first + 1, first + 2});
    for (const Double3& corner : face) {
      shape.positions.push_back(narrow(corner));
      shape.uvs[0].push_back({shape.positions.back()[0], shape.positions.back()[1]});
    }
  }
  if (smooth) shape.normals = shape.positions;
  return shape;
}

Primitive reversed(Primitive shape) {
  for (auto& corners : shape.triangles) std::swap(corners[1], corners[2]);
  for (Float3& normal : shape.normals) normal = narrow(widen(normal) * -1);
  return shape;
}

Transform moved(const Double3& offset, const Double3& scale) {
  return from_columns({scale[0], 0, 0}, {0, scale[1], 0}, {0, 0, scale[2]}, offset);
}

Material lambert(float albedo) { return {.base_color = {albedo, albedo, albedo}, .metallic = 0, .specular = 0}; }

Material lamp(float radiance) {
  Material material = lambert(0);
  material.emission = {radiance, radiance, radiance};
  return material;
}

Material metal(float roughness) { return {.roughness = roughness}; }

Material glass(float roughness, float ior) {
  return {.metallic = 0, .roughness = roughness, .ior = ior, .transmission = 1, .solid = true};
}

void Shot::add(Primitive shape, const Material& material, const std::vector<Transform>& places) {
  shape.material = static_cast<std::uint32_t>(scene.materials.size());
  scene.materials.push_back(material);
  for (const Transform& place : places)
    scene.instances.push_back({static_cast<std::uint32_t>(scene.meshes.size()), place});
  scene.meshes.push_back({.primitives = {std::move(shape)}});
}

Texture Shot::add(Bitmap bitmap) {
  scene.bitmaps.push_back(std::move(bitmap));
  return {static_cast<std::uint32_t>(scene.bitmaps.size() - 1)};
}

void Shot::look(const Double3& eye, const Double3& target, double fov) {
  const Double3 forward = unit(target - eye);
  settings.camera = {.eye = eye,
                     .forward = forward,
                     .up = std::abs(forward[1]) > 0.99 ? Double3{0, 0, -1} : Double3{0, 1, 0},
                     .fov = fov};
}

Rendering Shot::render(const DeviceChoice& device, const Plan& plan) const {
  return Renderer(scene, lighting, device).render(settings, plan);
}

Image Shot::image(const DeviceChoice& device, std::uint64_t samples) const {
  Rendering rendering = render(device, {.samples = samples});
  for (const std::string& warning : rendering.warnings) CHECK(warning.find("not finite") == std::string::npos);
  return std::move(rendering.image);
}

double Shot::mean(const DeviceChoice& device, std::uint64_t samples) const {
  return mean_radiance(image(device, samples));
}

Shot furnace() { return {.lighting = {.sky_radiance = {1, 1, 1}}}; }

Shot matte_shot() {
  Shot shot{.lighting = {.sky_radiance = {0.2F, 0.3F, 0.4F}}, .settings = {.width = 33, .height = 19}};
  shot.look({0.5, 2, 6}, {0, 0.5, 0}, 40);
  Material red = lambert(0.2F);
  red.base_color[0] = 0.9F;
  shot.add(level_square(1.5F, 0), red);
  shot.add(level_square(1.5F, 0), lambert(0.8F));
  shot.add(level_square(6, 0), lambert(0.5F));
  shot.add(ball(2, true), lambert(0.7F), {moved({-1.5, 0.6, 0}, {0.6, 0.6, 0.6})});
  shot.add(cube({0.05F, 1, 2}), red, {moved({2.5, 1, 0})});
  shot.scene.lights = {
      {.intensity = {9, 8, 7}, .position = {1, 3, 1}},
      {.kind = Light::Kind::spot, .intensity = {9, 9, 20}, .position = {-2, 3, 0}, .direction = {0, -1, 0}},
      {.kind = Light::Kind::directional, .intensity = {0.3F, 0.3F, 0.2F}, .direction = {0.6F, -0.8F, 0}}};
  return shot;
}

static Shot rich_shot(bool with_glass) {
  Shot shot = matte_shot();
  std::vector<std::uint8_t> bytes(4 * 8 * 4);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::uint8_t>(i * i * 37 + i * 11);
  shot.lighting.sky_map = Bitmap{"", 8, 4, bytes};
  const Texture pattern = shot.add(*shot.lighting.sky_map);
  shot.add(ball(1, true),
           {.base_color_texture = pattern,
            .metallic = 0.5F,
            .roughness = 0.6F,
            .metallic_roughness_texture = pattern,
            .normal_texture = pattern,
            .normal_scale = 0.3F},
           {moved({0, 0.5, -1}, {0.5, 0.5, 0.5})});
  if (with_glass) shot.add(ball(1, true), glass(0.3F), {moved({1.2, 0.5, 0.5}, {0.5, 0.5, 0.5})});
  if (with_glass) shot.add(cube({0.3F, 0.3F, 0.3F}), glass(), {moved({0, 0.31, 1.5})});
  Material cut_out = lamp(2);
  cut_out.base_color_texture = cut_out.emission_texture = pattern;
  cut_out.alpha_mode = AlphaMode::mask;
  shot.add(square(), cut_out, {moved({0, 1.5, -2})});
  return shot;
}

Shot opaque_shot() { return rich_shot(false); }
Shot standard_shot() { return rich_shot(true); }

Shot smoky_shot() {
  Shot shot = standard_shot();
  const Transform box = moved({-1.2, 0.1, 1}, {1.2, 1.2, 1.2});
  const VoxelGrid puffs{{2, 2, 2}, 1, {0, 3, 1, 0.5F, 2, 0, 0, 4}};
  shot.scene.media = {
      {.extinction = {0.03F, 0.05F, 0.08F}, .anisotropy = 0.5F, .box = moved({-9, -9, -9}, {18, 18, 18})},
      {.albedo = {0.9F, 0.7F, 0.5F}, .emission = {0.5F, 0.1F, 0}, .box = box, .extinction_grid = puffs},
      {.extinction = {2, 3, 4}, .albedo = {0.9F, 0.9F, 0.8F}},
      {.extinction = {5, 8, 9}, .albedo = {0.95F, 0.8F, 0.7F}, .subsurface = true}};
  shot.scene.camera_medium = 0;
  shot.add(cube({0.6F, 0.6F, 0.6F}), {.media = MediumInterface{1, 0}, .null_surface = true}, {moved({-0.6, 0.7, 1.6})});
  Material bottle = glass();
  bottle.media = {2, 0};
  shot.add(ball(1, true), bottle, {moved({0.6, 0.5, 2}, {0.4, 0.4, 0.4})});
  Material skin = lambert(1);
  skin.diffuse_transmission = 1;
  skin.media = {3, 0};
  shot.add(ball(1, true), skin, {moved({0.3, 1.3, 1}, {0.3, 0.3, 0.3})});
  Material pane = glass();
  pane.solid = false;
  pane.base_color = {1, 0.7F, 0.5F};
  shot.add(level_square(1, 1.7F), pane, {moved({0, 0, 0.2})});
  return shot;
}

Shot general_shot() {
  Shot shot = standard_shot();
  Material veil = lambert(0.9F);
  veil.alpha = 0.4F;
  veil.alpha_mode = AlphaMode::blend;
  Primitive painted = ball(1, false);
  for (const Float3& corner : painted.positions)
    painted.colors.push_back({std::abs(corner[0]), std::abs(corner[1]), 0.5F, 1});
  const Transform twice = moved({-0.6, 0.5, 2}, {0.5, 0.4, 0.3});
  shot.add(painted, veil, {twice, twice, moved({-0.3, 0.6, 2.2}, {-0.4, 0.4, 0.4})});
  shot.add(cube(), lamp(6), {moved({-2, 2, 0}, {0.1, 0.2, 0.1}), moved({2, 2, 1}, {-0.1, 0.1, 0.1})});
  shot.add(ball(1, true),
           {.base_color = {0.8F, 0.3F, 0.2F},
            .metallic = 0.4F,
            .roughness = 0.4F,
            .clearcoat = 1,
            .clearcoat_roughness = 0.1F,
            .sheen_color = {0.5F, 0.5F, 0.9F},
            .sheen_roughness = 0.5F,
            .anisotropy = 0.1F},
           {moved({1, 0.4, 2.2}, {0.4, 0.4, 0.4})});
  Material tea = glass();
  tea.attenuation_color = {0.8F, 0.4F, 0.1F};
  tea.attenuation_distance = 0.5F;
  shot.add(ball(1, false), tea, {moved({-1.6, 0.4, 1.5}, {0.4, 0.4, 0.4})});
  shot.settings.aperture = 0.05;
  shot.settings.focus_distance = 5;
  shot.settings.filter = PixelFilter::gaussian;
  shot.settings.layers = {Layer::albedo, Layer::normal, Layer::depth};
  return shot;
}

Shot sided_shot() {
  Shot shot = matte_shot();
  shot.add(reversed(square()), lambert(0.9F), {moved({1, 1, 2})});
  shot.scene.materials.back().cull_back_faces = true;
  return shot;
}

Shot doubled_shot() {
  Shot shot = sided_shot();
  shot.add(square(), lambert(0.2F), {moved({-1, 1, 1})});
  shot.add(reversed(square()), lambert(0.7F), {moved({-1, 1, 1})});
  return shot;
}

Shot layered_shot() {
  Shot shot = general_shot();
  const auto small = [](const Double3& place, double size) { return std::vector{moved(place, {size, size, size})}; };
  Material one_sided = lambert(0.1F);
  one_sided.cull_back_faces = true;
  shot.add(reversed(ball(1, true)), one_sided, small({-1.5, 0.6, 0}, 0.7));
  shot.add(square(), lambert(0.9F), small({2, 0.6, 2}, 0.5));
  shot.add(reversed(square()), one_sided, small({2, 0.6, 2}, 0.5));
  Material decal = lambert(0.05F);
  decal.alpha = 0.6F;
  decal.alpha_mode = AlphaMode::blend;
  shot.add(level_square(0.7F, 0), decal, {moved({-2, 0, 2})});

  Material pane = glass();
  pane.solid = false;
  pane.base_color = {0.9F, 0.6F, 0.4F};
  pane.transmission = 0.9F;
  shot.add(level_square(2, 0), pane, {moved({0, 1.3, 0}), moved({0.5, 1.7, 1})});

  Material water = glass(0, 1.33F);
  water.attenuation_color = {0.7F, 0.9F, 0.95F};
  water.attenuation_distance = 1;
  shot.add(cube(), water, small({0.5, 2, 6}, 1));
  Material crystal = glass(0.2F, 1.8F);
  crystal.dispersion = 3;
  shot.add(cube(), crystal, small({0.5, 1.8, 4.875}, 0.125));
  shot.add(ball(1, true), crystal, small({0.2, 1.9, 5.1}, 0.15));

  shot.add(ball(1, true), {.metallic = 0.5F, .roughness = 0.3F, .iridescence = 1}, small({0.3, 0.3, 3}, 0.3));
  shot.add(square(), {.metallic = 0, .emission = {1, 1, 0}, .clearcoat = 1, .diffuse_transmission = 0.5F},
           small({-3, 1, -1}, 0.7));
  shot.add(square(), lambert(0.5F), small({0.6, 1.95, 5.7}, 0.05));
  shot.settings.camera.znear = 0.5;
  shot.settings.camera.zfar = 9;
  shot.settings.max_bounces = 6;
  return shot;
}

static Shot with_sized_lights(Shot shot) {
  constexpr auto area = Light::Kind::area;
  shot.scene.lights.insert(
      shot.scene.lights.end(),
      {{.kind = area, .intensity = {2, 1, 1}, .position = {0, 2.5F, 2}, .direction = {0, -1, 0}, .size = {6, 9}},
       {.kind = area, .intensity = {5, 9, 5}, .position = {1, 1, 1}, .direction = {-1, -1, 0}, .size = {0.2F, 0.3F}},
       {.kind = Light::Kind::directional, .direction = {1, -2, -1}, .angle = 0.7F}});
  return shot;
}

Shot soft_matte_shot() { return with_sized_lights(matte_shot()); }
Shot soft_layered_shot() { return with_sized_lights(layered_shot()); }

double mean_of(const Image& image, std::string_view channel) {
  REQUIRE(image.find(channel) != nullptr);
  const std::vector<float>& values = image.find(channel)->values;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Shot product_shot() {
  Shot shot = furnace();
  Material floor = lambert(0.5F);
  floor.shadow_catcher = true;
  shot.add(level_square(6, 0), floor);
  Material tinted = glass(0.2F);
  tinted.base_color = {1, 0.8F, 0.5F};
  shot.add(ball(1, true), glass(), {moved({-1.1, 1.01, 0})});
  shot.add(ball(1, true), tinted, {moved({1.1, 1.01, 0})});
  shot.add(cube({0.3F, 0.3F, 0.3F}), lambert(0.8F), {moved({0, 0.31, 1.5})});
  shot.add(level_square(1, 3.5F, false), lamp(2));
  shot.scene.lights = soft_matte_shot().scene.lights;
  shot.look({0, 2, 6}, {0, 0.8, 0}, 40);
  shot.settings.width = shot.settings.height = 16;
  shot.settings.transparent = shot.settings.shadow_catcher = shot.settings.transparent_glass = true;
  return shot;
}

float value_at(const Image& image, std::string_view channel, std::uint32_t x, std::uint32_t y) {
  REQUIRE(image.find(channel) != nullptr);
  return image.find(channel)->values.at(std::size_t{y} * image.width + x);
}

bool within_four_errors(const Image& image, double expected, double slack) {
  const std::vector<float>& variances = image.find("MeanVariance.G")->values;
  const double error =
      std::sqrt(std::accumulate(variances.begin(), variances.end(), 0.0)) / static_cast<double>(variances.size());
  UNSCOPED_INFO("mean " << mean_radiance(image) << ", standard error " << error << ", expected " << expected);
  return std::abs(mean_radiance(image) - expected) <= 4 * error + slack * expected;
}

}  // namespace warpath::test
