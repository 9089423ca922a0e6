#include "host/import/textures/bitmap_queue.h"

#include <tbb/parallel_for.h>

#include "host/image/codecs/codecs.h"
#include "host/import/find_file.h"
#include "host/import/limits.h"

namespace warpath::import {

std::optional<std::uint32_t> BitmapQueue::add_file(const std::vector<std::filesystem::path>& folders,
                                                   const std::string& name) {
  for (const std::filesystem::path& folder : folders) {
    const std::optional<std::filesystem::path> file = find_file(folder, name);
    if (!file) continue;
    const auto [entry, added] = files_.try_emplace(file->lexically_normal());
    if (added) {
      entry->second = add_bytes(file->string(), map_file(*file));
      warnings_.add_texture_file(*file);
    }
    return entry->second;
  }
  warnings_.add(fmt::format("texture \"{}\" {}, and is left out; put it beside the model", name, why_absent(name)));
  return std::nullopt;
}

std::uint32_t BitmapQueue::add_bytes(std::string name, SharedBytes bytes) {
  if (const std::optional<std::uint64_t> texels = count_texels(bytes.view, name)) {
    texel_limit.check(texels_ += *texels);
    waiting_.push_back({std::move(name), std::move(bytes), bitmaps_.size()});
  } else {
    warnings_.add(
        fmt::format("texture \"{}\" is in a format that is not read, and is left out; convert it to PNG", name));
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
  return std::move(bitmaps_);
}

}  // namespace warpath::import
