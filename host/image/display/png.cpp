#include "host/image/display/png.h"

#include <fmt/format.h>
#include <png.h>

#include <warpath/error.h>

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

}  // namespace warpath
