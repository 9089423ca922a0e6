#include "host/import/textures/udim.h"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "host/image/codecs/codecs.h"
#include "host/import/textures/bake.h"

namespace warpath::import {
namespace {

struct Grid {
  explicit Grid(std::span<const UdimTile> tiles)
      : left(std::ranges::min(tiles, {}, &UdimTile::u).u),
        top(std::ranges::max(tiles, {}, &UdimTile::v).v),
        columns(std::ranges::max(tiles, {}, &UdimTile::u).u - left + 1),
        rows(top - std::ranges::min(tiles, {}, &UdimTile::v).v + 1) {}

  std::uint32_t left, top, columns, rows;
};

}  // namespace

std::optional<std::string> udim_tile_name(const std::string& name, std::uint32_t u, std::uint32_t v) {
  std::string tile = name;
  for (const char* token : {"<UDIM>", "%3CUDIM%3E"}) {
    boost::ireplace_all(tile, token, std::to_string(1001 + u + udim_columns * v), std::locale::classic());
  }
  return tile == name ? std::nullopt : std::optional(tile);
}

// The scene's v runs down: tile row v covers -v to 1 - v.
std::array<float, 6> udim_uv_transform(std::span<const UdimTile> tiles) {
  const Grid grid(tiles);
  const float across = 1.0F / static_cast<float>(grid.columns);
  const float down = 1.0F / static_cast<float>(grid.rows);
  return {across, 0, -across * static_cast<float>(grid.left), 0, down, down * static_cast<float>(grid.top)};
}

Bitmap make_udim_atlas(const std::string& name, std::span<const UdimTile> tiles, std::span<const Bitmap> bitmaps,
                       Warnings& warnings) {
  const Grid grid(tiles);
  std::vector<const Bitmap*> cells(std::size_t{grid.columns} * grid.rows);
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  Depth depth = Depth::eight;
  for (const UdimTile& tile : tiles) {
    const Bitmap& bitmap = bitmaps[tile.bitmap];
    if (bitmap.width == 0) continue;
    cells[(grid.top - tile.v) * grid.columns + tile.u - grid.left] = &bitmap;
    width = std::max<std::uint64_t>(width, bitmap.width);
    height = std::max<std::uint64_t>(height, bitmap.height);
    depth = std::max(depth, depth_of(bitmap));
  }
  if (width == 0) return {};
  const std::uint64_t full_width = width;
  while (std::max(width * grid.columns, height * grid.rows) > max_bitmap_side ||
         width * height * cells.size() > max_bitmap_texels) {
    width = (width + 1) / 2;
    height = (height + 1) / 2;
  }
  if (width < full_width) {
    warnings.add(
        fmt::format("the tiles of texture \"{}\" are scaled down to {}x{} to fit one image", name, width, height));
  }
  return bake(name, width * grid.columns, height * grid.rows, depth, [&](std::uint32_t x, std::uint32_t y) {
    const Bitmap* cell = cells[y / height * grid.columns + x / width];
    return cell != nullptr ? texel_under(*cell, x % width, y % height, width, height) : Float4{0, 0, 0, 1};
  });
}

}  // namespace warpath::import
