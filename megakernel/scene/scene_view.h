// A whole scene as plain data, pointing into memory that a backend owns.
#pragma once

#include "bvh/layout/view.h"
#include "megakernel/scene/features.h"
#include "megakernel/scene/light_records.h"
#include "megakernel/scene/material_records.h"
#include "megakernel/scene/mesh_records.h"

namespace warpath {

struct TextureSet {
  const TextureRecord* records;
  const std::uint8_t* texels;
  const float* srgb_to_linear;  // 256 values
};

struct SceneView {
  bvh::View tree;
  const TriangleAttributes* triangles;
  const Vertex* vertices;
  const VertexExtra* extras;
  const MaterialRecord* materials;
  const AlbedoTable* tables;
  TextureSet textures;
  Lights lights;
  Sky sky;
  bool rays_find_light;  // false if only punctual lights shine, so that a path's last bounce need not be traced

  template <typename Kernel>
  WARPATH_FUNCTION bool has_instances() const {
    return Kernel::has(feature::instances) && tree.placements != nullptr;
  }
};

}  // namespace warpath
