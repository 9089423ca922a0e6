// Finding a point's cell of the guide, and sampling that cell's distributions.
#pragma once

#include "bvh/layout/view.h"
#include "bvh/math/policy.h"
#include "megakernel/scene/guide_records.h"
#include "megakernel/shade/sampler.h"

namespace warpath {

struct CdfSample {
  std::uint32_t index;
  float pmf;
  float rest;  // a new uniform number
};

// `count` is a power of two.
template <typename Math, std::uint32_t count>
WARPATH_FUNCTION CdfSample sample_cdf(const ShortCdf<count>& cdf, float u) {
  const auto place = static_cast<std::uint32_t>(u * cdf.total);
  std::uint32_t index = 0;
  for (std::uint32_t stride = count / 2; stride > 0; stride /= 2) {
    if (cdf.values[index + stride - 1] <= place) index += stride;
  }
  return {index, cdf.pmf(index), rescale_sample<Math>(u, cdf.below(index), cdf.pmf(index))};
}

// A direction's place in a DirectionTable. The middle of the map is +Y.
struct DirectionBin {
  static constexpr auto side = static_cast<float>(DirectionTable::side);

  std::uint32_t row, column;
  float density;  // the pdf per solid angle, if all samples fell in this bin

  template <typename Math>
  static WARPATH_FUNCTION DirectionBin of(Vec3 direction) {
    const float scale = Math::reciprocal(fabsf(direction.x) + fabsf(direction.y) + fabsf(direction.z));
    const Vec2 point = folded({direction.x * scale, direction.z * scale}, direction.y < 0);
    const auto index = [](float x) {
      return static_cast<std::uint32_t>(clamp(fmaf(x, side / 2, side / 2), 0.0F, side - 1));
    };
    return {index(point.y), index(point.x), scale * scale * scale * (side * side / 4)};
  }

  // `column` and `row` include the place within the bin.
  template <typename Math>
  static WARPATH_FUNCTION Vec3 direction_at(float column, float row) {
    const Vec2 point{fmaf(column, 2 / side, -1), fmaf(row, 2 / side, -1)};
    const float height = 1 - fabsf(point.x) - fabsf(point.y);
    const Vec2 flat = folded(point, height < 0);
    return normalize<Math>({flat.x, height, flat.y});
  }

  WARPATH_FUNCTION float pmf(const DirectionTable& table) const {
    return table.rows.pmf(row) * table.columns[row].pmf(column);
  }

 private:
  static WARPATH_FUNCTION Vec2 folded(Vec2 point, bool is_below) {
    return is_below ? Vec2{copysignf(1 - fabsf(point.y), point.x), copysignf(1 - fabsf(point.x), point.y)} : point;
  }
};

template <typename Math>
WARPATH_FUNCTION float direction_pdf(const DirectionTable& table, Vec3 direction) {
  const DirectionBin bin = DirectionBin::of<Math>(direction);
  return bin.pmf(table) * bin.density;
}

template <typename Math>
WARPATH_FUNCTION Vec3 sample_direction(const DirectionTable& table, Vec2 u) {
  const CdfSample row = sample_cdf<Math>(table.rows, u.x);
  const CdfSample column = sample_cdf<Math>(table.columns[row.index], u.y);
  // Rounding must not carry the direction into the next bin, whose pdf may be far lower.
  const auto place = [](const CdfSample& sample) {
    return static_cast<float>(sample.index) + clamp(sample.rest, 0x1p-14F, 1 - 0x1p-14F);
  };
  return DirectionBin::direction_at<Math>(place(column), place(row));
}

// `normal` is zero for a surface that takes light from both sides.
WARPATH_FUNCTION std::uint32_t facing_of(Vec3 normal) {
  const float longest = max_component(abs(normal));
  if (longest == 0) return GuideGrid::facings - 1;
  const int axis = fabsf(normal.x) == longest ? 0 : fabsf(normal.y) == longest ? 1 : 2;
  return 2 * axis + (normal[axis] < 0 ? 1 : 0);
}

// A point's cube, at each level of a GuideGrid.
class GuideCube {
 public:
  WARPATH_FUNCTION GuideCube(const GuideGrid& grid, Vec3 position, std::uint32_t facing) : facing_(facing) {
    const Vec3 place = (position - grid.origin) * grid.inverse_size;
    const auto index = [](float x) {
      return static_cast<std::uint32_t>(clamp(floorf(x), -0x1p20F, 0x1p20F) + 0x1p20F);
    };
    x_ = index(place.x);
    y_ = index(place.y);
    z_ = index(place.z);
  }

  // Its lower bits choose the slot.
  WARPATH_FUNCTION std::uint32_t key(std::uint32_t level) const {
    return hash((x_ >> level) * 0x8DA6B343U + (y_ >> level) * 0xD8163841U + (z_ >> level) * 0xCB1AB31FU +
                (8 * level + facing_) * 0x165667B1U);
  }

 private:
  std::uint32_t x_, y_, z_, facing_;
};

// The index in Guide::cells.
WARPATH_FUNCTION std::uint32_t find_cell(const Guide& guide, std::uint32_t view, Vec3 position, std::uint32_t facing) {
  const GuideGrid grid = bvh::load(guide.grids + view);
  const GuideCube cube(grid, position, facing);
  std::uint32_t number = facing;
  for (std::uint32_t level = GuideGrid::levels; level-- > 0;) {
    const std::uint32_t key = cube.key(level);
    const std::uint32_t slot = guide.slots[grid.first_slot + (key & grid.slot_mask)];
    if (slot != 0 && (slot ^ key) >> 16 == 0) number = slot & 0xFFFFU;
  }
  return grid.first_cell + number;
}

// Takes a share of a BSDF's samples; see Bsdf::sample().
template <typename Math>
struct BounceGuide {
  const DirectionTable* table = nullptr;
  float share = 0;

  WARPATH_FUNCTION Vec3 sample(Vec2 u) const { return sample_direction<Math>(*table, u); }
  WARPATH_FUNCTION float mixed_pdf(Vec3 direction, float bsdf_pdf) const {
    return share > 0 ? mix(bsdf_pdf, direction_pdf<Math>(*table, direction), share) : bsdf_pdf;
  }
};

}  // namespace warpath
