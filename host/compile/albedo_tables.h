// Integrating the lobes into the tables that megakernel/scene/material_records.h describes.
//
// They are computed from the lobes' own code, in exact arithmetic, so they cannot drift from it.
#pragma once

#include <span>

#include "megakernel/scene/material_records.h"

namespace warpath {

const AlbedoTable& ggx_table();
const AlbedoTable& sheen_table();

// The table::azimuths tables of one of the table::strengths.
void fill_anisotropic_tables(int strength, std::span<AlbedoTable> tables);

// `head_on` and `grazing` are the strongest channel's reflectances.
AlbedoTable glass_table(float ior, float head_on, float grazing);

}  // namespace warpath
