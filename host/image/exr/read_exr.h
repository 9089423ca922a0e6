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
  colour,               // R, G and B; A and the provenance if there are any
  colour_and_variance,  // MeanVariance too, if there is one
  everything,           // the further layers and the sums too
};

struct ImageLayer;

struct ExrRequest {
  ExrExtent extent = ExrExtent::everything;
  std::string layer;  // empty for the main picture
};

Image read_exr(const std::filesystem::path& file, const ExrRequest& request);
Image decode_exr(std::string_view bytes, const std::string& name, const ExrRequest& request);

ImageLayer read_exr_layer(const std::filesystem::path& file, const std::string& wanted);
std::vector<std::string> list_exr_layers(const std::filesystem::path& file);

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
