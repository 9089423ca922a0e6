// Repairs a reader's scene so that it meets load_scene's contract, and counts the changes in warnings.
//
// A reader's indices are in range, but its numbers may be anything, and its bitmaps may have a width of 0.
#pragma once

#include <warpath/scene.h>

#include "host/import/warnings.h"

namespace warpath::import {

// All the steps below, in the order in which they depend on each other, and then it sets Scene::origin. Throws if
// faults leave nothing to draw.
void repair(Scene& scene, Warnings& warnings);

// Brings values into their ranges, and drops textures that have no texels.
void repair_materials(Scene& scene, Warnings& warnings);

void repair_cameras_and_lights(Scene& scene, Warnings& warnings);

// Drops triangles with no area or a vertex out of bounds, and repairs the attributes of the rest. An instance that
// cannot be inverted, or that carries vertices out of bounds, gets a mesh of its own in world space or is dropped.
void repair_geometry(Scene& scene, Warnings& warnings);

// Gives each primitive exactly the UV sets and tangents that its material reads.
void match_attributes(Scene& scene, Warnings& warnings);

// Drops empty primitives and meshes, and then the meshes, materials and bitmaps that nothing refers to.
void drop_unused(Scene& scene);

}  // namespace warpath::import
