// Mapping any layer to a picture.
#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/layers.h>

#include "host/image/display/exposure.h"
#include "host/image/display/heat.h"
#include "host/image/display/picture_texels.h"
#include "host/image/display/tone_map.h"
#include "host/image/exr/layers.h"
#include "host/image/planes.h"
#include "host/image/read.h"
#include "host/image/srgb.h"
#include "host/image/window.h"

namespace warpath {
namespace {

using Shade = std::array<double, 3>;  // sRGB, from 0 to 1

constexpr Shade magenta{1, 0, 1};
constexpr float no_surface = 1e9F;       // Cycles writes a depth of 1e10 for a miss, and others infinity
constexpr double farthest_shade = 0.15;  // above the black of a miss
constexpr float most_decades = 6;

// A range leaves out this share of the values at each end, such as means of a surface and a miss, or fireflies.
constexpr double outlier_share = 0.005;

// The channels but for a colour's alpha.
std::vector<Plane> components_of(const Image& image) {
  if (image.channels.empty()) throw Error("the layer has no channels; give it one to three");
  std::vector<Plane> planes;
  for (const Channel& channel : image.channels) {
    if (planes.size() < 3) planes.push_back(plane_of(image, channel.name));
  }
  return planes;
}

std::vector<float> mean_of(const std::vector<Plane>& planes) {
  std::vector<float> mean(planes[0].size());
  for (const Plane plane : planes) {
    for (std::size_t at = 0; at < mean.size(); ++at) mean[at] += plane[at] / static_cast<float>(planes.size());
  }
  return mean;
}

bool is_surface(float depth) { return depth != 0 && std::abs(depth) < no_surface; }

// A position of zero stands for no surface.
bool is_miss(const std::vector<Plane>& planes, std::size_t pixel) {
  return planes.size() == 3 && std::ranges::all_of(planes, [&](Plane plane) { return plane[pixel] == 0; });
}

// Of the values that count; from 1 to 1 if none does.
ValueRange range_of(Plane plane, double outliers, bool (*counts)(float)) {
  std::vector<float> values;
  std::ranges::copy_if(plane, std::back_inserter(values), counts);
  if (values.empty()) return {1, 1};
  const auto at_rank = [&](std::ptrdiff_t rank) {
    std::ranges::nth_element(values, values.begin() + rank);
    return values[rank];
  };
  const auto skipped = static_cast<std::ptrdiff_t>(outliers * static_cast<double>(values.size()));
  return {at_rank(skipped), at_rank(std::ssize(values) - 1 - skipped)};
}

std::vector<ValueRange> choose_ranges(const Image& image, LayerMapping mapping, std::optional<ValueRange> given) {
  const std::vector<Plane> planes = components_of(image);
  if (mapping == LayerMapping::depth) return {given ? *given : range_of(mean_of(planes), outlier_share, is_surface)};
  if (mapping == LayerMapping::log) {
    if (given) return {*given};
    const auto [low, high] =
        range_of(mean_of(planes), outlier_share, [](float value) { return value > 0 && std::isfinite(value); });
    return {{std::clamp(low, high / std::pow(10.0F, most_decades), high / 10), high}};
  }
  std::vector<ValueRange> ranges;
  if (mapping != LayerMapping::linear) return ranges;
  if (given) return std::vector(planes.size(), *given);
  for (const Plane plane : planes) {
    std::vector<float> hits;
    for (std::size_t pixel = 0; pixel < plane.size(); ++pixel) {
      if (!is_miss(planes, pixel)) hits.push_back(plane[pixel]);
    }
    ranges.push_back(range_of(hits, 0, [](float value) { return std::isfinite(value); }));
  }
  const bool are_fractions = std::ranges::all_of(ranges, [](ValueRange own) { return own[0] >= 0 && own[1] <= 1; });
  if (are_fractions) std::ranges::fill(ranges, ValueRange{0, 1});
  return ranges;
}

// From 0 at `low` to 1 at `high`, and a half if those are one value.
double fraction(double value, double low, double high) {
  return low == high ? 0.5 : std::clamp((value - low) / (high - low), 0.0, 1.0);
}

// Consecutive ids are far apart in hue, by the golden ratio, and differ in saturation and brightness too.
Shade shade_of_id(std::uint32_t id) {
  if (id == 0) return {};
  const auto spread = [&](std::uint32_t step) { return (id * step) * 0x1p-32; };
  const double hue = 6 * spread(0x9E3779B9U);
  const double saturation = 0.4 + 0.45 * spread(0xC13FA9A9U);
  const double brightness = 0.6 + 0.4 * spread(0x6A09E667U);
  const auto channel = [&](double offset) {
    const double sector = std::fmod(hue + offset, 6);
    return brightness * (1 - saturation * std::clamp(std::min(sector, 4 - sector), 0.0, 1.0));
  };
  return {channel(5), channel(3), channel(1)};
}

class Shader {
 public:
  Shader(const Image& image, LayerMapping mapping, std::span<const ValueRange> ranges)
      : planes_(components_of(image)), ids_(image.channels[0].ids), mapping_(mapping), ranges_(ranges) {}

  Shade operator()(std::size_t pixel) const {
    if (std::ranges::any_of(planes_, [&](Plane plane) { return std::isnan(plane[pixel]); })) return magenta;
    if (mapping_ == LayerMapping::ids) return shade_of_id(id_at(pixel));
    if (mapping_ == LayerMapping::depth || mapping_ == LayerMapping::log) return shade_of_mean(pixel);
    Shade shade{};
    if (mapping_ == LayerMapping::linear && is_miss(planes_, pixel)) return shade;
    for (std::size_t at = 0; at < planes_.size(); ++at) shade[at] = level(planes_[at][pixel], at);
    if (planes_.size() == 1) shade.fill(shade[0]);
    return shade;
  }

 private:
  // Other programs store ids as floats: whole numbers, or the bits of a hash.
  std::uint32_t id_at(std::size_t pixel) const {
    if (ids_.size() == planes_[0].size()) return ids_[pixel];
    const float value = planes_[0][pixel];
    const bool is_whole = value >= 0 && value <= 0x1p24F && value == std::floor(value);
    return is_whole ? static_cast<std::uint32_t>(value) : std::bit_cast<std::uint32_t>(value);
  }

  Shade shade_of_mean(std::size_t pixel) const {
    float mean = 0;
    for (const Plane plane : planes_) mean += plane[pixel] / static_cast<float>(planes_.size());
    const auto [low, high] = ranges_[0];
    if (mapping_ == LayerMapping::log)
      return heat_scale(mean > 0 ? fraction(std::log(mean), std::log(low), std::log(high)) : 0);
    const double grey = is_surface(mean) ? std::lerp(1, farthest_shade, fraction(mean, low, high)) : 0;
    return {grey, grey, grey};
  }

  double level(float value, std::size_t channel) const {
    if (mapping_ == LayerMapping::albedo) return srgb_of_linear(fraction(value, 0, 1));
    if (mapping_ == LayerMapping::normal) return fraction(value, -1, 1);
    return fraction(value, ranges_[channel][0], ranges_[channel][1]);
  }

  std::vector<Plane> planes_;
  std::span<const std::uint32_t> ids_;
  LayerMapping mapping_;
  std::span<const ValueRange> ranges_;
};

Picture map_values(const Image& image, LayerMapping mapping, std::span<const ValueRange> ranges) {
  const Shader shader(image, mapping, ranges);
  Picture picture{image.width, image.height, false, std::vector<std::uint8_t>(3 * count_pixels(image))};
  for_each_index(image.height, [&](std::size_t y) {
    for (std::size_t pixel = y * image.width; pixel < (y + 1) * image.width; ++pixel) {
      std::ranges::transform(shader(pixel), &picture.texels[3 * pixel],
                             [](double value) { return static_cast<std::uint8_t>(std::lrint(255 * value)); });
    }
  });
  return picture;
}

bool has_colour(const Image& image) {
  return std::ranges::all_of(colour_names, [&](const char* name) { return image.find(name) != nullptr; });
}

// One channel becomes grey, and two lack blue.
Image as_colour(const Image& image) {
  const std::vector<Plane> planes = components_of(image);
  Image colour = with_same_window(image);
  for (std::size_t at = 0; at < colour_names.size(); ++at) {
    colour.channels.push_back({colour_names[at], std::vector<float>(count_pixels(image))});
    if (planes.size() == 1 || at < planes.size())
      std::ranges::copy(planes[at % planes.size()], colour.channels[at].values.begin());
  }
  return colour;
}

Picture show_colour(const Image& image, const LayerView& view) {
  Display display = view.display;
  if (!display.exposure) display.exposure = choose_exposure(image);
  const auto show = [&](const Image& part) {
    return view.backdrop ? picture_over(*view.backdrop, part, display) : picture_of(part, display);
  };
  return view.crop ? show(crop_image(image, *view.crop)) : show(image);
}

bool has_display(const LayerView& view) { return view.display != Display{} || view.backdrop; }

void check_view(const LayerView& view, LayerMapping mapping) {
  using enum LayerMapping;
  if (mapping != colour && has_display(view)) {
    throw Error(fmt::format("{} is only for `LayerView::mapping` colour; drop one of them",
                            view.backdrop ? "`OutputOptions::backdrop`" : changed_setting(view.display)));
  }
  if (!view.range) return;
  if (mapping != depth && mapping != linear && mapping != log)
    throw Error("`LayerView::range` is only for `LayerView::mapping` depth, linear or log; give one of those");
  const auto [low, high] = *view.range;
  if (std::isfinite(low) && std::isfinite(high) && low < high && (mapping != log || low > 0)) return;
  throw Error(fmt::format("`LayerView::range` {},{}: give two finite numbers, the lower first{}", low, high,
                          mapping == log ? ", and both above 0 for a logarithmic scale" : ""));
}

}  // namespace

LayerMapping default_mapping(const ImageLayer& layer) {
  using enum LayerMapping;
  const std::vector<std::string> words = words_of_layer(layer.name);
  const auto mentions = [&](std::initializer_list<std::string_view> wanted) {
    return std::ranges::find_first_of(words, wanted) != words.end();
  };
  components_of(layer.image);  // which checks them
  const Channel& first = layer.image.channels[0];
  if (!first.ids.empty()) return ids;
  if (mentions({"id", "ids", "index", "crypto", "cryptomatte"})) return ids;
  if (mentions({"variance"})) return log;
  if (mentions({"albedo"})) return albedo;
  if (mentions({"n", "ng", "nn", "ns", "normal", "normals"})) return normal;
  if (mentions({"p", "position", "uv"})) return linear;
  if (mentions({"depth", "distance"}) || first.name == "Z") return depth;
  return has_colour(layer.image) ? colour : linear;
}

LayerPicture show_layer(const ImageLayer& layer, const LayerView& view) {
  const Image& image = layer.image;
  const LayerMapping mapping = view.mapping.value_or(has_display(view) ? LayerMapping::colour : default_mapping(layer));
  check_view(view, mapping);
  LayerPicture shown{.mapping = mapping, .ranges = choose_ranges(image, mapping, view.range)};
  if (mapping == LayerMapping::colour) {
    shown.picture = has_colour(image) ? show_colour(image, view) : show_colour(as_colour(image), view);
  } else if (view.crop) {
    shown.picture = map_values(crop_image(image, *view.crop), mapping, shown.ranges);
  } else {
    shown.picture = map_values(image, mapping, shown.ranges);
  }
  if (view.zoom != 1) shown.picture = magnify(shown.picture, view.zoom);
  return shown;
}

Picture magnify(const Picture& picture, std::uint32_t zoom) {
  const double side = static_cast<double>(zoom) * std::max(picture.width, picture.height);
  const double pixels = static_cast<double>(zoom) * zoom * picture.width * picture.height;
  if (zoom == 0 || side > max_image_side || pixels > max_image_pixels) {
    throw Error(fmt::format("`LayerView::zoom` {}: give 1 or more, for a picture of at most {} pixels and {} a side",
                            zoom, max_image_pixels, max_image_side));
  }
  check_texels(picture);
  const std::size_t stride = bytes_per_pixel(picture);
  Picture large{picture.width * zoom, picture.height * zoom, picture.has_alpha, {}, picture.exposure};
  large.texels.resize(picture.texels.size() * zoom * zoom);
  for_each_index(large.height, [&](std::size_t y) {
    for (std::size_t x = 0; x < large.width; ++x) {
      std::copy_n(&picture.texels[(y / zoom * picture.width + x / zoom) * stride], stride,
                  &large.texels[(y * large.width + x) * stride]);
    }
  });
  return large;
}

}  // namespace warpath
