// The G-buffer: its values, its ids, and the surfaces that its ray passes.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <warpath/names.h>

#include "host/compile/compiled_scene.h"
#include "host/image/gbuffer_channels.h"
#include "host/scene/transform.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Approx;
using Ids = std::array<std::uint32_t, 3>;

Shot with_all_layers(Shot shot) {
  for (const auto& [name, layer] : names_of(GBufferLayer{})) shot.settings.gbuffer.insert(layer);
  return shot;
}

float layer_at(const Image& image, const std::string& name, std::uint32_t x = 0, std::uint32_t y = 0) {
  return value_at(image, "GBuffer." + name, x, y);
}

Double3 gbuffer_vector_at(const Image& image, const std::string& name, std::uint32_t x, std::uint32_t y) {
  return {layer_at(image, name + ".X", x, y), layer_at(image, name + ".Y", x, y), layer_at(image, name + ".Z", x, y)};
}

// The instance, the material and the triangle.
Ids ids_at(const Image& image, std::size_t pixel = 0) {
  const auto id = [&](const char* name) { return image.find(name)->ids.at(pixel); };
  return {id("GBuffer.instance"), id("GBuffer.material"), id("GBuffer.triangle")};
}

// One pixel, which looks along -Z from 5 at a point beside the diagonal of square().
Shot probe() {
  Shot shot = furnace();
  shot.settings = {.width = 1, .height = 1, .camera = {.eye = {0.3, 0.1, 5}}};
  return with_all_layers(shot);
}

// Requires that each pixel's position lies on the triangle of the Scene that its ids name. Returns the instances seen.
std::size_t check_ids(const Scene& scene, const Image& image) {
  std::set<std::uint32_t> seen;
  for (std::uint32_t pixel = 0; pixel < image.width * image.height; ++pixel) {
    auto [instance, material, triangle] = ids_at(image, pixel);
    if (instance == 0) continue;
    seen.insert(instance);
    const Instance& placed = scene.instances.at(instance - 1);
    for (std::uint32_t mesh = 0; mesh < placed.mesh; ++mesh) {
      for (const Primitive& primitive : scene.meshes[mesh].primitives) triangle -= primitive.triangles.size();
    }
    const std::vector<Primitive>& primitives = scene.meshes[placed.mesh].primitives;
    std::size_t at = 0;
    while (triangle > primitives.at(at).triangles.size()) triangle -= primitives[at++].triangles.size();
    const Primitive& primitive = primitives[at];
    REQUIRE(material == primitive.material + 1);
    const auto corner = [&](std::size_t i) {
      return map_point(placed.to_world, widen(primitive.positions[primitive.triangles.at(triangle - 1)[i % 3]])) -
             gbuffer_vector_at(image, "position", pixel % image.width, pixel / image.width);
    };
    double parts = 0;
    for (std::size_t i = 0; i < 3; ++i) parts += length(cross(corner(i), corner(i + 1)));
    REQUIRE(parts == Approx(length(cross(corner(1) - corner(0), corner(2) - corner(0)))).epsilon(1e-3));
  }
  return seen.size();
}

std::vector<std::vector<float>> gbuffer_of(const Image& image) {
  std::vector<std::vector<float>> planes;
  for (const Channel& channel : image.channels) {
    if (is_gbuffer_channel(channel)) planes.push_back(channel.values);
  }
  return planes;
}

}  // namespace

DEVICE_TEST_CASE("Each layer has its surface's value at the pixel's centre, and all are 0 for a miss") {
  Shot shot = with_all_layers(furnace());
  shot.settings.camera.fov = 90;
  shot.settings.aperture = 0.5;
  shot.settings.filter = PixelFilter::gaussian;
  Primitive shape = square(3);
  shape.normals.assign(shape.positions.size(), {0, 0.6F, 0.8F});
  const Texture texture = shot.add({"", 1, 1, std::vector{0.5F, 0.5F, 0.25F, 1.0F}});
  const bool from_behind = GENERATE(false, true);
  shot.add(from_behind ? reversed(shape) : shape,
           {.base_color = {0.2F, 0.4F, 0.8F},
            .base_color_texture = texture,
            .metallic = 0.4F,
            .roughness = 0.6F,
            .metallic_roughness_texture = texture},
           {moved({0, 0, 1})});
  const Image image = shot.image(device, 1);

  const Double3 point{1.5, 2.5, 1};
  CHECK(layer_at(image, "depth", 5, 1) == Approx(4));
  CHECK(layer_at(image, "distance", 5, 1) == Approx(length(point - Double3{0, 0, 5})));
  CHECK(length(gbuffer_vector_at(image, "position", 5, 1) - point) < 1e-5);
  CHECK(length(gbuffer_vector_at(image, "geometric_normal", 5, 1) - Double3{0, 0, 1}) < 1e-6);
  CHECK(length(gbuffer_vector_at(image, "normal", 5, 1) - Double3{0, 0.6, 0.8}) < 1e-4);
  CHECK(length(gbuffer_vector_at(image, "camera_normal", 5, 1) - Double3{0, -0.6, -0.8}) < 1e-4);
  const std::pair<const char*, double> values[] = {{"albedo.R", 0.1}, {"albedo.B", 0.2}, {"roughness", 0.3},
                                                   {"metallic", 0.1}, {"uv.U", 0.75},    {"uv.V", 1.0 / 12},
                                                   {"instance", 1},   {"material", 1}};
  for (const auto& [name, value] : values) CHECK(layer_at(image, name, 5, 1) == Approx(value).margin(1e-5));
  const auto planes = gbuffer_of(image);
  REQUIRE(planes.size() == 28);
  for (const std::vector<float>& plane : planes) CHECK(plane[7] == 0);
}

DEVICE_TEST_CASE("The central ray stops at the first surface that the camera sees with an alpha of 0.5") {
  Shot shot = probe();
  shot.add(square(), lambert(0.5F));
  const auto depth_with = [&](const Primitive& shape, const Material& material, double z = 2) {
    Shot more = shot;
    more.add(shape, material, {moved({0, 0, z})});
    return layer_at(more.image(device, 1), "depth");
  };
  CHECK(depth_with(square(), {.alpha = 0.49F, .alpha_mode = AlphaMode::blend}) == Approx(5));
  CHECK(depth_with(square(), {.alpha = 0.5F, .alpha_mode = AlphaMode::blend}) == Approx(3));
  CHECK(depth_with(square(), {.alpha = 0.7F, .alpha_mode = AlphaMode::mask, .alpha_cutoff = 0.8F}) == Approx(5));
  CHECK(depth_with(square(), {.metallic = 0, .roughness = 0, .transmission = 1}) == Approx(3));
  CHECK(depth_with(square(), {.cull_back_faces = true}) == Approx(3));
  CHECK(depth_with(reversed(square()), {.cull_back_faces = true}) == Approx(5));
  shot.settings.camera.znear = 3.5;
  CHECK(depth_with(square(), {}) == Approx(5));
  shot.settings.camera.zfar = 4.5;
  CHECK(depth_with(square(), {}) == 0);
  CHECK(depth_with(square(), {}, 1) == Approx(4));
}

DEVICE_TEST_CASE("A decal lies before its wall at the wall's depth, and a doubled face shows its front") {
  Shot shot = probe();
  shot.add(square(40), lambert(0.5F));
  shot.add(square(), {.alpha_mode = AlphaMode::mask});
  const Image image = shot.image(device, 1);
  CHECK(ids_at(image)[0] == 2);
  CHECK(layer_at(image, "depth") == Approx(5).margin(2e-6).epsilon(0));

  Shot doubled = probe();
  doubled.add(reversed(square()), lambert(0.2F));
  doubled.add(square(), lambert(0.7F));
  CHECK(ids_at(doubled.image(device, 1))[1] == 2);
}

DEVICE_TEST_CASE("Ids follow the scene's order through instancing, flattening and edits") {
  Shot shot = with_all_layers(general_shot());
  const bool is_flattened = GENERATE(false, true);
  if (is_flattened) shot.add(ball(5, false), lambert(0.5F), {moved({0, 0, 99})});
  shot.scene.meshes[3].primitives.push_back(cube({0.2F, 2, 0.2F}));
  REQUIRE(compile_scene(shot.scene, shot.lighting).geometry.instances.empty() == is_flattened);
  shot.scene.materials[shot.scene.meshes[shot.scene.instances[10].mesh].primitives[0].material].alpha = 0.9F;
  shot.settings.width = shot.settings.height = 64;
  shot.settings.camera.fov = 60;
  Context context(device);
  DeviceScene scene(context, shot.scene, shot.lighting);
  Film film(context, {shot.settings});
  context.render(scene, film, {.samples = 1});
  CHECK(check_ids(shot.scene, film.image()) >= 12);

  shot.scene.materials[4].emission = {1, 1, 1};
  scene.set_materials(shot.scene.materials);
  context.render(scene, film, {.samples = 1});
  CHECK(check_ids(shot.scene, film.image()) >= 12);
}

DEVICE_TEST_CASE("Triangles keep their ids when the compiler splits or drops some") {
  Shot shot = with_all_layers(furnace());
  Primitive floor = level_square(1e5F, 0);
  Primitive dot = ball(2, false);
  for (Primitive* shape : {&floor, &dot}) shape->triangles.insert(shape->triangles.begin() + 1, {0, 0, 0});
  shot.add(floor, lambert(0.5F));
  shot.add(dot, lambert(0.5F), {moved({0, 0.01, 0}, {0.01, 0.01, 0.01})});
  shot.look({0, 0.06, 0.04}, {}, 35);
  shot.settings.width = shot.settings.height = 24;
  const CompiledGeometry geometry = compile_scene(shot.scene, shot.lighting).geometry;
  REQUIRE((geometry.is_refined && geometry.collapsed_triangles >= 2));
  CHECK(check_ids(shot.scene, shot.image(device, 1)) == 2);
}

DEVICE_TEST_CASE("Materials take the ids that the scene lists, and then the next free ones") {
  Shot shot = probe();
  shot.add(square(), lambert(0.5F));
  shot.scene.material_ids = {7};
  CHECK(ids_at(shot.image(device, 1))[1] == 7);
  shot.add(square(), lambert(0.5F), {moved({0, 0, 1})});
  CHECK(ids_at(shot.image(device, 1))[1] == 8);
}

DEVICE_TEST_CASE("The G-buffer changes no sample, and is the same for any tree, batch, crop and seed") {
  const Image plain = layered_shot().image(device, 2);
  Shot shot = with_all_layers(layered_shot());
  const Image expected = shot.image(device, 2);
  CHECK(pixel_hash(expected) == pixel_hash(plain));
  CHECK(expected.provenance->settings == plain.provenance->settings);
  for (const TreeLayout layout : {TreeLayout::bvh2, TreeLayout::bvh8})
    CHECK(gbuffer_of(shot.render(device, {.samples = 1, .tuning = {.layout = layout}}).image) == gbuffer_of(expected));

  std::vector<Settings> views(2, shot.settings);
  views[0].camera.eye[0] += 1;
  views[1].seed = 9;
  Context context(device);
  DeviceScene scene(context, shot.scene, shot.lighting);
  Film film(context, views);
  context.render(scene, film, {.samples = 1});
  CHECK(gbuffer_of(film.image(1)) == gbuffer_of(expected));

  shot.settings.crop = {9, 10, 5, 3};
  CHECK(layer_at(shot.image(device, 1), "depth", 4, 2) == layer_at(expected, "depth", 13, 12));
}

DEVICE_TEST_CASE("A checkpoint gains a G-buffer when it is resumed, also if it is complete") {
  const Shot shot = with_all_layers(matte_shot());
  const bool has_sums = GENERATE(false, true);
  const Image checkpoint = matte_shot().render(device, {.samples = 2, .keep_sums = has_sums}).image;
  const Image resumed = shot.render(device, {.samples = 2, .resume = &checkpoint}).image;
  CHECK(pixel_hash(resumed) == pixel_hash(checkpoint));
  CHECK(gbuffer_of(resumed) == gbuffer_of(shot.image(device, 1)));
}

DEVICE_TEST_CASE("Far from zero, depth is precise and positions are in world space") {
  Shot shot = probe();
  shot.scene.origin = {4e6, 0, 4e6};
  shot.add(square(), lambert(0.5F), {moved({4e6, 0, 4e6 + 0.01})});
  shot.settings.camera.eye = shot.settings.camera.eye + shot.scene.origin;
  const Image image = shot.image(device, 1);
  CHECK(layer_at(image, "depth") == Approx(4.99).epsilon(1e-6));
  CHECK(layer_at(image, "position.X") == Approx(4e6).epsilon(1e-6));
}

TEST_CASE("The CPU's G-buffer can be cancelled") {
  Shot shot = probe();
  shot.add(square(9), lambert(0.5F));
  shot.settings = {.width = 256, .height = 256, .camera = shot.settings.camera, .gbuffer = {GBufferLayer::depth}};
  DeviceChoice device = cpu();
  device.threads = 1;
  int asked = 0;
  const Rendering rendering = shot.render(device, {.cancelled = [&] { return ++asked == 1; }});
  CHECK((rendering.ending == Ending::cancelled && rendering.samples == 0));
  CHECK((layer_at(rendering.image, "depth") > 0 && layer_at(rendering.image, "depth", 255, 255) == 0));
}

}  // namespace warpath::test
