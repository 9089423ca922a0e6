// Keeps the precision of a model that lies far from the origin, such as a scan in map coordinates.
//
// Its positions are stored as floats relative to a point near it, and its instance adds that point back in double.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <warpath/scene.h>

namespace warpath::import {

// A point in the middle of the model, if rounding to float would visibly distort it and recentring helps. Otherwise
// zero, so that an ordinary model keeps its file's coordinates. `corners` lists the faces' indices into `positions`.
Double3 choose_local_origin(std::span<const Double3> positions, std::span<const std::uint32_t> corners);

std::vector<Float3> to_local(const Double3& origin, std::span<const Double3> positions);

// Whether floats at `position` are too coarse for an object of this size.
bool needs_local_origin(const Double3& position, double size);

// For Scene::origin: the same, in world space, and also for a scene so far out that rays could not start close to its
// surfaces. A float holds the result exactly. Every mesh must have triangles.
Double3 choose_scene_origin(const Scene& scene);

// Joints move vertices to floats in the space of the animation's root nodes. This moves that space to Scene::origin,
// and leaves everything where it is in the world.
void recentre_skins(Scene& scene);

inline constexpr const char* local_origin_correction = "geometry far from the origin keeps its precision";

}  // namespace warpath::import
