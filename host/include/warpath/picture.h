// An image as a display shows it: exposed, tone-mapped and quantised.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

#include <warpath/bitmap.h>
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

// What shows behind a transparent picture. It lights nothing, and is neither exposed nor tone-mapped.
struct Backdrop {
  std::array<float, 3> color{1, 1, 1};  // sRGB from 0 to 1

  // Lies over the colour. It is scaled to cover the frame, and centred. Integer texels are sRGB.
  std::shared_ptr<const Bitmap> image;
};

// For a backdrop: as load_bitmap(), but a JPEG is turned as its Exif data say. Damaged Exif data are ignored.
Bitmap load_upright_bitmap(const std::filesystem::path& file);

// Blends in linear light, and has no alpha. Throws unless the image has a channel A.
Picture picture_over(const Backdrop& backdrop, const Image& image, const Display& display = {});

// Writes a JPEG, over white, if the name ends in .jpg or .jpeg, and otherwise a PNG.
void write_picture(const Picture& picture, const std::filesystem::path& file);

}  // namespace warpath
