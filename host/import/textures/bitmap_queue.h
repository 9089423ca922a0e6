// Collects the images that a scene's materials use, so that each is decoded once and all in parallel.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <warpath/bitmap.h>

#include "host/import/warnings.h"
#include "host/system/shared_bytes.h"

namespace warpath::import {

class BitmapQueue {
 public:
  explicit BitmapQueue(Warnings& warnings) : warnings_(warnings) {}

  // Each returns an index into the result of `decode`, and checks the image's header against the limits. A file that is
  // in none of the folders gets a warning instead. An image in an unknown format gets a warning and a bitmap of width
  // 0.
  std::optional<std::uint32_t> add_file(const std::vector<std::filesystem::path>& folders, const std::string& name);
  std::uint32_t add_bytes(std::string name, SharedBytes bytes);

  // Decodes all the images and hands them over. A damaged one is an error.
  std::vector<Bitmap> decode();

 private:
  struct Source {
    std::string name;
    SharedBytes bytes;
    std::size_t index;
  };

  Warnings& warnings_;
  std::vector<Source> waiting_;
  std::vector<Bitmap> bitmaps_;
  std::uint64_t texels_ = 0;
  std::map<std::filesystem::path, std::uint32_t> files_;
};

}  // namespace warpath::import
