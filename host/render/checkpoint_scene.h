// Resuming a checkpoint of an earlier version, which may have staged or read the same file differently.
#pragma once

#include <string>
#include <vector>

#include <warpath/image.h>
#include <warpath/request.h>

namespace warpath {

// Under `resume` with no sky given, the first of these files that exists decides whether the neutral sky is added. In a
// team, every rank calls it.
void adopt_checkpoint_sky(const RenderRequest& request, const std::vector<std::string>& checkpoints, Team* team,
                          StagedScene& staged);

// A checkpoint that was made without culling or clipping goes on without them. Returns a warning for each that is left
// out. The scene culls again in its next render; the film's view loses its planes. In a team, every rank calls it.
std::vector<std::string> adopt_checkpoint_visibility(const Plan& plan, Team* team, DeviceScene::State& scene,
                                                     Film::State& film);

// Throws if the checkpoint is of another scene and one of Scene::corrections may be the cause.
void refuse_corrected_scene(const Image& checkpoint, const std::string& name, const Provenance& current,
                            const std::vector<std::string>& corrections);

}  // namespace warpath
