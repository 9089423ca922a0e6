// Lookups of a lobe's directional albedo. The light that a lobe does not reflect goes to the lobes beneath it.
#pragma once

#include "megakernel/scene/material_records.h"
#include "megakernel/shade/microfacet.h"

namespace warpath {

WARPATH_FUNCTION Vec2 mix(Vec2 a, Vec2 b, float t) { return {mix(a.x, b.x, t), mix(a.y, b.y, t)}; }

// The position of a value from 0 to 1 among `count` evenly spaced samples.
struct GridPlace {
  int index;
  float fraction;

  static WARPATH_FUNCTION GridPlace of(float value, int count) {
    const float place = saturate(value) * static_cast<float>(count - 1);
    const int index = min(static_cast<int>(place), count - 2);
    return {index, place - static_cast<float>(index)};
  }
};

WARPATH_FUNCTION Vec2 read_column(const AlbedoTable& table, GridPlace row, int column) {
  return mix(table.entries[row.index][column], table.entries[row.index + 1][column], row.fraction);
}

template <typename Math>
WARPATH_FUNCTION Vec2 read_albedo(const AlbedoTable& table, float roughness, float cosine) {
  const GridPlace row = GridPlace::of(roughness, AlbedoTable::roughnesses);
  const GridPlace column = GridPlace::of(safe_sqrt<Math>(cosine), AlbedoTable::cosines);
  return mix(read_column(table, row, column.index), read_column(table, row, column.index + 1), column.fraction);
}

WARPATH_FUNCTION Vec2 mean_albedo(const AlbedoTable& table, float roughness) {
  return read_column(table, GridPlace::of(roughness, AlbedoTable::roughnesses), AlbedoTable::cosines);
}

// `tables` is a run like the one at table::anisotropic, and `direction` is in the lobe's frame.
template <typename Math>
WARPATH_CALLED_FUNCTION Vec2 anisotropic_albedo(const AlbedoTable* tables, float roughness, float anisotropy,
                                                Vec3 direction) {
  const GridPlace strength = GridPlace::of(anisotropy, table::strengths);
  const float sine = Math::sqrt(max(square(direction.x) + square(direction.y), 1e-20F));
  const GridPlace azimuth = GridPlace::of(Math::sqrt(Math::divide(fabsf(direction.x), sine)), table::azimuths);
  const auto around = [&](int step) {
    const AlbedoTable* first = tables + (strength.index + step) * table::azimuths + azimuth.index;
    return mix(read_albedo<Math>(first[0], roughness, direction.z), read_albedo<Math>(first[1], roughness, direction.z),
               azimuth.fraction);
  };
  return mix(around(0), around(1), strength.fraction);
}

// All tables of one strength end their rows with the same mean, taken over every azimuth.
WARPATH_FUNCTION Vec2 mean_anisotropic_albedo(const AlbedoTable* tables, float roughness, float anisotropy) {
  const GridPlace strength = GridPlace::of(anisotropy, table::strengths);
  const AlbedoTable* first = tables + strength.index * table::azimuths;
  return mix(mean_albedo(first[0], roughness), mean_albedo(first[table::azimuths], roughness), strength.fraction);
}

}  // namespace warpath
