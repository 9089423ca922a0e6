#include <algorithm>

#include <fmt/ranges.h>

#include <warpath/error.h>
#include <warpath/request.h>

#include "host/import/load.h"
#include "host/render/file_setup.h"
#include "host/scene/animation/frames.h"

namespace warpath {

StagedScene load_staged(const SceneRequest& request) {
  std::vector<std::filesystem::path> files_read;
  return load_staged(request, files_read);
}

StagedScene load_staged(const SceneRequest& request, std::vector<std::filesystem::path>& files_read) {
  StagedScene staged{.lighting = request.lighting, .settings = request.settings};
  if (const auto& size = request.staging.size) validate(Settings{.width = (*size)[0], .height = (*size)[1]});
  SceneFile loaded =
      load_scene_file(request.file, with_needed_clip(request.load, request.settings, request.tour.frames), files_read);
  staged.scene = std::move(loaded.scene);
  const Staging staging = loaded.setup ? adopt_setup(std::move(*loaded.setup), request, staged) : request.staging;
  if (request.staging.sky_file) files_read.emplace_back(*request.staging.sky_file);
  staged.settings.transparent |= staged.settings.shadow_catcher || staged.settings.transparent_glass;
  staged.is_unlit = std::ranges::all_of(staged.scene.materials, &Material::unlit);
  staged.notes = stage(staging, request.tour, staged.scene, staged.lighting, staged.settings, staged.views);
  if (request.strict && !staged.scene.warnings.empty()) {
    throw Error(fmt::format("{}: {}; mend that, or leave out `SceneRequest::strict`", request.file.string(),
                            fmt::join(staged.scene.warnings, "; ")));
  }
  return staged;
}

}  // namespace warpath
