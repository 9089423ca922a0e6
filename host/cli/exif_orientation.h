// Cameras store a photograph as their sensor saw it, and note in its Exif data how it is to be turned.
#pragma once

#include <string_view>

#include <warpath/bitmap.h>

namespace warpath::cli {

// `bitmap` as a photo viewer shows it, if `file`, from which it was decoded, is a JPEG. Damaged Exif data are ignored.
Bitmap upright(Bitmap bitmap, std::string_view file);

}  // namespace warpath::cli
