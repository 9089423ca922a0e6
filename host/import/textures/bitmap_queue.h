// Collects the images that a scene's materials use, so that each is decoded once and all in parallel.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <warpath/scene.h>

#include "host/import/load_context.h"
#include "host/import/textures/udim.h"
#include "host/system/shared_bytes.h"

namespace warpath::import {

class BitmapQueue {
 public:
  explicit BitmapQueue(LoadContext& context) : context_(context) {}

  // Each returns an index into the result of `decode`, and checks the image's header against the limits. A file that
  // is in none of the folders gets a warning instead. An image in an unknown format gets a warning and a bitmap of
  // width 0. A name with "<UDIM>" in it gives an atlas of all its tiles.
  std::optional<std::uint32_t> add_file(const std::vector<std::filesystem::path>& folders, const std::string& name);
  std::uint32_t add_bytes(std::string name, SharedBytes bytes);

  // Sets the texture's bitmap. For an atlas, it also maps the texture's UVs to the tiles.
  Texture bind(std::uint32_t bitmap, Texture texture = {}) const;

  // Decodes all the images and hands them over. A damaged one is an error.
  std::vector<Bitmap> decode();

 private:
  struct Source {
    std::string name;
    SharedBytes bytes;
    std::size_t index;
  };

  struct Atlas {
    std::string name;
    std::vector<UdimTile> tiles;
    std::vector<Source> waiting;
  };

  std::optional<std::uint32_t> add_tiles(const std::vector<std::filesystem::path>& folders, const std::string& name);
  void enqueue(Source source, std::vector<Source>& queue);
  void decode_into(std::vector<Source> sources, std::vector<Bitmap>& bitmaps) const;

  LoadContext& context_;
  std::vector<Source> waiting_;
  std::vector<Bitmap> bitmaps_;
  std::uint64_t texels_ = 0;
  std::map<std::filesystem::path, std::uint32_t> files_;  // and UDIM patterns
  std::map<std::uint32_t, Atlas> atlases_;                // by their bitmaps
};

}  // namespace warpath::import
