// Scenes made of arrays or of other scenes, and a scene as arrays. Nothing here knows of Python. Each function throws
// an Error if its arguments make no scene.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include <warpath/scene.h>

namespace warpath::python {

// One instance of one mesh. Unlike a reader, this drops no triangle, so the ids of the G-buffer follow the caller's.
// `primitive` has all but its positions, which are given in double so that a model far from zero keeps its detail.
Scene scene_of_primitive(Primitive primitive, std::span<const Double3> positions, const Material& material,
                         std::vector<Bitmap> bitmaps, std::vector<Medium> media);

struct Placement {
  const Scene* scene;
  Transform to_world;
};

// Instances keep the order of `placements`. A scene that is placed twice has its meshes and materials stored once,
// unless it has a medium with a box, which moves with each. The first camera medium counts.
// A scene's material ids follow the greatest id of the scenes before it.
// Lights and cameras are moved as a glTF node moves them: intensities and distances within materials do not change.
Scene combine(std::span<const Placement> placements);

// Every instance's triangles, in world space. An attribute is empty if no primitive has it.
struct WorldMesh {
  std::vector<Double3> vertices;
  std::vector<std::array<std::int64_t, 3>> faces;  // anticlockwise from the front, also where an instance mirrors
  std::vector<Float3> normals;                     // zero where a primitive has none
  std::vector<Float2> uvs;                         // likewise
  std::vector<Float4> colors;                      // white there
  std::vector<std::int32_t> instance, material, triangle;  // of each face, as the G-buffer counts them
};

WorldMesh flatten(const Scene& scene);

// `materials` are to replace the scene's, by index. Throws unless their primitives have the UVs and tangents that they
// read.
void require_attributes(const Scene& scene, const std::map<std::uint32_t, Material>& materials);

}  // namespace warpath::python
