#include <memory>
#include <span>

#include <turbojpeg.h>

#include "host/image/codecs/format.h"

namespace warpath::codecs {
namespace {

using Decoder = std::unique_ptr<void, decltype(&tj3Destroy)>;

// Cameras and old editors write files that draw harmless warnings. The warnings that mean lost pixels are errors.
void check(const Decoder& decoder, int status) {
  if (status == 0) return;
  const std::string cause = tj3GetErrorStr(decoder.get());
  if (cause.find("remature end") != std::string::npos) throw Error("it ends early");
  if (tj3GetErrorCode(decoder.get()) == TJERR_FATAL) throw Error(cause);
}

Decoder open(std::string_view bytes) {
  Decoder decoder(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  tj3Set(decoder.get(), TJPARAM_SCANLIMIT, 500);
  check(decoder, tj3DecompressHeader(decoder.get(), unsigned_data(bytes), bytes.size()));
  return decoder;
}

// JPEG stores inks inverted: 255 is none.
void inks_to_rgb(std::span<std::uint8_t> channels) {
  for (std::size_t texel = 0; texel < channels.size(); texel += 4) {
    for (std::size_t i = texel; i < texel + 3; ++i) channels[i] = (channels[i] * channels[texel + 3] + 127) / 255;
    channels[texel + 3] = 255;
  }
}

bool matches(std::string_view bytes) { return bytes.starts_with("\xFF\xD8\xFF"); }

Size measure(std::string_view bytes) {
  const Decoder decoder = open(bytes);
  const int width = tj3Get(decoder.get(), TJPARAM_JPEGWIDTH);
  const int height = tj3Get(decoder.get(), TJPARAM_JPEGHEIGHT);
  if (width < 0 || height < 0) throw Error("it has no frame");
  return {static_cast<std::uint64_t>(width), static_cast<std::uint64_t>(height)};
}

void decode(std::string_view bytes, Bitmap& bitmap) {
  const Decoder decoder = open(bytes);
  // Huffman codes spend at least a bit on each block of 8x8.
  const bool huffman = tj3Get(decoder.get(), TJPARAM_ARITHMETIC) == 0;
  if (huffman && std::size_t{bitmap.width} * bitmap.height / 512 > bytes.size()) throw Error("it ends early");
  const int space = tj3Get(decoder.get(), TJPARAM_COLORSPACE);
  const bool inks = space == TJCS_CMYK || space == TJCS_YCCK;
  check(decoder, tj3Decompress8(decoder.get(), unsigned_data(bytes), bytes.size(), allocate<std::uint8_t>(bitmap), 0,
                                inks ? TJPF_CMYK : TJPF_RGBA));
  if (inks) inks_to_rgb(std::get<std::vector<std::uint8_t>>(bitmap.texels));
}

}  // namespace

const Format jpeg{"JPEG", matches, measure, decode};

}  // namespace warpath::codecs
