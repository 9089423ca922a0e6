// Finding the pixels that see the sky without noise.
//
// A pixel whose samples all missed may have done so by chance: in fog, in motion blur or behind a thin veil. Such a
// pixel has hits on all sides, while one beside a silhouette has none in some diagonal direction.
#pragma once

#include <cstddef>
#include <vector>

namespace warpath {

// `is_hit` has rows of `width` pixels. Returns the misses that have no hit in one of the four squares of 16 x 16 pixels
// at their corners.
std::vector<bool> find_open_sky(const std::vector<bool>& is_hit, std::size_t width);

}  // namespace warpath
