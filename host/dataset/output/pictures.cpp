#include "host/dataset/output/pictures.h"

#include <limits>

#include "host/image/codecs/encoders.h"
#include "host/image/display/png.h"
#include "host/image/display/tone_map.h"
#include "host/image/srgb.h"

namespace warpath::dataset {
namespace {

// It blends the encoded values, as training code does with an RGBA file, so the background has exactly its colour.
template <typename Code>
std::vector<Code> over(const Float3& background, std::span<const Code> rgba) {
  constexpr float most = std::numeric_limits<Code>::max();
  std::vector<Code> rgb(rgba.size() / 4 * 3);
  for (std::size_t pixel = 0; pixel < rgba.size() / 4; ++pixel) {
    const float alpha = rgba[4 * pixel + 3] / most;
    for (std::size_t i = 0; i < 3; ++i) {
      const float blended = alpha * rgba[4 * pixel + i] + (1 - alpha) * most * background[i];
      rgb[3 * pixel + i] = static_cast<Code>(std::rint(blended));
    }
  }
  return rgb;
}

std::vector<std::uint16_t> to_16_bits(std::span<const float> radiance, const Display& display) {
  const DisplayTransform transform = DisplayTransform::of(*display.exposure, display);
  const auto code = [](float value) { return static_cast<std::uint16_t>(std::rint(65535 * value)); };
  std::vector<std::uint16_t> rgba(radiance.size());
  for (std::size_t at = 0; at < radiance.size(); at += 4) {
    const float alpha = std::clamp(radiance[at + 3], 0.0F, 1.0F);
    std::ranges::transform(transform.shown({radiance[at], radiance[at + 1], radiance[at + 2]}, alpha), &rgba[at],
                           [&](float linear) { return code(srgb_of_linear(linear)); });
    rgba[at + 3] = code(alpha);
  }
  return rgba;
}

template <typename Code>
std::string png_of(std::span<const Code> rgba, const Intrinsics& size, const DatasetRequest& request) {
  if (request.settings.transparent && !request.background) return encode_png(rgba, size.width, size.height);
  return encode_png(over(request.background.value_or(Float3{}), rgba), size.width, size.height);
}

}  // namespace

std::string encode_picture(DatasetFormat format, const ViewPixels& pixels, const Intrinsics& size,
                           const DatasetRequest& request) {
  const auto rgba = pixels.arrays.at("rgba").as<const std::uint8_t>();
  if (format == DatasetFormat::png) return png_of(rgba, size, request);
  if (format == DatasetFormat::jpeg)
    return encode_jpeg(over(request.background.value_or(Float3{1, 1, 1}), rgba), size.width, size.height);
  const auto radiance = pixels.arrays.at("radiance").as<const float>();
  if (format == DatasetFormat::png16)
    return png_of<std::uint16_t>(to_16_bits(radiance, request.display), size, request);
  if (format == DatasetFormat::exr) return encode_half_exr(radiance, size.width, size.height);
  return encode_npy(std::as_bytes(radiance), NpyType::float32, {size.height, size.width, 4});
}

}  // namespace warpath::dataset
