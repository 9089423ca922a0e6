#include "host/dataset/output/asset_draft.h"

#include <algorithm>

#include "host/dataset/output/camera_files.h"
#include "host/dataset/output/file_names.h"
#include "host/dataset/output/pictures.h"
#include "host/dataset/world_axes.h"
#include "host/image/codecs/encoders.h"
#include "host/image/gbuffer_channels.h"
#include "host/system/files.h"
#include "host/system/stopwatch.h"

namespace warpath::dataset {
namespace {

// A view is black if the strongest channel of what it covers has a lower mean, in 8-bit codes.
constexpr std::uint64_t black_level = 4;

struct ViewFlags {
  bool blank, black, clipped;
};

ViewFlags flags_of(const ViewPixels& pixels, const Intrinsics& size, bool is_transparent) {
  const auto rgba = pixels.arrays.at("rgba").as<const std::uint8_t>();
  const auto ids =
      is_transparent ? std::span<const std::uint32_t>() : pixels.arrays.at("instance").as<const std::uint32_t>();
  std::uint64_t covered = 0;
  std::uint64_t brightness = 0;
  bool clipped = false;
  for (std::size_t y = 0, pixel = 0; y < size.height; ++y) {
    for (std::size_t x = 0; x < size.width; ++x, ++pixel) {
      const std::uint8_t* texel = &rgba[4 * pixel];
      if (is_transparent ? texel[3] == 0 : ids[pixel] == 0) continue;
      ++covered;
      brightness += std::max({texel[0], texel[1], texel[2]});
      clipped |= x == 0 || y == 0 || x + 1 == size.width || y + 1 == size.height;
    }
  }
  return {covered == 0, brightness < black_level * covered, clipped};
}

void turn_to_z_up(std::span<float> vectors) {
  for (std::size_t at = 0; at < vectors.size(); at += 3)
    std::ranges::copy(to_z_up(Float3{vectors[at], vectors[at + 1], vectors[at + 2]}), &vectors[at]);
}

std::string encode_layer(std::span<const std::byte> bytes, NpyType type, const Intrinsics& size) {
  const std::size_t channels = bytes.size() / 4 / size.width / size.height;
  std::vector<std::size_t> shape{size.height, size.width};
  if (channels > 1) shape.push_back(channels);
  return encode_npy(bytes, type, shape);
}

}  // namespace

AssetDraft::AssetDraft(const DatasetRequest& request, std::filesystem::path folder, AssetResult result,
                       std::vector<View> views, InstanceBoxes boxes)
    : request_(request),
      folder_(std::move(folder)),
      views_(std::move(views)),
      boxes_(std::move(boxes)),
      result_(std::move(result)) {
  result_.views = static_cast<std::uint32_t>(views_.size());
}

void AssetDraft::write(const std::string& name, std::string_view contents) const {
  try {
    replace_file(folder_ / name, contents);
  } catch (const std::exception& failure) {
    throw WriteFailure(failure.what());
  }
}

void AssetDraft::write_geometry(const Normalization& normalization, const std::string& mesh) const {
  std::error_code error;
  std::filesystem::create_directories(request_.colmap ? folder_ / "sparse/0" : folder_, error);
  if (error) {
    throw WriteFailure(
        fmt::format("{}: writing failed ({}); check the disk's free space", folder_.string(), error.message()));
  }
  for (const auto& [name, contents] : encode_cameras(request_, views_, normalization)) write(name, contents);
  if (!mesh.empty()) write("mesh.ply", mesh);
}

void AssetDraft::write_layers(const std::string& stem, const Intrinsics& size, const ViewPixels& pixels) const {
  for (const GBufferLayer layer : request_.settings.gbuffer) {
    using enum GBufferLayer;
    const ViewArray& array = pixels.arrays.at(name_of(layer));
    if (request_.z_up_world && (layer == position || layer == normal || layer == geometric_normal))
      turn_to_z_up(array.as<float>());
    const NpyType type = holds_ids(layer) ? NpyType::int32 : NpyType::float32;
    write(stem + suffix_of(layer), encode_layer(array.as<const std::byte>(), type, size));
  }
  for (const Layer layer : request_.settings.layers) {
    std::vector<float> values = interleave(*pixels.image, layer);
    if (request_.z_up_world && (layer == Layer::position || layer == Layer::normal)) turn_to_z_up(values);
    write(stem + suffix_of(layer), encode_layer(std::as_bytes(std::span(values)), NpyType::float32, size));
  }
}

void AssetDraft::write_view(std::size_t view, ViewPixels pixels, const std::optional<Denoiser>& denoiser) {
  const Stopwatch stopwatch;
  const Intrinsics& size = views_[view].intrinsics;
  const std::string stem = view_stem(view, views_.size());
  finish_colours(pixels, request_, denoiser);
  const ViewFlags flags = flags_of(pixels, size, request_.settings.transparent);
  for (const DatasetFormat format : request_.formats)
    write(stem + suffix_of(format), encode_picture(format, pixels, size, request_));
  if (!has_pictures(request_) && view == views_.size() / 2)
    write(preview_name, encode_picture(DatasetFormat::png, pixels, size, request_));
  write_layers(stem, size, pixels);
  if (request_.boxes)
    write(stem + boxes_suffix, boxes_.encode(views_[view], pixels.arrays.at("instance").as<const std::uint32_t>()));

  const std::scoped_lock lock(mutex_);
  const auto number = static_cast<std::uint32_t>(view);
  if (flags.blank) result_.blank_views.push_back(number);
  if (flags.black) result_.black_views.push_back(number);
  if (flags.clipped) result_.clipped_views.push_back(number);
  result_.seconds += stopwatch.seconds();
}

void AssetDraft::add_rendering(const Rendering& rendering, double seconds) {
  const std::scoped_lock lock(mutex_);
  result_.seconds += seconds;
  result_.trace_seconds += rendering.render_seconds;
  for (const std::string& warning : rendering.warnings) {
    if (std::ranges::count(result_.warnings, warning) == 0) result_.warnings.push_back(warning);
  }
}

void AssetDraft::add_seconds(double seconds) {
  const std::scoped_lock lock(mutex_);
  result_.seconds += seconds;
}

void AssetDraft::fail(const std::string& error) {
  const std::scoped_lock lock(mutex_);
  result_.error = result_.asset + ": " + error;
}

AssetResult AssetDraft::result() const {
  const std::scoped_lock lock(mutex_);
  AssetResult result = result_;
  for (auto* views : {&result.blank_views, &result.black_views, &result.clipped_views}) std::ranges::sort(*views);
  return result;
}

}  // namespace warpath::dataset
