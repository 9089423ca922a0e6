// Cameras store a photograph as their sensor saw it, and note in its Exif data how it is to be turned. TurboJPEG does
// not read those data.
#include <algorithm>

#include <warpath/picture.h>

#include "host/system/shared_bytes.h"

namespace warpath {
namespace {

// Bytes past the end count as 0.
std::size_t number_at(std::string_view bytes, std::size_t at, std::size_t size, bool big_endian) {
  std::size_t value = 0;
  for (std::size_t i = 0; i < size && at + i < bytes.size(); ++i)
    value |= std::size_t{static_cast<unsigned char>(bytes[at + i])} << (8 * (big_endian ? size - 1 - i : i));
  return value;
}

// The Exif segment's contents, which are laid out as a TIFF's header and directories. Empty if there is none.
std::string_view find_exif(std::string_view jpeg) {
  constexpr std::string_view signature{"Exif\0\0", 6};
  constexpr char app1 = '\xE1';
  constexpr char start_of_scan = '\xDA';
  if (!jpeg.starts_with("\xFF\xD8")) return {};
  for (std::size_t at = 2; at + 4 <= jpeg.size() && jpeg[at + 1] != start_of_scan;) {
    const std::size_t size = number_at(jpeg, at + 2, 2, true);
    const std::string_view segment = jpeg.substr(at + 4, size - 2);
    if (jpeg[at + 1] == app1 && segment.starts_with(signature)) return segment.substr(signature.size());
    at += 2 + size;
  }
  return {};
}

std::size_t find_orientation(std::string_view exif) {
  constexpr std::size_t orientation_tag = 0x112;
  const auto number = [&](std::size_t at, std::size_t size) {
    return number_at(exif, at, size, exif.starts_with("MM"));
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t index = 0; index < number(directory, 2); ++index) {
    const std::size_t entry = directory + 2 + 12 * index;
    if (number(entry, 2) == orientation_tag) return number(entry + 8, 2);
  }
  return 1;
}

}  // namespace

Bitmap load_upright_bitmap(const std::filesystem::path& file) {
  Bitmap bitmap = load_bitmap(file);
  const std::size_t orientation = find_orientation(find_exif(map_file(file).view));
  if (orientation < 2 || orientation > 8) return bitmap;
  const bool transposed = orientation > 4;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const std::size_t width = bitmap.width;
  const std::size_t height = bitmap.height;
  auto& texels = std::get<std::vector<std::uint8_t>>(bitmap.texels);
  const std::vector<std::uint8_t> stored = texels;
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t x = 0; x < width; ++x) {
      const std::size_t from = (from_bottom ? height - 1 - y : y) * width + (from_right ? width - 1 - x : x);
      std::copy_n(&stored[4 * from], 4, &texels[4 * (transposed ? x * height + y : y * width + x)]);
    }
  }
  if (transposed) std::swap(bitmap.width, bitmap.height);
  return bitmap;
}

}  // namespace warpath
