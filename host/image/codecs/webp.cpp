#include <webp/decode.h>

#include "host/image/codecs/format.h"

namespace warpath::codecs {
namespace {

bool matches(std::string_view bytes) {
  return bytes.size() >= 12 && bytes.starts_with("RIFF") && bytes.substr(8, 4) == "WEBP";
}

Size measure(std::string_view bytes) {
  WebPBitstreamFeatures features;
  if (WebPGetFeatures(unsigned_data(bytes), bytes.size(), &features) != VP8_STATUS_OK) throw Error("a damaged header");
  if (features.has_animation != 0) throw Error("it is an animation");
  return {static_cast<std::uint64_t>(features.width), static_cast<std::uint64_t>(features.height)};
}

void decode(std::string_view bytes, Bitmap& bitmap) {
  const std::size_t stride = std::size_t{4} * bitmap.width;
  if (WebPDecodeRGBAInto(unsigned_data(bytes), bytes.size(), allocate<std::uint8_t>(bitmap), stride * bitmap.height,
                         static_cast<int>(stride)) == nullptr) {
    throw Error("it is damaged or ends early");
  }
}

}  // namespace

const Format webp{"WebP", matches, measure, decode};

}  // namespace warpath::codecs
