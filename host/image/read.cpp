#include "host/image/read.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/layers.h>

#include "host/image/exr/layers.h"
#include "host/image/exr/read_exr.h"
#include "host/image/window.h"
#include "host/system/files.h"
#include "host/system/git_lfs.h"
#include "host/system/shared_bytes.h"

namespace warpath {
namespace {

constexpr std::string_view exr_magic = "v/1\x01";

void require_pfm(std::string_view start, const std::string& name) {
  if (start.starts_with("PF") || start.starts_with("Pf")) return;
  if (is_lfs_pointer(start)) throw Error(name + ": " + lfs_pointer_fault);
  throw Error(fmt::format("{}: {}; give an EXR or a PFM", name,
                          start.empty() ? "the file is empty" : "this is not an image of linear floats"));
}

// Throws unless the file is an EXR or a PFM.
bool holds_exr(const std::filesystem::path& file) {
  std::error_code error;
  std::string start(32, '\0');
  if (!std::filesystem::is_regular_file(file, error) ||
      !std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start))) {
    start = read_file(file);  // which names the cause, unless the file is merely short
  }
  if (!is_exr(start)) require_pfm(start, file.string());
  return is_exr(start);
}

// An EXR is not loaded whole, because most of one that holds sums may not be wanted.
Image read(const std::filesystem::path& file, const ExrRequest& request) {
  return holds_exr(file) ? read_exr(file, request) : decode_pfm(map_file(file).view, file.string());
}

}  // namespace

Image image_of_size(std::int64_t width, std::int64_t height, const std::string& name) {
  if (width < 1 || height < 1 || std::max(width, height) > max_image_side || width > max_image_pixels / height) {
    throw Error(fmt::format("{}: its size is {}x{}; give an image of 1 to {} pixels, and at most {} a side", name,
                            width, height, max_image_pixels, max_image_side));
  }
  Image image;
  image.width = image.frame_width = static_cast<std::uint32_t>(width);
  image.height = image.frame_height = static_cast<std::uint32_t>(height);
  return image;
}

bool is_exr(std::string_view bytes) { return bytes.starts_with(exr_magic); }

bool is_exr_or_pfm(std::string_view bytes) {
  const bool pfm = (bytes.starts_with("PF") || bytes.starts_with("Pf")) && bytes.find_first_of(" \t\r\n") == 2;
  return pfm || is_exr(bytes);
}

Image measure_image(std::string_view bytes, const std::string& name) {
  if (is_exr(bytes)) return decode_exr(bytes, name, {.extent = ExrExtent::size});
  require_pfm(bytes, name);
  return measure_pfm(bytes, name);
}

Image read_image(const std::filesystem::path& file) { return read(file, {.extent = ExrExtent::everything}); }

Image read_colour(const std::filesystem::path& file, const std::string& layer) {
  return read(file, {.extent = ExrExtent::colour_and_variance, .layer = layer});
}

ImageLayer read_layer(const std::filesystem::path& file, const std::string& name) {
  if (holds_exr(file)) return read_exr_layer(file, name);
  return {"", decode_pfm(map_file(file).view, file.string())};
}

std::vector<std::string> list_layers(const std::filesystem::path& file) {
  return holds_exr(file) ? list_exr_layers(file) : std::vector<std::string>();
}

ImageLayer layer_of(const Image& image, const std::string& name) {
  PartOutline part;
  for (const Channel& channel : image.channels) part.channels.push_back(channel.name);
  std::optional<AnyLayer> layer = choose_any_layer({&part, 1}, name, "the image");
  if (!layer) {
    const ColourLayer main = choose_layer({&part, 1}, name, "the image");
    layer = {.stored = {main.colour[0], main.colour[1], main.colour[2], main.alpha}, .names = {"R", "G", "B", "A"}};
  }
  Image own = with_same_window(image);
  own.provenance = image.provenance;
  for (std::size_t at = 0; at < layer->stored.size(); ++at) {
    if (const Channel* channel = image.find(layer->stored[at]))
      own.channels.push_back({layer->names[at], channel->values, channel->ids});
  }
  return {layer->name, std::move(own)};
}

}  // namespace warpath
