#include <limits>

#include <warpath/picture.h>

#include "host/image/display/exposure.h"
#include "host/image/display/tone_map.h"
#include "host/image/planes.h"
#include "host/image/srgb.h"
#include "host/system/require.h"

namespace warpath {
namespace {

float linear_of_texel(float value) { return value > 0 ? std::min(value, 1.0F) : 0; }

template <std::integral Code>
float linear_of_texel(Code code) {
  constexpr std::size_t most = std::numeric_limits<Code>::max();
  static const std::vector<float> table = [] {
    std::vector<float> values(most + 1);
    for (std::size_t at = 0; at <= most; ++at) values[at] = linear_of_srgb(static_cast<float>(at) / most);
    return values;
  }();
  return table[code];
}

float opacity_of_texel(float value) { return linear_of_texel(value); }

template <std::integral Code>
float opacity_of_texel(Code code) {
  return static_cast<float>(code) / std::numeric_limits<Code>::max();
}

// The backdrop's linear light behind each pixel of an image.
class BackdropSampler {
 public:
  BackdropSampler(const Backdrop& backdrop, const Image& image) : bitmap_(backdrop.image.get()) {
    for (std::size_t i = 0; i < 3; ++i) {
      require_within("`Backdrop::color`", backdrop.color[i], 0, 1);
      colour_[i] = linear_of_srgb(backdrop.color[i]);
    }
    if (bitmap_ == nullptr) return;
    const std::size_t count = std::visit([](const auto& texels) { return texels.size(); }, bitmap_->texels);
    require(count > 0 && count == std::size_t{4} * bitmap_->width * bitmap_->height,
            "`Backdrop::image` must have four values for each of its texels, and at least one texel");
    const double width = image.frame_width > 0 ? image.frame_width : image.width;
    const double height = image.frame_height > 0 ? image.frame_height : image.height;
    scale_ = std::min(bitmap_->width / width, bitmap_->height / height);
    left_ = (bitmap_->width - 1) / 2.0 + scale_ * (image.left + 0.5 - width / 2);
    top_ = (bitmap_->height - 1) / 2.0 + scale_ * (image.top + 0.5 - height / 2);
  }

  Colour at(std::size_t x, std::size_t y) const {
    if (bitmap_ == nullptr) return colour_;
    const double column = left_ + scale_ * static_cast<double>(x);
    const double row = top_ + scale_ * static_cast<double>(y);
    return std::visit([&](const auto& texels) { return filter(texels, column, row); }, bitmap_->texels);
  }

 private:
  // A tent as wide as two texels or two pixels, whichever is more.
  template <typename Texel>
  Colour filter(const std::vector<Texel>& texels, double x, double y) const {
    const double radius = std::max(scale_, 1.0);
    const auto first = [&](double centre) { return static_cast<std::int64_t>(std::floor(centre - radius + 1e-6)) + 1; };
    const auto tent = [&](std::int64_t at, double centre) {
      return radius - std::abs(static_cast<double>(at) - centre);
    };
    const auto within = [](std::int64_t at, std::uint32_t size) { return std::clamp<std::int64_t>(at, 0, size - 1); };
    Colour sum{};
    float total = 0;
    for (std::int64_t row = first(y); tent(row, y) > 0; ++row) {
      for (std::int64_t column = first(x); tent(column, x) > 0; ++column) {
        const Texel* texel =
            &texels[4 * (within(row, bitmap_->height) * bitmap_->width + within(column, bitmap_->width))];
        const auto weight = static_cast<float>(tent(row, y) * tent(column, x));
        for (std::size_t i = 0; i < 3; ++i)
          sum[i] += weight * std::lerp(colour_[i], linear_of_texel(texel[i]), opacity_of_texel(texel[3]));
        total += weight;
      }
    }
    for (float& value : sum) value /= total;
    return sum;
  }

  const Bitmap* bitmap_;
  Colour colour_{};
  double scale_ = 1;           // texels a pixel
  double left_ = 0, top_ = 0;  // the first pixel's centre, in texels from the first texel's
};

}  // namespace

Picture picture_over(const Backdrop& backdrop, const Image& image, const Display& display) {
  const ColourPlanes planes = colour_of(image);
  const Plane alpha = alpha_of(image);
  require(
      !alpha.empty(),
      "the image has no alpha for `OutputOptions::backdrop` to show through; render it with `Settings::transparent`");
  const BackdropSampler sampler(backdrop, image);
  const float exposure = display.exposure ? *display.exposure : choose_exposure(image);
  const DisplayTransform transform = DisplayTransform::of(exposure, display);
  Picture picture{image.width, image.height, false, std::vector<std::uint8_t>(count_pixels(image) * 3), exposure};
  for_each_index(image.height, [&](std::size_t y) {
    for (std::size_t x = 0, pixel = y * image.width; x < image.width; ++x, ++pixel) {
      const Colour colour{planes[0][pixel], planes[1][pixel], planes[2][pixel]};
      const float coverage = opacity_of_texel(alpha[pixel]);
      const Colour straight = transform.shown(colour, coverage);
      // A highlight on transparent glass is brighter than the glass's small alpha could hold.
      const Colour added = coverage < 1 ? transform.shown(colour, 1) : straight;
      const Colour behind = coverage < 1 ? sampler.at(x, y) : Colour{};
      for (std::size_t i = 0; i < 3; ++i) {
        const float front = std::max(coverage * straight[i], added[i]);
        picture.texels[3 * pixel + i] = transform.encoder(front + (1 - coverage) * behind[i]);
      }
    }
  });
  return picture;
}

}  // namespace warpath
