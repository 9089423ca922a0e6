// An image's channels as arrays of the right length, and loops over its rows.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include <warpath/image.h>

namespace warpath {

using Plane = std::span<const float>;
using ColourPlanes = std::array<Plane, 3>;

inline constexpr std::array<const char*, 3> colour_names = {"R", "G", "B"};
inline constexpr std::array<const char*, 3> variance_names = {"MeanVariance.R", "MeanVariance.G", "MeanVariance.B"};

// In the order of CatcherChannel.
inline constexpr std::array<const char*, 3> catcher_names = {"Catcher.coverage", "Catcher.lit", "Catcher.unshadowed"};

inline std::size_t count_pixels(const Image& image) { return std::size_t{image.width} * image.height; }

// Of linear Rec. 709.
inline float luminance(float red, float green, float blue) { return 0.2126F * red + 0.7152F * green + 0.0722F * blue; }

// Throws if the channel is missing or does not have one value for each pixel.
Plane plane_of(const Image& image, std::string_view name);

ColourPlanes colour_of(const Image& image);

// Empty if the image is opaque.
Plane alpha_of(const Image& image);

// Throws unless the image has a provenance and sums that fit its size and begin with R, G and B.
void check_sums_shape(const Image& image);

// Calls `body` with each index below `count`, on all cores.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace warpath
