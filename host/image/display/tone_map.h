// From linear Rec. 709 to 8-bit sRGB. The host and the GPU run this same code and get the same bytes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include <warpath/image.h>

#include "bvh/math/function.h"

namespace warpath {

using Colour = std::array<float, 3>;

// Khronos PBR Neutral. Base colours under a white sky of 1 are shown unchanged, up to the start of compression.
WARPATH_FUNCTION Colour pbr_neutral(Colour colour) {
  constexpr float fresnel = 0.04F;
  constexpr float compression_start = 0.8F - fresnel;
  constexpr float desaturation = 0.15F;
  const float least = std::min(std::min(colour[0], colour[1]), colour[2]);
  const float offset = least <= 2 * fresnel ? least - least * least / (4 * fresnel) : fresnel;
  for (float& value : colour) value -= offset;
  const float peak = std::max(std::max(colour[0], colour[1]), colour[2]);
  if (peak <= compression_start) return colour;
  constexpr float headroom = 1 - compression_start;
  const float new_peak = 1 - headroom * headroom / (peak + headroom - compression_start);
  const float saturation = 1 / (desaturation * (peak - new_peak) + 1);
  for (float& value : colour) value = new_peak * std::lerp(1.0F, value / peak, saturation);
  return colour;
}

// Narkowicz's fit (2016) to the ACES reference transform, at that transform's own exposure.
WARPATH_FUNCTION float aces_fit(float value) {
  const float x = 0.6F * value;
  return x * (2.51F * x + 0.03F) / (x * (2.43F * x + 0.59F) + 0.14F);
}

// Returns linear values from 0 to 1. NaN and negative channels count as 0, and infinity as very bright.
WARPATH_FUNCTION Colour apply_tone_map(Colour colour, ToneMap tone_map) {
  for (float& value : colour) value = value > 0 ? std::min(value, 1e9F) : 0;
  if (tone_map == ToneMap::neutral) colour = pbr_neutral(colour);
  for (float& value : colour) {
    if (tone_map == ToneMap::aces) value = aces_fit(value);
    if (tone_map == ToneMap::reinhard) value /= 1 + value;
    value = std::min(std::max(value, 0.0F), 1.0F);
  }
  return colour;
}

// The sRGB curve as a table, because pow() differs between the host and the GPU.
struct SrgbEncoder {
  std::array<float, 256> thresholds;  // the least linear value of each code

  static const SrgbEncoder& get();

  // The nearest code of a linear value from 0 to 1.
  WARPATH_FUNCTION std::uint8_t operator()(float linear) const {
    unsigned code = 0;
    for (unsigned step = 128; step > 0; step /= 2) code += linear >= thresholds[code + step] ? step : 0;
    return static_cast<std::uint8_t>(code);
  }
};

inline std::uint8_t encode_srgb(float linear) { return SrgbEncoder::get()(linear); }

// Exposure, tone mapping and quantisation of one pixel.
struct DisplayTransform {
  float gain;
  ToneMap tone_map;
  SrgbEncoder encoder;

  // Throws unless the exposure, in stops, is finite.
  static DisplayTransform of(float exposure, ToneMap tone_map);

  // `colour` is premultiplied by `alpha`. Writes RGB with straight alpha, and then A if `has_alpha`.
  WARPATH_FUNCTION void write(Colour colour, float alpha, bool has_alpha, std::uint8_t* texel) const {
    const float coverage = alpha > 0 ? std::min(alpha, 1.0F) : 0;
    const float scale = coverage > 0 ? gain / coverage : gain;
    for (float& value : colour) value *= scale;
    for (const float value : apply_tone_map(colour, tone_map)) *texel++ = encoder(value);
    if (has_alpha) *texel = static_cast<std::uint8_t>(rintf(255 * coverage));
  }
};

}  // namespace warpath
