// Any layer of an image as a picture, and windows of images and pictures. docs/figures.md describes the mappings.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <warpath/picture.h>
#include <warpath/settings.h>

namespace warpath {

struct ImageLayer {
  std::string name;  // as the file has it; empty for the main picture

  // Has one to three channels, such as X, Y and Z, in that order. A layer of colours has R, G and B, and may have A.
  Image image;
};

// `name` is a prefix of channels, a part, one channel, or a name of `Settings::layers`. If none matches exactly, case
// and leading parts such as "GBuffer." are ignored. An empty name means the main picture, or the only layer. Throws,
// listing the layers, if none or several match.
ImageLayer read_layer(const std::filesystem::path& file, const std::string& name = {});
ImageLayer layer_of(const Image& image, const std::string& name);

// The names of the layers of an EXR; none for a PFM.
std::vector<std::string> list_layers(const std::filesystem::path& file);

enum class LayerMapping {
  colour,  // exposed and tone-mapped
  albedo,  // through the sRGB curve alone
  normal,  // each channel from -1 to 1
  depth,   // from white when near to dark grey when far; black where there is no surface
  linear,  // each channel over its range
  log,     // the channels' mean, on a logarithmic scale from black through orange to white
  ids,     // a colour for each value; black for 0
};

// From the layer's name and its channels.
LayerMapping default_mapping(const ImageLayer& layer);

using ValueRange = std::array<float, 2>;

struct LayerView {
  // If it is absent, a display other than the default means colour, and otherwise default_mapping() decides.
  std::optional<LayerMapping> mapping;
  Display display;                   // for colour
  std::optional<ValueRange> range;   // for depth, linear and log; chosen from the layer if absent
  std::optional<Crop> crop;          // an exposure or a range is chosen before cropping, so all crops of a layer match
  std::uint32_t zoom = 1;            // each pixel becomes a square with this side
  std::optional<Backdrop> backdrop;  // for colour
};

struct LayerPicture {
  Picture picture;
  LayerMapping mapping = LayerMapping::colour;
  std::vector<ValueRange> ranges;  // one for depth and log, and one for each channel under linear
};

// Under every mapping but colour, a NaN is magenta.
LayerPicture show_layer(const ImageLayer& layer, const LayerView& view = {});

// The window is measured from the top left of the frame, as `Settings::crop` is, and the image must hold all of it.
// The result has no sums. `name` is for messages.
Image crop_image(const Image& image, const Crop& window, const std::string& name = "the image");

// Makes each pixel a square of `zoom` pixels a side.
Picture magnify(const Picture& picture, std::uint32_t zoom);

}  // namespace warpath
