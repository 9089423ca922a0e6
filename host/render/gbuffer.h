// A film's G-buffer, which lies on the first device of rank 0.
#pragma once

#include <functional>

#include "host/render/film_state.h"

namespace warpath {

// Of all the views.
std::uint64_t gbuffer_bytes(std::span<const Settings> views);

// Fills `film.gbuffer`. `views` is on the first device, where the scene is resident with its tree. A GPU takes one
// launch. Outside a team, the CPU asks `cancelled` now and then; if that stops it, the rest is 0, and it returns false.
bool trace_gbuffer(DeviceScene::State& scene, const RenderView& views, Film::State& film,
                   const std::function<bool()>& cancelled);

// Copies the view's layers to the host. They replace any G-buffer that the image has.
void add_gbuffer_channels(const Film::State& film, std::size_t view, Image& image);

}  // namespace warpath
