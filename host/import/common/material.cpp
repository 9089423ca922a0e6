#include "host/import/common/material.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "host/image/srgb.h"
#include "host/import/limits.h"
#include "host/import/textures/bake.h"
#include "host/import/textures/bump.h"

namespace warpath::import {
namespace {

float brightness(const Float4& texel) { return (texel[0] + texel[1] + texel[2]) / 3; }

// Combines two bitmaps texel by texel, at the higher of their resolutions. An absent one counts as white.
template <typename Combine>
Bitmap combine(const Bitmap* first, const Bitmap* second, const char* purpose, const Combine& rule) {
  const Bitmap& one = first != nullptr ? *first : *second;
  const Bitmap& other = second != nullptr ? *second : *first;
  const Bitmap& finer =
      std::uint64_t{one.width} * one.height >= std::uint64_t{other.width} * other.height ? one : other;
  const auto texel = [&](const Bitmap* source, std::uint32_t x, std::uint32_t y) {
    return source != nullptr ? texel_under(*source, x, y, finer.width, finer.height) : Float4{1, 1, 1, 1};
  };
  return bake(fmt::format("{} ({})", one.name, purpose), finer.width, finer.height,
              is_eight_bit(one) && is_eight_bit(other) ? Depth::eight : Depth::sixteen,
              [&](std::uint32_t x, std::uint32_t y) { return rule(texel(first, x, y), texel(second, x, y)); });
}

class MapBaker {
 public:
  MapBaker(Scene& scene, Warnings& warnings) : bitmaps_(scene.bitmaps), warnings_(warnings) {}

  void apply(ImportedMaterial& source) {
    Material& material = source.material;
    name_ = material.name;
    for (auto* map : {&source.opacity_map, &source.roughness_map, &source.metallic_map, &source.bump_map,
                      &material.base_color_texture, &material.normal_texture}) {
      if (*map && bitmaps_[(*map)->bitmap].width == 0) map->reset();
    }
    if (source.opacity_map) material.base_color_texture = with_opacity(material.base_color_texture, source.opacity_map);
    if (source.opacity_map || material.alpha < 1) material.alpha_mode = AlphaMode::blend;
    if (source.roughness_map) material.roughness = 1;
    if (source.metallic_map) material.metallic = 1;
    if (source.roughness_map || source.metallic_map) material.metallic_roughness_texture = packed(source);
    if (source.bump_map && material.normal_texture && source.bump_map->bitmap != material.normal_texture->bitmap) {
      warnings_.add(fmt::format("material \"{}\" has a normal map, so its bump map is ignored", name_));
    }
    if (source.bump_map && !material.normal_texture) material.normal_texture = as_normals(source.bump_map);
  }

 private:
  using Map = std::optional<Texture>;
  enum class BakeKind { opacity, roughness, gloss, normals };

  const Bitmap* bitmap_of(const Map& map) const { return map ? &bitmaps_[map->bitmap] : nullptr; }

  // A texture with the sampler and transform of the first map that is present. `make` runs once for each kind of
  // bake and pair of bitmaps, and returns nothing if that map's own bitmap can be used.
  template <typename Make>
  Texture derive(BakeKind kind, const Map& first, const Map& second, const Make& make) {
    if (first && second && (first->uv_transform != second->uv_transform || first->uv_set != second->uv_set)) {
      warnings_.add(fmt::format("material \"{}\": the map \"{}\" uses the UV set and transform of \"{}\"", name_,
                                bitmap_of(second)->name, bitmap_of(first)->name));
    }
    Texture texture = first ? *first : *second;
    const auto key = [](const Map& map) { return map ? std::int64_t{map->bitmap} : -1; };
    const auto [entry, added] = made_.try_emplace({kind, key(first), key(second)}, texture.bitmap);
    if (std::optional<Bitmap> bitmap = added ? make() : std::nullopt) {
      texel_limit.check(texels_ += std::uint64_t{bitmap->width} * bitmap->height);
      entry->second = bitmaps_.size();
      bitmaps_.push_back(std::move(*bitmap));
    }
    texture.bitmap = entry->second;
    return texture;
  }

  Texture with_opacity(const Map& color, const Map& opacity) {
    return derive(BakeKind::opacity, color, opacity, [&]() -> std::optional<Bitmap> {
      // Exporters name the colour map again to ask for its alpha, even if it has none.
      if (color && color->bitmap == opacity->bitmap) return std::nullopt;
      const bool from_alpha = has_alpha(*bitmap_of(opacity));
      const bool linear = color && std::holds_alternative<std::vector<float>>(bitmap_of(color)->texels);
      return combine(bitmap_of(color), bitmap_of(opacity), "with opacity", [&](Float4 texel, const Float4& cover) {
        if (linear) std::ranges::transform(texel, texel.begin(), srgb_of_linear<float>);
        texel[3] = from_alpha ? cover[3] : brightness(cover);
        return texel;
      });
    });
  }

  Texture packed(const ImportedMaterial& source) {
    const bool inverted = source.roughness_map && source.roughness_is_inverted;
    return derive(inverted ? BakeKind::gloss : BakeKind::roughness, source.roughness_map, source.metallic_map, [&] {
      return std::optional(combine(bitmap_of(source.roughness_map), bitmap_of(source.metallic_map), "packed",
                                   [&](const Float4& rough, const Float4& metal) {
                                     const float value = brightness(rough);
                                     return Float4{1, inverted ? 1 - value : value, brightness(metal), 1};
                                   }));
    });
  }

  Texture as_normals(const Map& bump) {
    return derive(BakeKind::normals, bump, std::nullopt, [&]() -> std::optional<Bitmap> {
      if (holds_normals(*bitmap_of(bump))) return std::nullopt;
      return normals_of_heights(*bitmap_of(bump), bump->wrap_u == Wrap::repeat);
    });
  }

  std::vector<Bitmap>& bitmaps_;
  Warnings& warnings_;
  std::string name_;
  std::map<std::tuple<BakeKind, std::int64_t, std::int64_t>, std::uint32_t> made_;
  std::uint64_t texels_ = 0;
};

}  // namespace

ImportedMaterial named_material(const std::string& name) {
  ImportedMaterial source{.defined = true};
  source.material.name = name;
  source.material.double_sided = true;
  return source;
}

float roughness_of_exponent(float exponent) { return std::pow(2 / (std::max(exponent, 0.0F) + 2), 0.25F); }

void set_highlight(Material& material, const Float3& color) {
  material.specular = std::min(1.0F, 2 * std::ranges::max(color));
  if (!(material.specular > 0)) return;
  std::ranges::transform(color, material.specular_color.begin(),
                         [&](float channel) { return 2 * channel / material.specular; });
}

std::array<float, 6> flipped_uv_transform(const Float2& scale, const Float2& offset) {
  return {scale[0], 0, offset[0], 0, scale[1], 1 - scale[1] - offset[1]};
}

void finish_materials(std::vector<ImportedMaterial> materials, Scene& scene, Warnings& warnings) {
  MapBaker baker(scene, warnings);
  for (ImportedMaterial& source : materials) {
    baker.apply(source);
    scene.materials.push_back(std::move(source.material));
  }
}

}  // namespace warpath::import
