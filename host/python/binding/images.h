// What scenes and renderers share with the functions on images.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <warpath/bitmap.h>
#include <warpath/image.h>

namespace warpath::python {

Display display_of(std::optional<float> exposure, const std::string& tone_map, std::optional<float> white_balance);

std::vector<Bitmap> copies_of(const std::vector<const Bitmap*>& bitmaps);

}  // namespace warpath::python
