// Merges what a pbrt or Mitsuba scene asks for into a request, whose own choices win.
#pragma once

#include <warpath/request.h>
#include <warpath/scene_file.h>

namespace warpath {

// Fills in `staged`, which holds the file's scene and the request's lighting and settings. Returns the request's
// staging with the file's size, focus and sky where it has none.
Staging adopt_setup(RenderSetup setup, const SceneRequest& request, StagedScene& staged);

// The request's samples for each pixel, unless it leaves them to the scene's file.
std::optional<std::uint64_t> samples_for(const RenderRequest& request, const StagedScene& staged);

}  // namespace warpath
