// The layout of a Picture's texels.
#pragma once

#include <warpath/picture.h>

#include "host/system/require.h"

namespace warpath {

inline std::size_t bytes_per_pixel(const Picture& picture) { return picture.has_alpha ? 4 : 3; }

inline void check_texels(const Picture& picture) {
  require(picture.texels.size() == bytes_per_pixel(picture) * picture.width * picture.height,
          "the picture's texels do not fit its size; give three for each pixel, or four with alpha");
}

}  // namespace warpath
