// Where an image's pixels lie in its frame.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include <warpath/image.h>
#include <warpath/settings.h>

namespace warpath {

// Width and height. An image that does not give its frame is the whole of it.
std::array<std::uint32_t, 2> frame_of(const Image& image);

// An image of the same pixels of the same frame, with nothing else.
Image with_same_window(const Image& image);

// As X,Y,W,H.
std::string describe_window(const Crop& window);

// The same for the pixels that an image holds.
std::string describe_window(const Image& image);

// Whether the window has pixels, and the image holds them all.
bool holds(const Image& image, const Crop& window);

}  // namespace warpath
