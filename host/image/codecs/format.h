// What each texture format provides. Its errors give the cause alone; the caller adds the name and the advice.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string_view>

#include <warpath/bitmap.h>
#include <warpath/error.h>

#include "bvh/build/large_array.h"

namespace warpath::codecs {

struct Size {
  std::uint64_t width = 0;
  std::uint64_t height = 0;
};

// Thrown by Format::measure for a sound file of a kind that is not read. Its text is a noun, such as "a DDS volume".
struct UnreadVariant : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Format {
  const char* name;
  bool (*matches)(std::string_view bytes);
  Size (*measure)(std::string_view bytes);
  // Fills the texels of a bitmap that has the measured size, which lies within the limits.
  void (*decode)(std::string_view bytes, Bitmap& bitmap);
};

extern const Format png;
extern const Format jpeg;
extern const Format webp;
extern const Format bmp;
extern const Format gif;
extern const Format tiff;
extern const Format dds;
extern const Format radiance;
extern const Format targa;

inline const std::uint8_t* unsigned_data(std::string_view bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

// Gives the bitmap zeroed texels, and returns the first channel of the first.
template <typename Channel>
Channel* allocate(Bitmap& bitmap) {
  auto& channels = bitmap.texels.emplace<std::vector<Channel>>();
  bvh::resize_large(channels, std::size_t{4} * bitmap.width * bitmap.height);
  return channels.data();
}

}  // namespace warpath::codecs
