// The options that choose an animation's clip and its times.
#pragma once

#include <CLI/CLI.hpp>

#include <warpath/request.h>

namespace warpath::cli {

// Any of them but --fps reads the first clip, unless --animation names another. Without `frames`, there is no --frames.
void add_time_options(CLI::App& command, SceneRequest& scene, std::optional<FrameRange>* frames);

}  // namespace warpath::cli
