// Loading a scene together with the sky, film and samples that a pbrt or Mitsuba file gives it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include <warpath/settings.h>

namespace warpath {

// How the file asks to be rendered. What it leaves open has the default of the program that it was written for.
struct RenderSetup {
  Lighting lighting;  // the sky, which is black if the file has none
  Settings settings;  // with the scene's first camera, if it has one
  std::uint64_t samples = 0;

  // The file names a light or an emitter, even a black one. If not, it gets the default sky.
  bool has_lights = false;
};

struct SceneFile {
  Scene scene;
  std::optional<RenderSetup> setup;  // only pbrt and Mitsuba scenes have one
};

// As load_scene(), which gives the scene alone.
SceneFile load_scene_file(const std::filesystem::path& file, const LoadOptions& options = {});

}  // namespace warpath
