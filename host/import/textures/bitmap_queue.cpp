#include "host/import/textures/bitmap_queue.h"

#include <algorithm>

#include <tbb/parallel_for.h>

#include "host/image/codecs/codecs.h"
#include "host/import/limits.h"
#include "host/import/textures/shrink.h"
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
  if (const std::optional<std::filesystem::path> file = context_.files.find(folders, name)) {
    const auto [entry, added] = files_.try_emplace(file->lexically_normal());
    if (added) {
      entry->second = add_bytes(file->string(), map_file(*file));
      context_.texture_files.push_back(*file);
    }
    return entry->second;
  }
  if (const auto bitmap = add_tiles(folders, name)) return bitmap;
  context_.warnings.add(fmt::format("texture \"{}\" {}, and is left out; put it beside the model", name,
                                    context_.files.why_absent(name)));
  return std::nullopt;
}

std::optional<std::uint32_t> BitmapQueue::add_tiles(const std::vector<std::filesystem::path>& folders,
                                                    const std::string& name) {
  if (!udim_tile_name(name, 0, 0)) return std::nullopt;
  const std::filesystem::path pattern = folders.front() / name;
  if (const auto entry = files_.find(pattern); entry != files_.end()) return entry->second;
  Atlas atlas{name};
  for (std::uint32_t v = 0; v < udim_rows; ++v) {
    for (std::uint32_t u = 0; u < udim_columns; ++u) {
      const std::optional<std::filesystem::path> file = context_.files.find(folders, *udim_tile_name(name, u, v));
      if (!file) continue;
      const std::uint32_t tile = atlas.tiles.size();
      atlas.tiles.push_back({u, v, tile});
      enqueue({file->string(), map_file(*file), tile}, atlas.waiting);
      context_.texture_files.push_back(*file);
    }
  }
  if (atlas.tiles.empty()) return std::nullopt;
  context_.warnings.add_correction("UDIM textures are read");
  const std::uint32_t index = bitmaps_.size();
  bitmaps_.emplace_back();
  atlases_[index] = std::move(atlas);
  return files_[pattern] = index;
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
  enqueue({std::move(name), std::move(bytes), bitmaps_.size()}, waiting_);
  bitmaps_.emplace_back();
  return bitmaps_.size() - 1;
}

void BitmapQueue::enqueue(Source source, std::vector<Source>& queue) {
  if (const std::optional<std::uint64_t> texels = count_texels(source.bytes.view, source.name)) {
    texel_limit.check(texels_ += *texels);
    note_corrections(source.bytes.view, source.name, context_.warnings);
    queue.push_back(std::move(source));
  } else {
    const UnreadImage unread = why_unread(source.bytes.view);
    context_.warnings.add(
        fmt::format("texture \"{}\" {}, and is left out; {}", source.name, unread.cause, unread.advice));
  }
}

void BitmapQueue::decode_into(std::vector<Source> sources, std::vector<Bitmap>& bitmaps) const {
  const auto decode_one = [&](std::size_t i) {
    const Source source = std::move(sources[i]);
    bitmaps[source.index] = decode_bitmap(source.bytes.view, source.name);
    if (const auto most = context_.options.max_texture_size) shrink_to(*most, bitmaps[source.index]);
  };
  // A task for each image, as their sizes differ widely.
  tbb::parallel_for(std::size_t{0}, sources.size(), decode_one, tbb::simple_partitioner());
}

std::vector<Bitmap> BitmapQueue::decode() {
  decode_into(std::move(waiting_), bitmaps_);
  std::uint64_t atlas_texels = 0;
  for (auto& [index, atlas] : atlases_) {
    std::vector<Bitmap> tiles(atlas.tiles.size());  // freed before the next atlas's are decoded
    decode_into(std::move(atlas.waiting), tiles);
    const Bitmap& made = bitmaps_[index] = make_udim_atlas(atlas.name, atlas.tiles, tiles, context_.warnings);
    texel_limit.check(atlas_texels += std::uint64_t{made.width} * made.height);
  }
  return std::move(bitmaps_);
}

}  // namespace warpath::import
