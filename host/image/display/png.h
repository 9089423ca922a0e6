// Encoding sRGB pixels as PNG.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace warpath {

// `pixels` holds rows from the top, of RGB or of RGBA with straight alpha; its length says which. Returns the file's
// bytes. Runs on the calling thread only, and any number of threads may call it at once.
std::string encode_png(std::span<const std::uint8_t> pixels, std::uint32_t width, std::uint32_t height);
std::string encode_png(std::span<const std::uint16_t> pixels, std::uint32_t width, std::uint32_t height);

}  // namespace warpath
