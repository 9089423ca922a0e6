// Reading images of floats: EXR and PFM. The format is told from the first bytes, never from the name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <warpath/image.h>

namespace warpath {

inline constexpr std::int64_t max_image_pixels = std::int64_t{1} << 28;
inline constexpr std::int64_t max_image_side = std::int64_t{1} << 20;

bool is_exr(std::string_view bytes);
bool is_exr_or_pfm(std::string_view bytes);

// An EXR or a PFM in memory, without its channels, from the header alone. `name` is for messages.
Image measure_image(std::string_view bytes, const std::string& name);

Image decode_pfm(std::string_view bytes, const std::string& name);
Image measure_pfm(std::string_view bytes, const std::string& name);

// An image of that size without channels. Throws if it has no pixels, or is past those limits.
Image image_of_size(std::int64_t width, std::int64_t height, const std::string& name);

}  // namespace warpath
