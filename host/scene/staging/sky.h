// Choosing the sky.
#pragma once

#include <string>
#include <vector>

#include <warpath/stage.h>

namespace warpath {

// Whether the caller has chosen a sky, or none, so that the rule below does not apply.
bool sky_is_given(const Staging& staging, const Lighting& lighting);

// Fills in the sky that `staging` names. If none is given, a scene that does not light itself gets the neutral sky, and
// a note says which was done.
void choose_sky(const Staging& staging, const Scene& scene, Lighting& lighting, std::vector<std::string>& notes);

// For a checkpoint that had a sky or none, after choose_sky() has applied its rule. Where version 0.1 chose as the
// checkpoint did, and today's rule does not, this goes back to that choice and replaces the note.
void keep_checkpoint_sky(bool had_sky, const Scene& scene, Lighting& lighting, std::vector<std::string>& notes);

}  // namespace warpath
