#include "host/image/display/png.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <png.h>

#include <warpath/error.h>
#include <warpath/image.h>

#include "host/image/display/exposure.h"
#include "host/image/display/tone_map.h"
#include "host/image/planes.h"
#include "host/system/files.h"

namespace warpath {

std::string encode_png(std::span<const std::uint8_t> texels, std::uint32_t width, std::uint32_t height) {
  png_image png{.version = PNG_IMAGE_VERSION, .width = width, .height = height, .flags = PNG_IMAGE_FLAG_FAST};
  png.format = texels.size() == std::size_t{4} * width * height ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (!png_image_write_to_memory(&png, bytes.data(), &size, 0, texels.data(), 0, nullptr)) {
    throw Error(fmt::format("a PNG of {}x{} cannot be made ({}); write an EXR", width, height, png.message));
  }
  bytes.resize(size);
  return bytes;
}

float write_png(const Image& image, const std::filesystem::path& file, const Display& display) {
  const ColourPlanes planes = colour_of(image);
  const Plane alpha = alpha_of(image);
  const float exposure = display.exposure ? *display.exposure : choose_exposure(image);
  if (!std::isfinite(exposure)) throw Error(fmt::format("the exposure is {}; give a number of stops", exposure));
  const float gain = std::exp2(exposure);
  const std::size_t stride = alpha.empty() ? 3 : 4;
  std::vector<std::uint8_t> texels(count_pixels(image) * stride);
  for_each_index(image.height, [&](std::size_t y) {
    for (std::size_t pixel = y * image.width; pixel < (y + 1) * image.width; ++pixel) {
      // The image's colour is premultiplied, and PNG's is not.
      const float coverage = alpha.empty() ? 1 : (alpha[pixel] > 0 ? std::min(alpha[pixel], 1.0F) : 0);
      const float scale = coverage > 0 ? gain / coverage : gain;
      const Colour colour = {planes[0][pixel] * scale, planes[1][pixel] * scale, planes[2][pixel] * scale};
      std::ranges::transform(apply_tone_map(colour, display.tone_map), &texels[pixel * stride], encode_srgb);
      if (!alpha.empty()) texels[pixel * stride + 3] = static_cast<std::uint8_t>(std::lrint(255 * coverage));
    }
  });
  replace_file(file, encode_png(texels, image.width, image.height));
  return exposure;
}

}  // namespace warpath
