// UDIM textures: an image for each unit square of UV space, numbered 1001 + u + 10 v. They are joined into one atlas.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <warpath/bitmap.h>

#include "host/import/warnings.h"

namespace warpath::import {

constexpr std::uint32_t udim_columns = 10;
constexpr std::uint32_t udim_rows = 10;

struct UdimTile {
  std::uint32_t u;
  std::uint32_t v;       // counted upwards
  std::uint32_t bitmap;  // an index into the decoded tiles
};

// The name with its "<UDIM>" replaced by the tile's number; nothing if it has no such token.
std::optional<std::string> udim_tile_name(const std::string& name, std::uint32_t u, std::uint32_t v);

// The atlas covers the bounding rectangle of the tiles, of which there must be one or more. This maps UVs to it.
std::array<float, 6> udim_uv_transform(std::span<const UdimTile> tiles);

// Each tile gets the size of the largest, or less, with a warning, if the atlas would be past the limits on a texture.
// Missing tiles are black.
Bitmap make_udim_atlas(const std::string& name, std::span<const UdimTile> tiles, std::span<const Bitmap> bitmaps,
                       Warnings& warnings);

}  // namespace warpath::import
