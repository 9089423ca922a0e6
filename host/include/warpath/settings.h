// All that changes a picture besides its scene. Nothing here changes with the number of samples.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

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

  // In pixels, to where the same point of the surface is 1 / Settings::fps later, or earlier. It is 0 if the point is
  // then behind the camera, or its instance is hidden.
  flow,
  flow_backward,
};

// Whether a pilot learns where each region's light comes from. `automatic` keeps what it learns only if that pays.
enum class Guiding { automatic, on, off };

enum class Roulette {
  automatic,   // ends a path only once it has grown dim
  throughput,  // from the third bounce on, a path survives with the probability of its throughput
  off,
};

enum class Sequence { sobol, white };

// How light is found: by both kinds of sample under multiple importance sampling, or by one kind wherever it can.
enum class Strategy { mis, lights, bsdf };

// Every choice here converges to the same picture. docs/sampling.md describes them.
struct Sampling {
  Guiding guiding = Guiding::automatic;
  Roulette roulette = Roulette::automatic;
  Sequence sequence = Sequence::sobol;
  Strategy strategy = Strategy::mis;

  bool operator==(const Sampling&) const = default;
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
  static constexpr std::size_t max_shutter_cameras = 1024;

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

  Sampling sampling;

  // In seconds. Scene::animation is posed at `time`, and so is a camera that has a node. The G-buffer shows that
  // instant.
  double time = 0;
  double shutter = 0;  // it is open for so long from `time`
  double fps = 24;     // for the flow

  // The motion of a camera that has no node. It passes these at equal steps, and reaches the last as the shutter
  // closes.
  std::vector<Camera> shutter_cameras;
  std::optional<Camera> next_camera, previous_camera;  // for the flow; if absent, `camera`

  std::uint32_t world = 0;  // see DeviceScene::set_worlds()

  // Both need `transparent`. docs/product-shots.md describes them.
  bool shadow_catcher = false;     // the camera sees a Material::shadow_catcher only as the shadows on it, in alpha
  bool transparent_glass = false;  // smooth glass lowers alpha, where it would show the sky or a shadow catcher

  // The flow leads to `next_camera` and `previous_camera` at this same `time`, as between the views of a turntable.
  bool flow_holds_time = false;
};

// Throws, naming the setting, unless it can be rendered.
void validate(const Settings& settings);

}  // namespace warpath
