// Texture lookups at the finest level: through the GPU's texture units, or in software with the same bits on every
// device.
#pragma once

#include "megakernel/scene/scene_view.h"

namespace warpath {

struct TextureCoordinates {
  Vec2 first, second;
};

WARPATH_FUNCTION int wrap_texel(int texel, int size, TexelWrap wrap) {
  if (wrap == TexelWrap::clamp) return clamp(texel, 0, size - 1);
  const int period = wrap == TexelWrap::mirror ? 2 * size : size;
  const int wrapped = texel < 0 ? texel + period : texel >= period ? texel - period : texel;
  return wrapped < size ? wrapped : period - 1 - wrapped;
}

// Brings a coordinate into the first period, so that texel numbers stay small.
WARPATH_FUNCTION float wrap_coordinate(float u, TexelWrap wrap) {
  if (wrap == TexelWrap::clamp) return saturate(u);
  const float period = wrap == TexelWrap::mirror ? 2.0F : 1.0F;
  return clamp(fmaf(-period, floorf(wrap == TexelWrap::mirror ? u * 0.5F : u), u), 0.0F, period);
}

WARPATH_FUNCTION Vec4 read_texel(const TextureSet& set, const TextureRecord& texture, int x, int y) {
  const std::size_t index = std::size_t{texture.width} * wrap_texel(y, texture.height, texture.wrap_v) +
                            wrap_texel(x, texture.width, texture.wrap_u);
  const std::uint8_t* image = set.texels + texture.image;
  const auto scaled = [](const auto* texel, float scale) {
    return Vec4{texel[0] * scale, texel[1] * scale, texel[2] * scale, texel[3] * scale};
  };
  if (texture.format == TexelFormat::float32) return reinterpret_cast<const Vec4*>(image)[index];
  if (texture.format == TexelFormat::linear16) {
    return scaled(reinterpret_cast<const std::uint16_t*>(image) + 4 * index, 1.0F / 65535);
  }
  const std::uint8_t* texel = image + 4 * index;
  if (texture.format == TexelFormat::linear8) return scaled(texel, 1.0F / 255);
  return {set.srgb_to_linear[texel[0]], set.srgb_to_linear[texel[1]], set.srgb_to_linear[texel[2]],
          texel[3] * (1.0F / 255)};
}

// Not inlined: a material has up to seventeen textures, and this is long.
WARPATH_CALLED_FUNCTION Vec4 filter_in_software(TextureSet set, std::uint32_t index, float u, float v) {
  const TextureRecord texture = set.records[index];
  const float x = wrap_coordinate(u, texture.wrap_u) * static_cast<float>(texture.width);
  const float y = wrap_coordinate(v, texture.wrap_v) * static_cast<float>(texture.height);
  if (texture.nearest) return read_texel(set, texture, static_cast<int>(x), static_cast<int>(y));
  const Vec2 corner{floorf(x - 0.5F), floorf(y - 0.5F)};
  const auto row = [&](int down) {
    const int left = static_cast<int>(corner.x);
    const int top = static_cast<int>(corner.y) + down;
    return mix(read_texel(set, texture, left, top), read_texel(set, texture, left + 1, top), x - 0.5F - corner.x);
  };
  return mix(row(0), row(1), y - 0.5F - corner.y);
}

// Linear RGBA; all ones for no_texture.
template <typename Kernel>
WARPATH_FUNCTION Vec4 read_texture(const TextureSet& set, std::uint32_t index, const TextureCoordinates& at) {
  if (!Kernel::has(feature::textures) || index == no_texture) return {1, 1, 1, 1};
  const TextureRecord texture = bvh::load(set.records + index);
  const Vec2 uv = Kernel::has(feature::extras) && texture.uv_set != 0 ? at.second : at.first;
  const auto apply = [&](Vec3 row) { return fmaf(row.x, uv.x, fmaf(row.y, uv.y, row.z)); };
  const float u = Kernel::has(feature::texture_transforms) ? apply(texture.to_u) : at.first.x;
  const float v = Kernel::has(feature::texture_transforms) ? apply(texture.to_v) : at.first.y;
#ifdef __CUDA_ARCH__
  if constexpr (Kernel::Math::hardware_textures) {
    const float4 texel = tex2DLayeredLod<float4>(texture.image, u, v, texture.layer, 0);
    return {texel.x, texel.y, texel.z, texel.w};
  }
#endif
  return filter_in_software(set, index, u, v);
}

}  // namespace warpath
