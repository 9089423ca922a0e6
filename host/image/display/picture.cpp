#include <warpath/picture.h>

#include "host/image/codecs/encoders.h"
#include "host/image/display/exposure.h"
#include "host/image/display/picture_texels.h"
#include "host/image/display/png.h"
#include "host/image/display/tone_map.h"
#include "host/image/planes.h"
#include "host/image/srgb.h"
#include "host/system/files.h"

namespace warpath {
namespace {

// RGB, blended in linear light.
std::vector<std::uint8_t> over_white(const Picture& picture) {
  if (!picture.has_alpha) return picture.texels;
  std::vector<std::uint8_t> rgb;
  for (std::size_t at = 0; at < picture.texels.size(); at += 4) {
    const auto value = [&](std::size_t channel) { return static_cast<float>(picture.texels[at + channel]) / 255; };
    for (std::size_t i = 0; i < 3; ++i) rgb.push_back(encode_srgb(std::lerp(1.0F, linear_of_srgb(value(i)), value(3))));
  }
  return rgb;
}

}  // namespace

Picture picture_of(const Image& image, const Display& display) {
  const ColourPlanes planes = colour_of(image);
  const Plane alpha = alpha_of(image);
  const float exposure = display.exposure ? *display.exposure : choose_exposure(image);
  const DisplayTransform transform = DisplayTransform::of(exposure, display);
  const bool has_alpha = !alpha.empty();
  const std::size_t stride = has_alpha ? 4 : 3;
  Picture picture{image.width, image.height, has_alpha, std::vector<std::uint8_t>(count_pixels(image) * stride),
                  exposure};
  for_each_index(image.height, [&](std::size_t y) {
    for (std::size_t pixel = y * image.width; pixel < (y + 1) * image.width; ++pixel) {
      transform.write({planes[0][pixel], planes[1][pixel], planes[2][pixel]}, has_alpha ? alpha[pixel] : 1, has_alpha,
                      &picture.texels[pixel * stride]);
    }
  });
  return picture;
}

void write_picture(const Picture& picture, const std::filesystem::path& file) {
  if (!is_jpeg_name(file)) return replace_file(file, encode_png(picture.texels, picture.width, picture.height));
  check_texels(picture);
  replace_file(file, encode_jpeg(over_white(picture), picture.width, picture.height));
}

float write_png(const Image& image, const std::filesystem::path& file, const Display& display) {
  const Picture picture = picture_of(image, display);
  write_picture(picture, file);
  return picture.exposure;
}

}  // namespace warpath
