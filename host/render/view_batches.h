// Batches of views that share launches: how many views may, and what each one's part of the work was.
#pragma once

#include "host/compile/compiled_scene.h"
#include "host/render/context_state.h"

namespace warpath {

// The most views of that size for one batch, on every device and rank. May be 0. In a team, every rank calls it.
std::uint64_t max_views_in_batch(Context::State& context, const CompiledScene& scene, const Settings& view,
                                 std::uint64_t samples);

// What a batch's Rendering says of one of its views, whose image is `image`.
Rendering share_of(Rendering batch, Image image, std::size_t view, std::size_t views);

}  // namespace warpath
