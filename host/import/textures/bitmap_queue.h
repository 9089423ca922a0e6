// The images that a scene's materials ask for: gathered first, so that each is decoded once and all in parallel.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <warpath/bitmap.h>

#include "host/import/warnings.h"

namespace warpath::import {

class BitmapQueue {
 public:
  explicit BitmapQueue(Warnings& warnings) : warnings_(warnings) {}

  // Each returns a place in the result of `decode`. A file that is in none of the folders gets a warning instead.
  std::optional<std::uint32_t> add_file(const std::vector<std::filesystem::path>& folders, const std::string& name);
  std::uint32_t add_bytes(std::string name, std::string bytes);

  // An image in an unknown format gets a warning and a bitmap of width 0. A damaged image is an error.
  std::vector<Bitmap> decode();

 private:
  struct Source {
    std::string name;
    std::string bytes;
  };

  Warnings& warnings_;
  std::vector<Source> sources_;
  std::map<std::filesystem::path, std::uint32_t> files_;
};

}  // namespace warpath::import
