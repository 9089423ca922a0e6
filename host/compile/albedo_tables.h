// Integrating the lobes into the tables that megakernel/scene/material_records.h describes.
//
// They are computed from the lobes' own code, in exact arithmetic, so they cannot drift from it.
#pragma once

#include <compare>
#include <optional>
#include <span>

#include "megakernel/scene/material_records.h"

namespace warpath {

const AlbedoTable& ggx_table();
const AlbedoTable& sheen_table();

struct GlassKind {
  float ior;
  float head_on, grazing;  // the strongest channel's reflectances

  auto operator<=>(const GlassKind&) const = default;
};

// Interpolated between the two nearest indices of table::ior_step(). Those are integrated once in a process.
AlbedoTable glass_table(const GlassKind& glass);

// For plain glass, at a whole table::ior_step().
AlbedoTable glass_table_at_step(int step);

// The table::azimuths tables of one of the table::strengths, for gloss or for glass.
void fill_anisotropic_tables(int strength, const std::optional<GlassKind>& glass, std::span<AlbedoTable> tables);

}  // namespace warpath
