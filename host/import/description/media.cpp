#include "host/import/description/media.h"

#include "host/import/description/transforms.h"
#include "host/scene/media.h"
#include "host/system/one_line.h"

namespace warpath::import {
namespace {

constexpr Limit medium_limit{4096, "media", "share some between shapes"};
constexpr Limit value_limit{1ULL << 32, "values in grids", "make the grids coarser"};
constexpr float max_anisotropy = 0.999F;

// Returns whether any changed by more than rounding.
bool clamp_all(std::span<float> values, float least, float most) {
  bool changed = false;
  for (float& value : values) {
    const float clamped = std::clamp(std::isnan(value) ? 0 : value, least, most);
    changed |= !(std::abs(clamped - value) < 1e-4F);
    value = clamped;
  }
  return changed;
}

// A file may repeat a medium inside each of its shapes. Grids need a box, so they are not compared.
bool are_one_medium(const Medium& a, const Medium& b) {
  const auto fields = [](const Medium& each) {
    return std::tie(each.extinction, each.albedo, each.emission, each.anisotropy, each.subsurface, each.name);
  };
  return !a.box && !b.box && fields(a) == fields(b);
}

}  // namespace

std::uint64_t checked_voxels(const GridSize& size) {
  const std::uint64_t layer = std::uint64_t{size[0]} * size[1];
  if (layer == 0 || size[2] == 0) throw Error("the grid has no voxels; correct its size");
  voxel_limit.check(layer);
  voxel_limit.check(layer * size[2]);
  return layer * size[2];
}

VoxelGrid PlacedGrid::resampled(const Transform& other, const GridSize& size, bool extend) const {
  const Transform map = inverse(box) * other;
  return make_grid(size, grid.channels, [&](const Double3& centre) {
    const Double3 point = map_point(map, centre);
    return extend || (std::ranges::min(point) >= 0 && std::ranges::max(point) <= 1) ? sample_grid(grid, point)
                                                                                    : Double3{};
  });
}

std::uint32_t MediumList::add(const Location& where, Medium medium, Sources& sources) {
  medium.name = one_line(medium.name);
  bool changed = clamp_all(medium.extinction, 0, max_medium_value);
  changed |= clamp_all(medium.albedo, 0, 1);
  changed |= clamp_all(medium.emission, 0, max_medium_value);
  changed |= clamp_all({&medium.anisotropy, 1}, -max_anisotropy, max_anisotropy);
  for (std::optional<VoxelGrid>* grid : grid_slots(medium)) {
    if (!*grid) continue;
    where.check(value_limit, values_ += (*grid)->values.size());
    changed |= clamp_all((*grid)->values, 0, grid == &medium.albedo_grid ? 1 : max_medium_value);
  }
  if (changed) sources.warn(where, "a medium has values out of range, which are clamped");
  if (const std::string fault = fault_of(medium); !fault.empty()) where.fail("the medium " + fault + "; correct it");
  const auto same = std::ranges::find_if(media, [&](const Medium& each) { return are_one_medium(each, medium); });
  if (same != media.end()) return same - media.begin();
  where.check(medium_limit, media.size() + 1);
  media.push_back(std::move(medium));
  return media.size() - 1;
}

Double3 Coefficients::extinction() const { return absorption + scattering; }

Double3 Coefficients::albedo() const {
  Double3 shares = extinction();
  for (std::size_t i = 0; i < 3; ++i) shares[i] = shares[i] > 0 ? scattering[i] / shares[i] : 0;
  return shares;
}

Medium Coefficients::medium() const { return {.extinction = narrow(extinction()), .albedo = narrow(albedo())}; }

}  // namespace warpath::import
