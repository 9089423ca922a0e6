// What the presets of dataset.h draw for each asset.
#pragma once

#include <warpath/scene.h>

namespace warpath::dataset {

// Zero-1-to-3's area light, in the renderer's world. `seed` is the asset's.
Light draw_top_light(std::uint64_t seed);

}  // namespace warpath::dataset
