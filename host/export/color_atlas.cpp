#include "host/export/color_atlas.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "host/import/description/mesh_edits.h"
#include "host/import/textures/bake.h"
#include "host/scene/material_fields.h"
#include "host/scene/transform.h"

namespace warpath::exporting {
namespace {

constexpr std::size_t max_atlas_triangles = std::size_t{1} << 22;  // 4,096 x 4,096 texels

bool needs_atlas(const Primitive& primitive, const Material& material, Peer peer) {
  const bool has_texture =
      std::ranges::any_of(texture_slots(material), [](const auto* slot) { return slot->has_value(); });
  if (has_texture || primitive.triangles.empty() || primitive.triangles.size() > max_atlas_triangles) return false;
  if (has_transparent_vertices(primitive, material)) return true;
  return (peer == Peer::pbrt || material.unlit || material.transmission > 0) && has_tinted_vertices(primitive);
}

// The fourth texel is b + c - a, and is clamped. It is most often in range if a, the first corner, is the median.
void put_median_corners_first(Primitive& primitive) {
  const auto brightness = [&](std::uint32_t vertex) {
    const auto [red, green, blue, alpha] = primitive.colors[vertex];
    return red + green + blue + alpha;
  };
  for (std::array<std::uint32_t, 3>& corners : primitive.triangles) {
    std::array sorted = corners;
    std::ranges::stable_sort(sorted, {}, brightness);
    std::ranges::rotate(corners, std::ranges::find(corners, sorted[1]));
  }
}

// Replaces the primitive's colours with coordinates in the result, whose sides are powers of two.
Bitmap move_colors_to_atlas(Primitive& primitive) {
  put_median_corners_first(primitive);
  import::split_corners(primitive);
  const std::vector<Float4> colors = std::exchange(primitive.colors, {});
  const auto triangles = static_cast<std::uint32_t>(primitive.triangles.size());
  const std::uint32_t columns = 1U << std::bit_width(triangles) / 2;
  const std::uint32_t rows = std::bit_ceil((triangles + columns - 1) / columns);

  const auto centre = [](std::uint32_t texel, std::uint32_t cells) {
    return (static_cast<float>(texel) + 0.5F) / static_cast<float>(2 * cells);
  };
  primitive.uvs[0].clear();
  for (std::uint32_t i = 0; i < triangles; ++i) {
    for (const std::uint32_t corner : {0, 1, 2}) {
      primitive.uvs[0].push_back(
          {centre(2 * (i % columns) + corner % 2, columns), centre(2 * (i / columns) + corner / 2, rows)});
    }
  }
  return import::bake("vertex colours", 2 * columns, 2 * rows, import::Depth::floating,
                      [&](std::uint32_t x, std::uint32_t y) {
                        const std::size_t first = std::size_t{3} * (y / 2 * columns + x / 2);
                        const std::size_t corner = x % 2 + 2 * (y % 2);
                        if (first >= colors.size()) return Float4{};
                        if (corner < 3) return colors[first + corner];
                        Float4 fourth{};
                        for (std::size_t i = 0; i < fourth.size(); ++i)
                          fourth[i] = std::max(colors[first + 1][i] + colors[first + 2][i] - colors[first][i], 0.0F);
                        return fourth;
                      });
}

}  // namespace

bool has_tinted_vertices(const Primitive& primitive) {
  return std::ranges::any_of(primitive.colors, [](const Float4& color) { return widen(color) != Double3{1, 1, 1}; });
}

bool has_transparent_vertices(const Primitive& primitive, const Material& material) {
  return material.alpha_mode != AlphaMode::opaque &&
         std::ranges::any_of(primitive.colors, [](const Float4& color) { return color[3] < 1; });
}

std::optional<Scene> with_color_atlases(const Scene& scene, Peer peer) {
  const auto is_wanted = [&](const Primitive& each) { return needs_atlas(each, scene.materials[each.material], peer); };
  if (std::ranges::none_of(scene.meshes,
                           [&](const Mesh& mesh) { return std::ranges::any_of(mesh.primitives, is_wanted); }))
    return std::nullopt;
  Scene baked = scene;
  for (Mesh& mesh : baked.meshes) {
    for (Primitive& primitive : mesh.primitives) {
      if (!is_wanted(primitive)) continue;
      Material& material = baked.materials.emplace_back(scene.materials[primitive.material]);
      material.base_color_texture = Texture{static_cast<std::uint32_t>(baked.bitmaps.size()), Wrap::clamp, Wrap::clamp};
      primitive.material = baked.materials.size() - 1;
      baked.bitmaps.push_back(move_colors_to_atlas(primitive));
    }
  }
  return baked;
}

}  // namespace warpath::exporting
