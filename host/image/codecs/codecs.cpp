#include "host/image/codecs/codecs.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/image/codecs/format.h"
#include "host/image/codecs/texels.h"
#include "host/image/exr/cube_map.h"
#include "host/image/exr/read_exr.h"
#include "host/image/planes.h"
#include "host/image/read.h"
#include "host/system/git_lfs.h"
#include "host/system/shared_bytes.h"

namespace warpath {
namespace {

using codecs::Format;

// TGA has no signature, so it comes last.
const Format* find_format(std::string_view bytes) {
  for (const Format* format : {&codecs::png, &codecs::jpeg, &codecs::webp, &codecs::bmp, &codecs::gif, &codecs::tiff,
                               &codecs::dds, &codecs::radiance, &codecs::targa}) {
    if (format->matches(bytes)) return format;
  }
  return nullptr;
}

template <typename Step>
auto explain_damage(const Format& format, const std::string& name, const Step& step) {
  try {
    return step();
  } catch (const Error& error) {
    throw Error(fmt::format("{}: cannot decode this {} image ({}); download or save it again", name, format.name,
                            error.what()));
  }
}

void check_size(std::uint64_t width, std::uint64_t height, const std::string& name) {
  if (std::max(width, height) <= max_bitmap_side && width * height <= max_bitmap_texels) return;
  throw Error(fmt::format("{}: {}x{} is past the limit of {} pixels a side and {} in all; scale it down", name, width,
                          height, max_bitmap_side, max_bitmap_texels));
}

codecs::Size measure(const Format& format, std::string_view bytes, const std::string& name) {
  const auto [width, height] = explain_damage(format, name, [&] {
    const codecs::Size size = format.measure(bytes);
    if (size.width == 0 || size.height == 0) throw Error("it has no pixels");
    return size;
  });
  check_size(width, height, name);
  return {width, height};
}

std::uint64_t measure_floats(std::string_view bytes, const std::string& name) {
  const Image image = measure_image(bytes, name);
  check_size(image.width, image.height, name);
  check_size(image.frame_width, image.frame_height, name);
  return count_pixels(image_of_size(image.frame_width, image.frame_height, name));
}

Bitmap interleave(const Image& image, const std::string& name) {
  Bitmap bitmap{name, image.width, image.height};
  const ColourPlanes colour = colour_of(image);
  float* out = codecs::allocate<float>(bitmap);
  for (std::size_t pixel = 0; pixel < count_pixels(image); ++pixel) {
    for (const Plane& plane : colour) *out++ = plane[pixel];
    *out++ = 1;
  }
  return bitmap;
}

void refuse_placeholder(std::string_view bytes, const std::string& name) {
  if (bytes.empty()) throw Error(name + ": the image is empty; download or save it again");
  if (is_lfs_pointer(bytes)) throw Error(name + ": " + lfs_pointer_fault);
}

enum class Use { texture, sky };

// EXR's colours are premultiplied. A sky has nothing behind it, so there they are already its radiance.
Bitmap decode_exr_for(Use use, std::string_view bytes, const std::string& name) {
  ExrBitmap exr = decode_exr_bitmap(bytes, name);
  if (use == Use::sky && exr.is_cube_map) return latitude_longitude_of(exr.bitmap);
  if (use == Use::texture && exr.has_alpha) codecs::divide_by_alpha(exr.bitmap);
  return std::move(exr.bitmap);
}

Bitmap decode_for(Use use, std::string_view bytes, const std::string& name) {
  if (!count_texels(bytes, name)) {
    const UnreadImage unread = why_unread(bytes);
    throw Error(fmt::format("{}: it {}; {}", name, unread.cause, unread.advice));
  }
  if (is_exr(bytes)) return decode_exr_for(use, bytes, name);
  if (is_exr_or_pfm(bytes)) return interleave(decode_pfm(bytes, name), name);
  const Format& format = *find_format(bytes);
  const auto [width, height] = measure(format, bytes, name);
  Bitmap bitmap{name, static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height)};
  explain_damage(format, name, [&] { format.decode(bytes, bitmap); });
  return bitmap;
}

}  // namespace

std::optional<std::uint64_t> count_texels(std::string_view bytes, const std::string& name) {
  refuse_placeholder(bytes, name);
  if (is_exr_or_pfm(bytes)) return measure_floats(bytes, name);
  const Format* format = find_format(bytes);
  if (format == nullptr) return std::nullopt;
  try {
    const auto [width, height] = measure(*format, bytes, name);
    return width * height;
  } catch (const codecs::UnreadVariant&) {
    return std::nullopt;
  }
}

UnreadImage why_unread(std::string_view bytes) {
  if (bytes.starts_with("\xABKTX 20")) {
    return {"is in KTX2, which is not read", "convert it to PNG, for example with \"ktx extract --transcode rgba8\""};
  }
  try {
    if (const Format* format = find_format(bytes)) format->measure(bytes);
  } catch (const codecs::UnreadVariant& variant) {
    return {fmt::format("is {}, which is not read", variant.what()), "convert it to PNG or EXR"};
  }
  return {"is in a format that is not read", "convert it to PNG or EXR"};
}

Bitmap decode_bitmap(std::string_view bytes, const std::string& name) { return decode_for(Use::texture, bytes, name); }

Bitmap load_bitmap(const std::filesystem::path& file) {
  try {
    return decode_for(Use::sky, map_file(file).view, file.string());
  } catch (const std::bad_alloc&) {
    throw Error(file.string() + ": out of memory while reading it; free some, or scale it down", Error::Kind::system);
  }
}

}  // namespace warpath
