#include "host/import/textures/bitmap_queue.h"

#include <tbb/parallel_for.h>

#include "host/image/codecs/codecs.h"
#include "host/import/find_file.h"
#include "host/import/limits.h"
#include "host/system/files.h"

namespace warpath::import {

std::optional<std::uint32_t> BitmapQueue::add_file(const std::vector<std::filesystem::path>& folders,
                                                   const std::string& name) {
  for (const std::filesystem::path& folder : folders) {
    const std::optional<std::filesystem::path> file = find_file(folder, name);
    if (!file) continue;
    const auto [entry, added] = files_.try_emplace(file->lexically_normal());
    if (added) {
      entry->second = add_bytes(file->string(), read_file(*file));
      warnings_.add_texture_file(*file);
    }
    return entry->second;
  }
  warnings_.add(fmt::format("texture \"{}\" was not found, and is left out; put it beside the model", name));
  return std::nullopt;
}

std::uint32_t BitmapQueue::add_bytes(std::string name, std::string bytes) {
  sources_.push_back({std::move(name), std::move(bytes)});
  return sources_.size() - 1;
}

std::vector<Bitmap> BitmapQueue::decode() {
  std::vector<std::size_t> readable;
  std::uint64_t texels = 0;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    if (const auto count = count_texels(sources_[i].bytes, sources_[i].name)) {
      texels += *count;
      readable.push_back(i);
    } else {
      warnings_.add(fmt::format("texture \"{}\" is in a format that is not read, and is left out; convert it to PNG",
                                sources_[i].name));
    }
  }
  texel_limit.check(texels);

  std::vector<Bitmap> bitmaps(sources_.size());
  tbb::parallel_for(std::size_t{0}, readable.size(), [&](std::size_t i) {
    const Source source = std::move(sources_[readable[i]]);
    bitmaps[readable[i]] = decode_bitmap(source.bytes, source.name);
  });
  return bitmaps;
}

}  // namespace warpath::import
