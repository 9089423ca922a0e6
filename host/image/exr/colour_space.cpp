#include "host/image/exr/colour_space.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <ImfChromaticities.h>
#include <ImfStandardAttributes.h>

#include "host/image/planes.h"

namespace warpath {
namespace {

// Imath's matrices multiply row vectors.
using Imath::M44f;
using Imath::V3f;

Imf::Chromaticities primaries_of(const Imf::Header& header) {
  if (Imf::hasChromaticities(header)) return Imf::chromaticities(header);
  const Imath::V2f aces_white{0.32168F, 0.33767F};
  const Imath::V2f d65{0.3127F, 0.3290F};
  const std::map<std::string, Imf::Chromaticities> by_id{
      {"lin_ap0_scene", {{0.7347F, 0.2653F}, {0, 1}, {0.0001F, -0.077F}, aces_white}},
      {"lin_ap1_scene", {{0.713F, 0.293F}, {0.165F, 0.83F}, {0.128F, 0.044F}, aces_white}},
      {"lin_p3d65_scene", {{0.68F, 0.32F}, {0.265F, 0.69F}, {0.15F, 0.06F}, d65}},
      {"lin_rec2020_scene", {{0.708F, 0.292F}, {0.17F, 0.797F}, {0.131F, 0.046F}, d65}}};
  const auto named = Imf::hasColorInteropID(header) ? by_id.find(Imf::colorInteropID(header)) : by_id.end();
  return named == by_id.end() ? Imf::Chromaticities() : named->second;
}

M44f to_rec709(const Imf::Chromaticities& primaries) {
  const M44f to_xyz = Imf::RGBtoXYZ(primaries, 1);
  // These primaries are how OpenEXR says that the channels hold X, Y and Z themselves, with nothing to adapt.
  if (primaries.red == Imath::V2f(1, 0) && primaries.blue == Imath::V2f(0, 0)) return Imf::XYZtoRGB({}, 1);
  const M44f to_cones(0.8951F, -0.7502F, 0.0389F, 0, 0.2664F, 1.7135F, -0.0685F, 0, -0.1614F, 0.0367F, 1.0296F, 0, 0, 0,
                      0, 1);
  const V3f gains = (V3f(1) * Imf::RGBtoXYZ({}, 1) * to_cones) / (V3f(1) * to_xyz * to_cones);
  return to_xyz * to_cones * M44f().setScale(gains) * to_cones.inverse() * Imf::XYZtoRGB({}, 1);
}

}  // namespace

void convert_to_rec709(const Imf::Header& header, std::span<float> texels) {
  const M44f matrix = to_rec709(primaries_of(header));
  // Writers round Rec. 709's primaries in many ways, and such a file keeps its bits.
  if (matrix.equalWithAbsError(M44f(), 2e-3F)) return;
  constexpr std::size_t band = 1 << 16;
  for_each_index((texels.size() + band - 1) / band, [&](std::size_t index) {
    for (std::size_t i = index * band; i < std::min(texels.size(), (index + 1) * band); i += 4) {
      // Values that are not finite stay as they are, so that they are repaired and counted as such.
      if (!std::isfinite(texels[i] + texels[i + 1] + texels[i + 2])) continue;
      const V3f colour = V3f(texels[i], texels[i + 1], texels[i + 2]) * matrix;
      for (int channel = 0; channel < 3; ++channel) texels[i + channel] = std::max(colour[channel], 0.0F);
    }
  });
}

}  // namespace warpath
