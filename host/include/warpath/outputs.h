// The EXR, PNG and JPEG files that a render or a merge writes. What is said of PNGs here holds for JPEGs too.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <warpath/picture.h>

namespace warpath {

struct OutputOptions {
  std::optional<Backdrop> backdrop;  // of the PNGs; an EXR keeps its alpha
  bool half = false;                 // EXRs are written by write_half_exr()
};

class ImageOutputs {
 public:
  // Throws unless each name ends in .exr, .png, .jpg or .jpeg. A backdrop, or a display other than the default, needs a
  // PNG among them.
  ImageOutputs(std::vector<std::string> files, const Display& display, OutputOptions options = {});

  // The outputs of one of several views. The number replaces a name's #s, or goes before its extension.
  ImageOutputs numbered(std::size_t number) const;

  const std::vector<std::string>& files() const { return files_; }
  const Display& display() const { return display_; }
  const OutputOptions& options() const { return options_; }
  bool has_png() const;

  // The first EXR; empty if there is none.
  std::string checkpoint() const;

  // Throws unless all could be written now, and none is one of `inputs`.
  void require_writable(const std::vector<std::filesystem::path>& inputs = {}) const;

  // Throws unless each format can hold an image of this size.
  void require_size(std::uint32_t width, std::uint32_t height) const;

  // Returns the PNGs' exposure, if there are any. They show `picture` if it is given and there is no backdrop, else the
  // image's denoised layer if it has one, and else its colour.
  std::optional<float> write(const Image& image, std::optional<Picture> picture = {}) const;

  void fix_exposure(std::optional<float> stops) { display_.exposure = stops; }

 private:
  std::vector<std::string> files_;
  Display display_;
  OutputOptions options_;
};

}  // namespace warpath
