// A view's pixels on their way from the device to their files.
#pragma once

#include <map>
#include <span>

#include <warpath/context.h>
#include <warpath/dataset.h>
#include <warpath/denoise.h>

namespace warpath::dataset {

// A part of the host's copy of an array that holds a batch of views.
struct ViewArray {
  std::shared_ptr<std::byte[]> data;
  std::size_t bytes = 0;

  template <typename Value>
  std::span<Value> as() const {
    return {reinterpret_cast<Value*>(data.get()), bytes / sizeof(Value)};
  }
};

struct ViewPixels {
  std::map<std::string, ViewArray> arrays;  // named and laid out as in Frames
  std::optional<Image> image;               // only for the denoiser and for Settings::layers
};

// A view's settings, with the further layers that its files and flags need.
Settings film_settings(const DatasetRequest& request, Settings settings);

// What the files need of a batch of views. It outlives its film, and may be downloaded while the next batch is traced.
struct DevelopedViews {
  Frames frames;
  std::vector<ViewPixels> views;  // without their arrays
};

DevelopedViews develop(const Film& film, const DatasetRequest& request);
std::vector<ViewPixels> download(DevelopedViews batch);

// Does to "radiance" and "rgba" what the device could not, such as denoising.
void finish_colours(ViewPixels& pixels, const DatasetRequest& request, const std::optional<Denoiser>& denoiser);

// The channels of one of the image's layers, pixel by pixel.
std::vector<float> interleave(const Image& image, Layer layer);

}  // namespace warpath::dataset
