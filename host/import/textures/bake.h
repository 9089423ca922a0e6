// New bitmaps computed from others, for maps that Material has no slot for.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <warpath/scene.h>

namespace warpath::import {

// Integer channels are scaled to [0, 1], and not converted from sRGB.
Float4 texel_at(const Bitmap& bitmap, std::uint32_t x, std::uint32_t y);

// The texel of `bitmap` under the centre of texel (x, y) of a grid of another size.
Float4 texel_under(const Bitmap& bitmap, std::uint32_t x, std::uint32_t y, std::uint32_t width, std::uint32_t height);

// Whether any texel is less than opaque.
bool has_alpha(const Bitmap& bitmap);

bool is_eight_bit(const Bitmap& bitmap);

enum class Depth { eight, sixteen, floating };

Depth depth_of(const Bitmap& bitmap);

using TexelRule = std::function<Float4(std::uint32_t x, std::uint32_t y)>;

// Calls `rule` from many threads, and clamps its results to [0, 1] for an integer depth.
Bitmap bake(std::string name, std::uint32_t width, std::uint32_t height, Depth depth, const TexelRule& rule);

}  // namespace warpath::import
