// Denoising with Intel Open Image Denoise 2, on the CPU. Its library is loaded only when a Denoiser is made.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <warpath/image.h>

namespace warpath {

class Denoiser {
 public:
  // Loads the library that $WARPATH_DENOISER names, or else libOpenImageDenoise.so.2. Throws if it is absent.
  explicit Denoiser(std::optional<int> threads = {});

  // Returns R, G and B, and A if the image has it, with no provenance. Albedo.R, .G and .B guide it if they are there,
  // and with those, N.X, .Y and .Z. The guides are denoised first.
  Image denoise(const Image& image) const;

  // Adds those as Denoised.R and so on, and changes no other channel. The image needs Layer::albedo and Layer::normal.
  void add_layer(Image& image) const;

 private:
  class Library;
  std::shared_ptr<const Library> library_;
};

// For a PNG: the denoised layer as R, G and B, with its alpha or else the image's. Absent if there is no such layer.
std::optional<Image> denoised_picture(const Image& image);

// Names for read_layer(). Empty ones mean the main picture, and the layers Albedo and N if the file has them.
struct DenoiseLayers {
  std::string colour;
  std::string albedo;
  std::string normal;
};

struct NoisyImage {
  Image image;                      // for Denoiser::denoise()
  std::vector<std::string> guides;  // the names of the layers found
  std::vector<std::string> warnings;
};

// Reads a picture and its guides from any program's file.
NoisyImage read_noisy_image(const std::filesystem::path& file, const DenoiseLayers& layers = {});

}  // namespace warpath
