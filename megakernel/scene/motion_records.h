// What moves while the shutter is open, and the worlds of a scene, as the device reads them.
//
// Time runs from 0 to 1 over the shutter. A motion is stored as keys at equal steps and is linear between them, and
// the host takes enough keys that a rotation keeps to its arc. The top level's boxes hold all the keys, and its
// placements are those of time 0.
//
// Small triangles move by many times their size, so boxes around their whole motion would overlap heavily. The meshes
// that deform therefore have a copy of their trees for each key, called a slice. Its triangles are the key's, and its
// boxes hold them until the next key. The top level refers to the first slice.
#pragma once

#include "bvh/math/geometry.h"

namespace warpath {

struct SceneView;

struct alignas(16) VertexKey {
  Vec3 position;         // in its mesh's space
  std::uint32_t normal;  // as in Vertex
};
static_assert(sizeof(VertexKey) == 16);

struct SceneMotion {
  // By vertex and then by key. The vertices of meshes that deform come first in SceneView::vertices.
  const VertexKey* vertex_keys;
  std::uint32_t vertex_segments;  // one less than the keys

  // As references. The slices follow all other rows. With a stride of 0, there are none.
  std::uint32_t first_slice, slice_stride;

  // Null, or copies of the scene with a tree, lights or a sky of their own: one for each world, or else one for each of
  // `instants` equal parts of the shutter's time.
  std::uint32_t instants;
  const SceneView* variants;

  bool blurs;  // some geometry or light moves

  WARPATH_FUNCTION bool has_worlds() const { return variants != nullptr && instants == 0; }
  WARPATH_FUNCTION bool is_sliced(std::uint32_t reference) const {
    return slice_stride > 0 && reference >= first_slice;
  }
};

// A point between the key `first` and the next.
struct KeyPlace {
  std::uint32_t first;
  float share;

  // With no segments, it is the first key.
  static WARPATH_FUNCTION KeyPlace of(float time, std::uint32_t segments) {
    const float place = time * static_cast<float>(segments);
    const std::uint32_t first = min(static_cast<std::uint32_t>(place), segments - 1);
    return {first, place - static_cast<float>(first)};
  }
};

// A hidden instance is left out of the top level. A ray that enters it all the same finds it this far away.
inline constexpr float hidden_distance = 0x1p39F;

WARPATH_FUNCTION Placement hidden_placement() {
  const Matrix3 identity{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  return {identity, {hidden_distance, -0.61F * hidden_distance, 0.37F * hidden_distance}, identity};
}

WARPATH_FUNCTION bool is_hidden(const Placement& placement) { return placement.translation.x == hidden_distance; }

}  // namespace warpath
