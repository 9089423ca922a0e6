// Reading EXR files, warpath's and other programs'.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <warpath/bitmap.h>
#include <warpath/image.h>

namespace warpath {

enum class ExrExtent {
  size,                 // no channels
  colour_and_variance,  // R, G and B; A, MeanVariance and the provenance if there are any
  everything,           // the further layers and the sums too
};

struct ExrRequest {
  ExrExtent extent = ExrExtent::everything;
  std::string layer;  // empty for the main picture
};

Image read_exr(const std::filesystem::path& file, const ExrRequest& request);
Image decode_exr(std::string_view bytes, const std::string& name, const ExrRequest& request);

// The size and provenance, from the header, if the file holds sums.
std::optional<Image> describe_checkpoint(const std::filesystem::path& file);

// The main picture's display window in Rec. 709, with alpha as it is stored. Where there is no data, it is black.
struct ExrBitmap {
  Bitmap bitmap;
  bool has_alpha = false;
  bool is_cube_map = false;
};

ExrBitmap decode_exr_bitmap(std::string_view bytes, const std::string& name);

}  // namespace warpath
