// What the readers of pbrt and Mitsuba make of a file, and its assembly into a scene.
#pragma once

#include <set>

#include <warpath/scene_file.h>

#include "host/import/description/appearance.h"
#include "host/import/description/media.h"
#include "host/import/description/shapes.h"
#include "host/import/description/sky.h"
#include "host/import/description/transforms.h"

namespace warpath::import {

struct Shape {
  Location where;
  std::string name;
  Geometry geometry;
  Transform to_world;  // or to its group
  const Appearance* appearance = nullptr;
  bool is_reversed = false;
  double power = 0;  // above 0, it scales the emission to this flux, from each triangle of a mesh
};

struct ShapeGroup {
  std::string name;
  std::vector<Shape> shapes;
  std::vector<Transform> placements;
};

// A camera that looks along +Z, with +X to the right of its picture and +Y up.
struct Projection {
  std::string name;
  Transform to_world;
  bool is_orthographic = false;
  std::array<double, 4> window{};  // left, right, bottom and top of what it sees, at a depth of 1
  double near = 0;
  double far = HUGE_VAL;
  std::uint32_t width = 1;  // of its film
  std::uint32_t height = 1;
};

struct Description {
  std::vector<Shape> shapes;
  std::vector<ShapeGroup> groups;
  std::vector<Light> lights;
  std::vector<SkyLayer> sky;
  std::vector<Projection> cameras;
  MediumList media;
  std::optional<std::uint32_t> camera_medium;
  Settings settings{.single_scatter = true};
  std::uint64_t samples = 1;
  bool has_lights = false;              // as in RenderSetup
  std::array<Float2, 3> default_uvs{};  // of each triangle of a mesh that has none

  // Equal appearances share a material.
  const Appearance* share(Appearance appearance) { return &*appearances.insert(std::move(appearance)).first; }
  std::set<Appearance> appearances;

  void add_sky(const Location& where, const SkyLayer& layer);

  // These set the filter that is nearest to the file's, with a warning if it differs. `deviation` is in pixels.
  void set_filter(const Entity& filter, PixelFilter shape, double deviation, Sources& sources);
  void set_filter_with_negative_lobes(const Entity& filter, Sources& sources);

  // The lengths are in the camera's space. A radius of 0 leaves the pinhole.
  void set_lens(const Transform& to_world, double radius, double focus_distance);

  // Throws unless the size is within the limits.
  void set_size(const Location& where, std::uint32_t width, std::uint32_t height);
};

Light point_light(const Double3& position, const Double3& intensity);

// `direction` is the way the light travels.
Light directional_light(const Double3& direction, const Double3& irradiance);

// Angles are in degrees from the axis. Between them, the file's curve has the mean `falloff` over the solid angle. The
// inner cone is moved so that Light's curve gives the same power.
Light spot_light(const Light& point, const Double3& direction, double inner, double outer, double falloff);

// A Light's cone is round, and at most a half space.
void warn_of_spot(const Location& where, const Transform& to_world, double outer, Sources& sources);

// Gives the appearance its two sides' media, unless both are a vacuum. Without opacity, it then is a null surface.
void set_media(Appearance& appearance, const MediumInterface& sides, const Location& where, Sources& sources);

// Material's alpha dims its emission, so it cannot be 0 for an emitter.
inline constexpr const char* passable_emitter_warning = "an emitter that rays pass through becomes opaque";

// Reads the meshes and images. If the first camera's picture is a mirror image of a right-handed camera's, the whole
// scene is mirrored in x. The result is not yet repaired.
SceneFile assemble(Description description, Sources& sources);

}  // namespace warpath::import
