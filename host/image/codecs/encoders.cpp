#include "host/image/codecs/encoders.h"

#include <algorithm>
#include <memory>

#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <fmt/ranges.h>
#include <turbojpeg.h>

#include <warpath/error.h>

#include "host/system/files.h"

namespace warpath {

bool is_jpeg_name(const std::filesystem::path& file) {
  const std::string extension = lowercase_extension(file);
  return extension == ".jpg" || extension == ".jpeg";
}

void require_jpeg_size(std::uint32_t width, std::uint32_t height) {
  constexpr std::uint32_t longest = 65500;
  if (std::max(width, height) <= longest) return;
  throw Error(fmt::format("{}x{} is past a JPEG's limit of {} pixels a side; write a PNG, or make the picture smaller",
                          width, height, longest));
}

std::string encode_jpeg(std::span<const std::uint8_t> rgb, std::uint32_t width, std::uint32_t height) {
  require_jpeg_size(width, height);
  const std::unique_ptr<void, decltype(&tj3Destroy)> encoder(tj3Init(TJINIT_COMPRESS), tj3Destroy);
  tj3Set(encoder.get(), TJPARAM_QUALITY, 95);
  tj3Set(encoder.get(), TJPARAM_SUBSAMP, TJSAMP_444);
  unsigned char* bytes = nullptr;
  std::size_t size = 0;
  const int status = tj3Compress8(encoder.get(), rgb.data(), static_cast<int>(width), 0, static_cast<int>(height),
                                  TJPF_RGB, &bytes, &size);
  const std::unique_ptr<void, decltype(&tj3Free)> owner(bytes, tj3Free);
  if (status != 0)
    throw Error(fmt::format("a JPEG of {}x{} cannot be made ({})", width, height, tj3GetErrorStr(encoder.get())));
  return {reinterpret_cast<const char*>(bytes), size};
}

std::string encode_half_exr(std::span<const float> rgba, std::uint32_t width, std::uint32_t height) {
  const auto at = [&](std::size_t index) { return std::min(rgba[index], static_cast<float>(HALF_MAX)); };
  std::vector<Imf::Rgba> pixels(rgba.size() / 4);
  for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = {at(4 * i), at(4 * i + 1), at(4 * i + 2), at(4 * i + 3)};
  Imf::Header header(static_cast<int>(width), static_cast<int>(height));
  header.compression() = Imf::ZIP_COMPRESSION;
  header.zipCompressionLevel() = 1;
  Imf::StdOSStream stream;
  {
    Imf::RgbaOutputFile file(stream, header, Imf::WRITE_RGBA, 0);
    file.setFrameBuffer(pixels.data(), 1, width);
    file.writePixels(static_cast<int>(height));
  }
  return stream.str();
}

// Version 1.0 of the format, whose header is padded so that the values start at a multiple of 64 bytes.
std::string encode_npy(std::span<const std::byte> values, NpyType type, const std::vector<std::size_t>& shape) {
  constexpr std::size_t header_bytes = 118;
  const std::string header = fmt::format("{{'descr': '<{}4', 'fortran_order': False, 'shape': ({}), }}",
                                         type == NpyType::float32 ? 'f' : 'i', fmt::join(shape, ", "));
  std::string npy = fmt::format("\x93NUMPY{:c}{:c}{:c}{:c}{:<{}}\n", 1, 0, header_bytes, 0, header, header_bytes - 1);
  return npy.append(reinterpret_cast<const char*>(values.data()), values.size());
}

}  // namespace warpath
