#include <algorithm>

#include <fmt/format.h>

#include <warpath/denoise.h>
#include <warpath/error.h>
#include <warpath/outputs.h>

#include "host/image/codecs/encoders.h"
#include "host/image/display/tone_map.h"
#include "host/system/files.h"
#include "host/system/inputs.h"
#include "host/system/require.h"

namespace warpath {
namespace {

namespace fs = std::filesystem;

bool is_exr(const std::string& file) { return lowercase_extension(file) == ".exr"; }

std::string with_number(const fs::path& file, std::size_t number) {
  std::string stem = file.stem();
  if (stem.find('#') == std::string::npos) stem += ".####";
  const std::size_t end = stem.rfind('#') + 1;
  const std::size_t begin = stem.find_last_not_of('#', end - 1) + 1;
  stem.replace(begin, end - begin, fmt::format("{:0{}}", number, end - begin));
  return file.parent_path() / (stem + file.extension().string());
}

}  // namespace

ImageOutputs::ImageOutputs(std::vector<std::string> files, const Display& display, OutputOptions options)
    : files_(std::move(files)), display_(display), options_(std::move(options)) {
  for (const std::string& file : files_) {
    if (is_exr(file) || lowercase_extension(file) == ".png" || is_jpeg_name(file)) continue;
    throw Error(fmt::format(
        "`RenderRequest::outputs`: cannot write \"{}\"; give a name that ends in .exr or .png, or in .jpg", file));
  }
  if (!has_png() && (display != Display{} || options_.backdrop)) {
    throw Error(
        fmt::format("{} is only for a PNG or a JPEG, since an EXR holds the radiance as it is; add "
                    "`RenderRequest::outputs` NAME.png",
                    options_.backdrop ? "`OutputOptions::backdrop`" : changed_setting(display)));
  }
  require(!options_.half || !checkpoint().empty(),
          "`OutputOptions::half` is only for an EXR; add `RenderRequest::outputs` NAME.exr");
  // These would otherwise be refused only after the render.
  WhiteBalance::of(display.white_balance);
  for (const float value : options_.backdrop.value_or(Backdrop{}).color)
    require_within("`Backdrop::color`", value, 0, 1);
}

bool ImageOutputs::has_png() const { return !std::ranges::all_of(files_, is_exr); }

ImageOutputs ImageOutputs::numbered(std::size_t number) const {
  ImageOutputs outputs = *this;
  for (std::string& file : outputs.files_) file = with_number(file, number);
  return outputs;
}

std::string ImageOutputs::checkpoint() const {
  const auto first = std::ranges::find_if(files_, is_exr);
  return first == files_.end() ? "" : *first;
}

void ImageOutputs::require_writable(const std::vector<fs::path>& inputs) const {
  for (const std::string& file : files_) {
    warpath::require_writable(file);
    require_not_input("`RenderRequest::outputs`", file, inputs);
    if (options_.backdrop && options_.backdrop->image)
      require_not_input("`RenderRequest::outputs`", file, {options_.backdrop->image->name});
  }
}

void ImageOutputs::require_size(std::uint32_t width, std::uint32_t height) const {
  if (std::ranges::any_of(files_, is_jpeg_name)) require_jpeg_size(width, height);
}

// EXRs come first, so that a failure to write a PNG cannot lose a checkpoint.
std::optional<float> ImageOutputs::write(const Image& image, std::optional<Picture> picture) const {
  for (const std::string& file : files_) {
    if (is_exr(file)) (options_.half ? write_half_exr : write_exr)(image, file);
  }
  if (!has_png()) return std::nullopt;
  if (!picture || options_.backdrop) {
    const std::optional<Image> denoised = denoised_picture(image);
    const Image& shown = denoised ? *denoised : image;
    picture = options_.backdrop ? picture_over(*options_.backdrop, shown, display_) : picture_of(shown, display_);
  }
  for (const std::string& file : files_) {
    if (!is_exr(file)) write_picture(*picture, file);
  }
  return picture->exposure;
}

}  // namespace warpath
