// What a pilot has learned about the light in each region of a view's scene, as the device reads it. It is frozen
// before the render uses it. docs/sampling.md describes the method.
#pragma once

#include "megakernel/scene/light_records.h"

namespace warpath {

// A CDF in 16 bits. It ends at `total`.
template <std::uint32_t count>
struct ShortCdf {
  static constexpr float total = 32768;

  std::uint16_t values[count];

  WARPATH_FUNCTION float below(std::uint32_t index) const {
    return index == 0 ? 0 : static_cast<float>(values[index - 1]) * (1 / total);
  }
  WARPATH_FUNCTION float pmf(std::uint32_t index) const { return below(index + 1) - below(index); }
};

// A piecewise constant distribution over the octahedral map of the sphere. No bin is empty.
struct DirectionTable {
  static constexpr std::uint32_t side = 32;

  ShortCdf<side> rows;
  ShortCdf<side> columns[side];
};

// The groups of lights among which a cell chooses. The rest are subtrees of the light tree.
namespace light_group {

inline constexpr std::uint32_t sky_map = 0;    // the sky, sampled by its radiance
inline constexpr std::uint32_t sky_table = 1;  // the sky, sampled by GuideCell::sky
inline constexpr std::uint32_t directional = 2;
inline constexpr std::uint32_t sized = 3;
inline constexpr std::uint32_t first_subtree = 4;
inline constexpr std::uint32_t none = 31;  // no light sample, where bounce rays bring nearly all the noise
inline constexpr std::uint32_t count = 32;

}  // namespace light_group

// The surfaces within one cube of space that face one way.
struct alignas(16) GuideCell {
  ShortCdf<light_group::count> groups;
  DirectionTable sky;      // the parts of the sky that reach it
  DirectionTable bounces;  // the light that bounce rays find
  float bounce_share;      // of a diffuse surface's bounces that follow `bounces`
  float padding[15];       // so that no CDF straddles two cache lines
};
static_assert(sizeof(GuideCell) % 64 == 0);

// A cut through the top of the light tree.
struct LightCut {
  static constexpr std::uint32_t max_depth = 8;

  struct Subtree {
    LightReference root;
    std::uint32_t depth;
  };

  Subtree subtrees[light_group::count];          // by group
  std::uint8_t group_of_trail[1U << max_depth];  // by a LightTrail's lowest bits
};

// Finds a view's cells, in a hash table of cubes of three sizes. The smallest cube that it holds counts.
struct alignas(16) GuideGrid {
  static constexpr std::uint32_t levels = 3;
  static constexpr std::uint32_t facings = 7;  // along or against each axis, and both ways

  Vec3 origin;
  float inverse_size;  // of the smallest cubes

  // A slot is zero, or a key's upper 16 bits above a cell's number. Numbers below `facings` are the cells of all
  // points that lie in no cube.
  std::uint32_t first_slot, slot_mask;
  std::uint32_t first_cell;
  std::uint32_t first_sample;  // earlier samples of a pixel are not guided
};

struct Guide {
  static constexpr std::uint32_t max_cells = 1U << 24;
  static constexpr std::uint32_t never = 0xFFFFFFFFU;  // as GuideGrid::first_sample

  const GuideGrid* grids;  // by view; null if no view is guided
  const std::uint32_t* slots;
  const GuideCell* cells;
  const LightCut* cut;
  bool has_one_view;
};

}  // namespace warpath
