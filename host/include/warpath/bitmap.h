// The texels of a texture or a sky map, as its file stores them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <variant>
#include <vector>

namespace warpath {

// Always four channels, RGBA, rows from the top. Integer texels are not converted between sRGB and linear; float
// texels are linear.
struct Bitmap {
  std::string name;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::variant<std::vector<std::uint8_t>, std::vector<std::uint16_t>, std::vector<float>> texels;
};

// Reads PNG, JPEG, WebP, TGA, BMP, GIF, TIFF, DDS, Radiance HDR, PFM or EXR, as a sky map: an EXR keeps its
// premultiplied colours, and its cube map becomes a latitude-longitude map.
Bitmap load_bitmap(const std::filesystem::path& file);

}  // namespace warpath
