// Bitmaps, images, their files, and compare().
#include "host/python/binding/images.h"

#include <warpath/bitmap.h>
#include <warpath/compare.h>
#include <warpath/names.h>
#include <warpath/picture.h>

#include "host/python/binding/arrays.h"
#include "host/python/binding/errors.h"
#include "host/python/binding/interpreter.h"

namespace warpath::python {
namespace {

using Texels = nb::ndarray<nb::ro, nb::ndim<3>, nb::c_contig, nb::device::cpu>;
using Plane = nb::ndarray<nb::ro, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

Bitmap make_bitmap(const Texels& texels) {
  Bitmap bitmap{.width = static_cast<std::uint32_t>(texels.shape(1)),
                .height = static_cast<std::uint32_t>(texels.shape(0))};
  if (texels.dtype() == nb::dtype<std::uint8_t>()) {
    bitmap.texels = to_vector<std::uint8_t>(texels);
  } else if (texels.dtype() == nb::dtype<std::uint16_t>()) {
    bitmap.texels = to_vector<std::uint16_t>(texels);
  } else {
    bitmap.texels = to_vector<float>(texels);
  }
  return bitmap;
}

nb::object texels_of(const Bitmap& bitmap) {
  const auto copy = [&]<typename Number>(const std::vector<Number>& texels) {
    return to_numpy<Number>(texels, {bitmap.height, bitmap.width, 4});
  };
  return std::visit(copy, bitmap.texels);
}

// Each plane is of float32, or of uint32 for ids.
Image make_image(const std::vector<std::pair<std::string, Plane>>& planes) {
  Image image;
  for (const auto& [name, plane] : planes) {
    image.width = image.frame_width = plane.shape(1);
    image.height = image.frame_height = plane.shape(0);
    Channel& channel = image.channels.emplace_back(Channel{.name = name});
    if (plane.dtype() == nb::dtype<float>()) {
      channel.values = to_vector<float>(plane);
    } else {
      channel.ids = to_vector<std::uint32_t>(plane);
      channel.values.assign(channel.ids.begin(), channel.ids.end());
    }
  }
  return image;
}

nb::dict channels_of(const Image& image) {
  nb::dict channels;
  for (const Channel& channel : image.channels) {
    channels[text(channel.name)] = channel.ids.empty()
                                       ? to_numpy<float>(channel.values, {image.height, image.width})
                                       : to_numpy<std::uint32_t>(channel.ids, {image.height, image.width});
  }
  return channels;
}

void write_texels(const Input<std::uint8_t>& texels, const std::filesystem::path& file) {
  write_picture({.width = static_cast<std::uint32_t>(texels.shape(1)),
                 .height = static_cast<std::uint32_t>(texels.shape(0)),
                 .has_alpha = texels.shape(2) == 4,
                 .texels = to_vector<std::uint8_t>(texels)},
                file);
}

using GivenImage = std::pair<std::string, const Image*>;

// The first image is the test, and the rest are the references.
nb::dict compare_images(const std::vector<GivenImage>& given, bool flip, bool converged,
                        const std::map<std::string, double>& tolerances) {
  const Comparison found = without_gil([&] {
    std::vector<NamedImage> images;
    images.reserve(given.size());
    for (const auto& [name, image] : given) images.push_back({name, *image});
    return checking_arguments(
        [&] { return compare(images.front(), std::span(images).subspan(1), {flip, converged, tolerances}); });
  });
  nb::dict fields;
  fields["verdict"] = text(name_of(found.verdict));
  fields["message"] = text(with_argument_names(found.message));
  for (const auto& [name, member] :
       {std::pair("rmse", &Metrics::rmse), std::pair("relmse", &Metrics::relmse), std::pair("mae", &Metrics::mae),
        std::pair("psnr", &Metrics::psnr), std::pair("max_abs", &Metrics::max_abs),
        std::pair("mean_ratio", &Metrics::mean_ratio)})
    fields[name] = found.metrics.*member;
  fields["flip"] = found.metrics.flip;
  fields["non_finite"] = found.metrics.non_finite;
  fields["p_value"] = found.evidence ? std::optional(found.evidence->p_value) : std::nullopt;
  fields["warnings"] = messages(found.warnings);
  return fields;
}

void write_shown(const Image& image, const std::filesystem::path& file, std::optional<float> exposure,
                 const std::string& tone_map, std::optional<float> white_balance,
                 std::optional<std::array<float, 3>> color, const Bitmap* bitmap) {
  const Display display = display_of(exposure, tone_map, white_balance);
  if (!color) return write_picture(picture_of(image, display), file);
  const Backdrop backdrop{*color, bitmap != nullptr ? std::make_shared<const Bitmap>(*bitmap) : nullptr};
  write_picture(checking_arguments([&] { return picture_over(backdrop, image, display); }), file);
}

}  // namespace

Display display_of(std::optional<float> exposure, const std::string& tone_map, std::optional<float> white_balance) {
  return {exposure, named(names_of(ToneMap{}), tone_map, "tonemap"), white_balance};
}

std::vector<Bitmap> copies_of(const std::vector<const Bitmap*>& bitmaps) {
  std::vector<Bitmap> copies;
  copies.reserve(bitmaps.size());
  for (const Bitmap* bitmap : bitmaps) copies.push_back(*bitmap);
  return copies;
}

void bind_images(nb::module_& module) {
  using Path = std::filesystem::path;
  const nb::call_guard<ReleasedGil> released;

  nb::class_<Bitmap>(module, "Bitmap").def("texels", texels_of);
  module.def("make_bitmap", make_bitmap);
  module.def("load_bitmap", [](const Path& file) { return load_bitmap(file); }, released);
  module.def("load_upright_bitmap", load_upright_bitmap, released);

  nb::class_<Image>(module, "Image").def("channels", channels_of).def("pixel_hash", pixel_hash);
  module.def("make_image", make_image);
  module.def("read_image", read_image, released);
  module.def(
      "write_exr",
      [](const Image& image, const Path& file, bool half) { (half ? write_half_exr : write_exr)(image, file); },
      released);
  module.def("write_png", write_shown, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(),
             nb::arg().none(), nb::arg().none(), released);
  module.def("write_texels", write_texels, released);
  module.def("compare", compare_images);
}

}  // namespace warpath::python
