// Texture files, recognised by their contents and decoded from memory.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <warpath/bitmap.h>

namespace warpath {

constexpr std::uint64_t max_bitmap_side = 32768;
constexpr std::uint64_t max_bitmap_texels = max_bitmap_side * max_bitmap_side / 2;

// The texels that the header promises, without decoding any; nothing if the format is not one of ours.
// Throws for a damaged header or a size past the limits.
std::optional<std::uint64_t> count_texels(std::string_view bytes, const std::string& name);

struct UnreadImage {
  std::string cause;   // such as "is in KTX2, which is not read"
  std::string advice;  // such as "convert it to PNG"
};

// For an image whose texels count_texels() does not count.
UnreadImage why_unread(std::string_view bytes);

// A texture, with straight alpha. `name` becomes the bitmap's, and opens any error.
Bitmap decode_bitmap(std::string_view bytes, const std::string& name);

}  // namespace warpath
