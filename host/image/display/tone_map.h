// From linear Rec. 709 to 8-bit sRGB. The host and the GPU run this same code and get the same bytes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include <warpath/image.h>

#include "bvh/math/policy.h"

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

// A matrix that leaves greys as they are. Each row holds the shares of the next two channels, in cyclic order.
using ChannelMix = std::array<std::array<float, 2>, 3>;

WARPATH_FUNCTION Colour mix_channels(const ChannelMix& shares, const Colour& colour) {
  Colour mixed = colour;
  for (std::size_t i = 0; i < 3; ++i)
    mixed[i] += shares[i][0] * (colour[(i + 1) % 3] - colour[i]) + shares[i][1] * (colour[(i + 2) % 3] - colour[i]);
  return mixed;
}

// Not pow(), which differs between the host and the GPU.
WARPATH_FUNCTION float exact_power(float base, float exponent) {
  return base > 1e-9F ? ExactMath::exp2(exponent * ExactMath::log2(base)) : 0;
}

// AgX's sigmoid over the stops from 10 below middle grey to 6.5 above. It is 0.5 at middle grey, with a slope of 2 over
// the whole range, and each side is a hyperbola that ends at 0 or 1.
WARPATH_FUNCTION float agx_curve(float value) {
  constexpr float below = 10, above = 6.5F, slope = 2 / (below + above);
  const float stops = ExactMath::log2(std::max(value, 1e-9F) / 0.18F);
  const bool is_toe = stops < 0;
  const float end = is_toe ? below : above;
  if (fabsf(stops) >= end) return is_toe ? 0 : 1;
  const float power = is_toe ? 3 : 3.25F;
  const float line = slope * fabsf(stops);
  const float bend = exact_power(2 * line, power) - exact_power(fabsf(stops) / end, power);
  return 0.5F + copysignf(line / exact_power(1 + bend, 1 / power), stops);
}

// Troy Sobotka's AgX. The curve works between primaries that are moved towards white, so bright colours fade to white
// and keep their hue. Its result is encoded for a display with a gamma of 2.2.
WARPATH_FUNCTION Colour agx(Colour colour) {
  constexpr ChannelMix inset{{{0.0784336F, 0.0792237F}, {0.0791661F, 0.0423282F}, {0.0423757F, 0.0784336F}}};
  constexpr ChannelMix outset{{{-0.0980209F, -0.0990297F}, {-0.0989612F, -0.0528969F}, {-0.0529716F, -0.0980435F}}};
  colour = mix_channels(inset, colour);
  for (float& value : colour) value = agx_curve(value);
  colour = mix_channels(outset, colour);
  for (float& value : colour) value = exact_power(value, 2.2F);
  return colour;
}

// Returns linear values from 0 to 1. NaN and negative channels count as 0, and infinity as very bright.
WARPATH_FUNCTION Colour apply_tone_map(Colour colour, ToneMap tone_map) {
  for (float& value : colour) value = value > 0 ? std::min(value, 1e9F) : 0;
  if (tone_map == ToneMap::neutral) colour = pbr_neutral(colour);
  if (tone_map == ToneMap::agx) colour = agx(colour);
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

struct WhiteBalance {
  bool is_set;
  std::array<Colour, 3> rows;

  // Adapts light of that temperature to D65. Throws if it is out of range.
  static WhiteBalance of(std::optional<float> kelvin);

  WARPATH_FUNCTION Colour operator()(Colour colour) const {
    if (!is_set) return colour;
    for (float& value : colour) value = value > 0 ? std::min(value, 1e30F) : 0;
    const auto times = [&](const Colour& row) { return row[0] * colour[0] + row[1] * colour[1] + row[2] * colour[2]; };
    return {times(rows[0]), times(rows[1]), times(rows[2])};
  }
};

// Exposure, white balance, tone mapping and quantisation of one pixel.
struct DisplayTransform {
  float gain;
  ToneMap tone_map;
  SrgbEncoder encoder;
  WhiteBalance balance;

  // Throws unless the exposure, in stops, is finite. It takes the place of the display's own.
  static DisplayTransform of(float exposure, const Display& display);

  // The display's linear light, for a colour that is premultiplied by `coverage`. The result is not.
  WARPATH_FUNCTION Colour shown(Colour colour, float coverage) const {
    const float scale = coverage > 0 ? gain / coverage : gain;
    for (float& value : colour) value *= scale;
    return apply_tone_map(balance(colour), tone_map);
  }

  // `colour` is premultiplied by `alpha`. Writes RGB with straight alpha, and then A if `has_alpha`.
  WARPATH_FUNCTION void write(Colour colour, float alpha, bool has_alpha, std::uint8_t* texel) const {
    const float coverage = alpha > 0 ? std::min(alpha, 1.0F) : 0;
    for (const float value : shown(colour, coverage)) *texel++ = encoder(value);
    if (has_alpha) *texel = static_cast<std::uint8_t>(rintf(255 * coverage));
  }
};

// The name of the first setting that differs from the default, for a message; null if none does.
const char* changed_setting(const Display& display);

}  // namespace warpath
