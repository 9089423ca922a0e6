#include "host/dataset/output/view_pixels.h"

#include <algorithm>

#include "host/image/display/tone_map.h"
#include "host/image/planes.h"
#include "host/render/frame_setup.h"

namespace warpath::dataset {
namespace {

// Layer::alpha is the model's coverage, but a picture that shows the sky is opaque.
bool changes_on_host(const DatasetRequest& request) {
  return request.denoise || (!request.settings.transparent && request.settings.layers.contains(Layer::alpha));
}

}  // namespace

Settings film_settings(const DatasetRequest& request, Settings settings) {
  if (request.denoise) settings.layers.insert({Layer::albedo, Layer::normal});
  if (!settings.transparent || request.boxes) settings.gbuffer.insert(GBufferLayer::instance);
  return settings;
}

DevelopedViews develop(const Film& film, const DatasetRequest& request) {
  const auto is_float = [](DatasetFormat format) {
    return format != DatasetFormat::png && format != DatasetFormat::jpeg;
  };
  const bool needs_radiance = changes_on_host(request) || std::ranges::any_of(request.formats, is_float);
  std::vector<ViewPixels> views(film.views());
  for (std::size_t view = 0; view < views.size(); ++view) {
    if (request.denoise || !request.settings.layers.empty()) views[view].image = film.image(view);
  }
  return {film.frames({.radiance = needs_radiance, .display = request.display}), std::move(views)};
}

std::vector<ViewPixels> download(DevelopedViews batch) {
  std::vector<ViewPixels> views = std::move(batch.views);
  for (const auto& [name, array] : batch.frames) {
    // It is cleared so that its page faults come before the copy, during which they would hold up the driver.
    const auto all = std::make_shared<std::byte[]>(array.bytes());
    array.copy_to_host(all.get());
    const std::size_t bytes = array.bytes() / views.size();
    for (std::size_t view = 0; view < views.size(); ++view)
      views[view].arrays[name] = {{all, &all[view * bytes]}, bytes};
  }
  return views;
}

void finish_colours(ViewPixels& pixels, const DatasetRequest& request, const std::optional<Denoiser>& denoiser) {
  if (!changes_on_host(request)) return;
  std::optional<Image> denoised;
  if (denoiser) {
    denoiser->add_layer(*pixels.image);
    denoised = denoised_picture(*pixels.image);
  }
  const Image& image = denoised ? *denoised : *pixels.image;
  const auto [red, green, blue] = colour_of(image);
  const Plane alpha = request.settings.transparent ? alpha_of(*pixels.image) : Plane();
  const Plane denoised_alpha = alpha.empty() ? Plane() : alpha_of(image);
  const DisplayTransform transform = DisplayTransform::of(*request.display.exposure, request.display);
  const auto radiance = pixels.arrays.at("radiance").as<Float4>();
  const auto rgba = pixels.arrays.at("rgba").as<std::uint8_t>();
  for (std::size_t pixel = 0; pixel < red.size(); ++pixel) {
    // Masks keep the traced alpha, since the denoiser would spread them.
    const float coverage = alpha.empty() ? 1 : alpha[pixel];
    const float scale = alpha.empty() ? 1 : coverage / std::max(denoised_alpha[pixel], coverage / 2 + 1e-20F);
    const Colour colour{red[pixel] * scale, green[pixel] * scale, blue[pixel] * scale};
    radiance[pixel] = {colour[0], colour[1], colour[2], coverage};
    transform.write(colour, coverage, true, &rgba[4 * pixel]);
  }
}

std::vector<float> interleave(const Image& image, Layer layer) {
  const std::vector<std::string> names = channels_of(Settings{.layers = {layer}});
  const std::size_t channels = names.size() - 3;  // after R, G and B
  std::vector<float> values(count_pixels(image) * channels);
  for (std::size_t i = 0; i < channels; ++i) {
    const Plane plane = plane_of(image, names[3 + i]);
    for (std::size_t pixel = 0; pixel < plane.size(); ++pixel) values[pixel * channels + i] = plane[pixel];
  }
  return values;
}

}  // namespace warpath::dataset
