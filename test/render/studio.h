// Small scenes built in code, and rendering them on either kind of device.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include <catch2/catch_test_macros.hpp>

#include <warpath/render.h>

// One body, run as two tests: on the CPU, and on the GPU or else skipped. The body is given `device`.
#define DEVICE_TEST_CASE(name) WARPATH_DEVICE_TEST_CASE(name, INTERNAL_CATCH_UNIQUE_NAME(body))
#define WARPATH_DEVICE_TEST_CASE(name, body)                                  \
  static void body(const DeviceChoice& device);                               \
  TEST_CASE(name " (CPU)") { body(::warpath::test::cpu()); }                  \
  TEST_CASE(name " (GPU)", "[gpu]") { body(::warpath::test::gpu_or_skip()); } \
  static void body(const DeviceChoice& device)

namespace warpath::test {

DeviceChoice cpu();
DeviceChoice gpu_or_skip();

// Shapes about the origin, with their fronts outwards.
Primitive square(float half_side = 1);  // faces +Z; its UVs span the image
Primitive level_square(float half_side, float height, bool facing_up = true);
Primitive cube(Float3 half_sides = {1, 1, 1});
Primitive ball(int subdivisions, bool smooth);  // of radius 1 and 20 x 4^subdivisions faces
Primitive reversed(Primitive shape);

Transform moved(const Double3& offset, const Double3& scale = {1, 1, 1});

Material lambert(float albedo);
Material lamp(float radiance);  // black, and one-sided
Material metal(float roughness);
Material glass(float roughness = 0, float ior = 1.5F);

struct Shot {
  Scene scene;
  Lighting lighting;
  Settings settings{.width = 8, .height = 8, .camera = {.eye = {0, 0, 5}, .fov = 5}};

  // A mesh of its own, which is flattened if it has one place and instanced if it has more.
  void add(Primitive shape, const Material& material, const std::vector<Transform>& places = {{}});
  Texture add(Bitmap bitmap);
  void look(const Double3& eye, const Double3& target, double fov);

  Rendering render(const DeviceChoice& device, const Plan& plan) const;
  Image image(const DeviceChoice& device, std::uint64_t samples) const;
  double mean(const DeviceChoice& device, std::uint64_t samples) const;
};

// Under a constant sky of 1.
Shot furnace();

// Scenes for one kernel each, with coincident triangles of different colours. The last has instances with alpha.
Shot matte_shot();
Shot opaque_shot();
Shot standard_shot();
Shot general_shot();

// The first with a culled back face, and then with doubled faces too, which the lean kernels also serve.
Shot sided_shot();
Shot doubled_shot();

// With culling, clipping, doubled faces, decals, a hull, panes, nested solids around the camera, and every rare lobe.
Shot layered_shot();

// The first and the last of those with two area lights and a sun that has an angle. Some lie beyond panes or in water.
Shot soft_matte_shot();
Shot soft_layered_shot();

// The standard one in fog, with smoke in a null boundary, a pane, milk in glass and a random walk.
Shot smoky_shot();

// Clear, tinted and matte things on a shadow catcher, with transparent glass, an emitter and sized lights.
Shot product_shot();

float value_at(const Image& image, std::string_view channel, std::uint32_t x, std::uint32_t y);
double mean_of(const Image& image, std::string_view channel);

// By the image's own variance, with a floor of `slack` for rounding and for the model.
bool within_four_errors(const Image& image, double expected, double slack = 1e-4);

}  // namespace warpath::test
