// A whole scene as plain data, pointing into memory that a backend owns.
#pragma once

#include "bvh/layout/view.h"
#include "megakernel/scene/features.h"
#include "megakernel/scene/light_records.h"
#include "megakernel/scene/material_records.h"
#include "megakernel/scene/mesh_records.h"
#include "megakernel/scene/motion_records.h"
#include "megakernel/scene/volume_records.h"

namespace warpath {

struct TextureSet {
  const TextureRecord* records;
  const std::uint8_t* texels;
  const float* srgb_to_linear;  // 256 values
};

// What rays need to know of the surfaces that coincide.
struct Overlaps {
  float wall_size;   // the longest edge of a decal or of a triangle under one
  float solid_size;  // the longest side of a nested solid's box

  // The glass table for a relative index of 1, with one for each of so many table::ior_step() on either side.
  std::int32_t relative_table, relative_steps;
};

// Surfaces of this size coincide at `point` if they are less than half of this apart.
WARPATH_FUNCTION float coincidence_gap(float size, Vec3 point) { return (size + max_component(abs(point))) * 0x1p-18F; }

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
  bool version_1;        // Settings::shading_version is 1
  Overlaps overlaps;
  Volumes volumes;
  SceneMotion motion;

  template <typename Kernel>
  WARPATH_FUNCTION bool has_volumes() const {
    return Kernel::has(feature::volumes) && (volumes.records != nullptr || volumes.has_segments);
  }

  template <typename Kernel>
  WARPATH_FUNCTION bool has_instances() const {
    return Kernel::has(feature::instances) && tree.placements != nullptr;
  }
};

}  // namespace warpath
