// An image as a display shows it: exposed, tone-mapped and quantised.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include <warpath/image.h>

namespace warpath {

struct Picture {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  bool has_alpha = false;
  std::vector<std::uint8_t> texels;  // 8-bit sRGB, as RGB or as RGBA with straight alpha; rows from the top
  float exposure = 0;                // in stops
};

// Has alpha if the image has a channel A.
Picture picture_of(const Image& image, const Display& display = {});

// Writes a PNG.
void write_picture(const Picture& picture, const std::filesystem::path& file);

}  // namespace warpath
