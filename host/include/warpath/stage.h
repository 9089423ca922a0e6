// Turning a bare model into a picture: choosing a view, a size and a sky where the user and the file leave them open.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <warpath/settings.h>

namespace warpath {

enum class SkyPreset {
  neutral,  // grey, with a soft key light and a fill; the default
  studio,   // a dim room with soft boxes, which shows shape and gloss
};

// A homogeneous medium that fills the scene's bounds.
struct Fog {
  float extinction = 0;  // for each world unit
  Float3 albedo{0.9F, 0.9F, 0.9F};
  float anisotropy = 0;
};

// Each is named as its option. Points and directions are in world space, after `z_up` has turned the model.
struct Staging {
  std::optional<std::array<std::uint32_t, 2>> size;

  std::optional<std::string> camera;  // a name or, failing that, an index
  std::optional<Double3> eye, target, up;
  std::optional<double> fov;
  std::optional<double> orthographic_height;
  std::optional<double> focus_distance;  // else the target or, with a file's camera, the surface at the centre

  bool z_up = false;
  std::optional<std::array<double, 2>> orbit;  // degrees: azimuth from +Z towards +X, and elevation
  std::optional<double> zoom;
  bool ground = false;

  std::optional<std::filesystem::path> sky_file;
  std::optional<Float3> sky_radiance;
  std::optional<SkyPreset> sky_preset;  // of these three, the first that is given counts

  // The camera, the size and the focus in `settings` are the caller's, and stay unless a member above changes them.
  bool keep_view = false;

  bool no_culling = false;  // clears Material::cull_back_faces, so that every surface shows both sides

  bool normalize = false;  // calls normalize_scene() after `z_up`; points and poses are in the space that results

  std::vector<Light> lights;  // added to the scene's, in that same space

  std::optional<Fog> fog;  // takes the place of the vacuum, but for the insides of solids

  // Either implies `ground`. So does Settings::shadow_catcher, unless a material of the scene is a catcher already.
  std::optional<Float3> ground_color;     // linear; 0.5 if absent
  std::optional<float> ground_roughness;  // of a glossy floor, from 0 to 1; matte if absent
};

// Stands the scene up, adds its floor, and fills in the size, the camera, the focus and the sky.
// A sky that `lighting` already holds stays, unless `staging` names one. Returns notes on what was assumed. Throws if
// an index of the scene is out of range. A file's camera keeps its clipping planes only if it is not moved and they
// hide something, which adds to Scene::warnings. An animated scene is framed over its whole clip, and all else is
// decided from its pose at time 0.
std::vector<std::string> stage(const Staging& staging, Scene& scene, Lighting& lighting, Settings& settings);

// Frame n shows the time n / Settings::fps.
struct FrameRange {
  std::uint32_t first = 0;
  std::optional<std::uint32_t> last;  // it is included; if absent, the last frame within the clip
};

// Many views of one scene. With none of these, there is the one that Staging gives.
struct Tour {
  static constexpr std::uint32_t max_frames = 100000;

  bool all_cameras = false;
  std::vector<std::string> cameras;        // as in Staging::camera
  std::optional<std::uint32_t> turntable;  // frames in one turn about +Y, through the target or the model's centre

  // As for load_poses(). View i has the seed + i, and its own size unless Staging::size is given.
  std::optional<std::filesystem::path> poses;

  std::optional<FrameRange> frames;  // of Scene::animation, through the one view that Staging gives

  bool is_given() const { return all_cameras || !cameras.empty() || turntable || poses || frames; }
};

struct TourView {
  std::size_t number = 0;  // the index of the camera or the pose, or the frame
  Settings settings;
};

// As stage(), for each view of the tour. `settings` becomes the first of `views`.
std::vector<std::string> stage(const Staging& staging, const Tour& tour, Scene& scene, Lighting& lighting,
                               Settings& settings, std::vector<TourView>& views);

}  // namespace warpath
