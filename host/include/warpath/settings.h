// All that changes a picture besides its scene. Nothing here changes with the number of samples.
#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include <warpath/scene.h>

namespace warpath {

struct Lighting {
  // A latitude-longitude map whose top row is +Y, oriented as in Mitsuba 3. Integer texels are sRGB.
  std::optional<Bitmap> sky_map;
  Float3 sky_radiance{0, 0, 0};  // counts only without a map
  float sky_scale = 1;
  float sky_rotation = 0;  // degrees about +Y, anticlockwise from above
  float light_scale = 1;   // multiplies the punctual lights
};

enum class PixelFilter {
  box,              // covers exactly one pixel
  gaussian,         // a deviation of half a pixel, cut off at two
  blackman_harris,  // three pixels wide
  tent,             // two pixels wide
};

// Averaged over a pixel's samples, like its colour. A ray that meets nothing adds zero.
enum class Layer {
  albedo,
  normal,    // the shading normal in world space, turned to the viewer
  depth,     // the distance from the eye
  position,  // in world space
  alpha,
};

// From the one ray through a pixel's centre and the middle of the lens, at the first surface whose alpha is 0.5 or
// more. All are 0 where there is none. Normals have unit length and are turned to the viewer.
enum class GBufferLayer {
  depth,     // along the camera's axis
  distance,  // from the eye; for an orthographic camera, the depth
  position,  // in world space, as are the next two
  normal,    // the shading normal, with any normal map
  geometric_normal,
  camera_normal,  // `normal` in OpenCV's camera axes: +X right, +Y down, +Z ahead
  albedo,         // the base colour
  roughness,
  metallic,
  uv,        // the first set
  instance,  // 1 + the index in Scene::instances
  material,  // see Scene::material_ids
  triangle,  // from 1, through Scene::meshes and their primitives in order
};

// In pixels, from the frame's top left.
struct Crop {
  std::uint32_t left = 0;
  std::uint32_t top = 0;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
};

struct Settings {
  static constexpr std::uint32_t max_side = 65536;
  static constexpr std::uint64_t max_pixels = std::uint64_t{1} << 28;
  static constexpr std::uint32_t most_bounces = 1000000;

  std::uint32_t width = 1280;
  std::uint32_t height = 720;
  std::optional<Crop> crop;  // its pixels have the bits that they have in the whole frame

  Camera camera;        // its aspect is not used: without intrinsics, pixels are square
  double aperture = 0;  // the radius of a thin lens
  double focus_distance = 1;
  PixelFilter filter = PixelFilter::box;

  std::uint64_t seed = 0;
  std::uint32_t max_bounces = 1024;  // 0 shows emitters and sky, and 1 adds direct light
  std::optional<float> clamp;        // on the strongest channel of a sample
  bool single_scatter = false;       // leaves out the light that microfacets reflect more than once
  bool transparent = false;          // the camera does not see the sky; implies Layer::alpha
  std::set<Layer> layers;

  // 1 shades as warpath 0.1 did, for finishing a render that it began. docs/materials.md lists the differences.
  std::uint32_t shading_version = 2;

  std::set<GBufferLayer> gbuffer;  // changes no sample, so a checkpoint may be resumed with other layers
};

// Throws, naming the setting, unless it can be rendered.
void validate(const Settings& settings);

}  // namespace warpath
