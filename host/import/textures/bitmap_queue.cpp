#include "host/import/textures/bitmap_queue.h"

#include <algorithm>

#include <tbb/parallel_for.h>

#include "host/image/codecs/codecs.h"
#include "host/import/limits.h"
#include "host/system/files.h"

namespace warpath::import {
namespace {

void note_corrections(std::string_view bytes, const std::string& name, Warnings& warnings) {
  const auto starts = [&](std::string_view signature) { return bytes.starts_with(signature); };
  if (std::ranges::any_of(std::array{"BM", "II", "MM", "GIF8", "DDS "}, starts)) {
    warnings.add_correction("BMP, TIFF, GIF and DDS textures are no longer left out");
  } else if (starts("v/1\1") || lowercase_extension(name) == ".tga") {
    warnings.add_correction("the alpha of EXR and TGA textures is read as their formats define it");
  }
}

}  // namespace

std::optional<std::uint32_t> BitmapQueue::add_file(const std::vector<std::filesystem::path>& folders,
                                                   const std::string& name) {
  for (const std::filesystem::path& folder : folders) {
    if (const auto bitmap = find_and_add(folder, name)) return bitmap;
    if (const auto bitmap = add_tiles(folder, name)) return bitmap;
  }
  context_.warnings.add(fmt::format("texture \"{}\" {}, and is left out; put it beside the model", name,
                                    context_.files.why_absent(name)));
  return std::nullopt;
}

std::optional<std::uint32_t> BitmapQueue::find_and_add(const std::filesystem::path& folder, const std::string& name) {
  const std::optional<std::filesystem::path> file = context_.files.find(folder, name);
  if (!file) return std::nullopt;
  const auto [entry, added] = files_.try_emplace(file->lexically_normal());
  if (added) {
    entry->second = add_bytes(file->string(), map_file(*file));
    context_.texture_files.push_back(*file);
  }
  return entry->second;
}

std::optional<std::uint32_t> BitmapQueue::add_tiles(const std::filesystem::path& folder, const std::string& name) {
  if (!udim_tile_name(name, 0, 0)) return std::nullopt;
  if (const auto entry = files_.find(folder / name); entry != files_.end()) return entry->second;
  Atlas atlas{name};
  for (std::uint32_t v = 0; v < udim_rows; ++v) {
    for (std::uint32_t u = 0; u < udim_columns; ++u) {
      if (const auto bitmap = find_and_add(folder, *udim_tile_name(name, u, v))) atlas.tiles.push_back({u, v, *bitmap});
    }
  }
  if (atlas.tiles.empty()) return std::nullopt;
  context_.warnings.add_correction("UDIM textures are read");
  const std::uint32_t index = bitmaps_.size();
  bitmaps_.emplace_back();
  atlases_[index] = std::move(atlas);
  return files_[folder / name] = index;
}

Texture BitmapQueue::bind(std::uint32_t bitmap, Texture texture) const {
  texture.bitmap = bitmap;
  const auto atlas = atlases_.find(bitmap);
  if (atlas == atlases_.end()) return texture;
  const std::array<float, 6> to_atlas = udim_uv_transform(atlas->second.tiles);
  for (std::size_t i = 0; i < 6; ++i) texture.uv_transform[i] *= to_atlas[i < 3 ? 0 : 4];
  texture.uv_transform[2] += to_atlas[2];
  texture.uv_transform[5] += to_atlas[5];
  texture.wrap_u = texture.wrap_v = Wrap::clamp;
  return texture;
}

std::uint32_t BitmapQueue::add_bytes(std::string name, SharedBytes bytes) {
  if (const std::optional<std::uint64_t> texels = count_texels(bytes.view, name)) {
    texel_limit.check(texels_ += *texels);
    note_corrections(bytes.view, name, context_.warnings);
    waiting_.push_back({std::move(name), std::move(bytes), bitmaps_.size()});
  } else {
    const UnreadImage unread = why_unread(bytes.view);
    context_.warnings.add(fmt::format("texture \"{}\" {}, and is left out; {}", name, unread.cause, unread.advice));
  }
  bitmaps_.emplace_back();
  return bitmaps_.size() - 1;
}

std::vector<Bitmap> BitmapQueue::decode() {
  const auto decode_one = [&](std::size_t i) {
    const Source source = std::move(waiting_[i]);
    bitmaps_[source.index] = decode_bitmap(source.bytes.view, source.name);
  };
  // A task for each image, as their sizes differ widely.
  tbb::parallel_for(std::size_t{0}, waiting_.size(), decode_one, tbb::simple_partitioner());
  waiting_.clear();
  std::uint64_t atlas_texels = 0;
  for (const auto& [index, atlas] : atlases_) {
    const Bitmap& made = bitmaps_[index] = make_udim_atlas(atlas.name, atlas.tiles, bitmaps_, context_.warnings);
    texel_limit.check(atlas_texels += std::uint64_t{made.width} * made.height);
  }
  return std::move(bitmaps_);
}

}  // namespace warpath::import
