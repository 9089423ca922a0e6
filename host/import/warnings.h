// What was repaired, approximated or ignored. Any thread may add a line; the result is sorted and without repeats.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace warpath::import {

class Warnings {
 public:
  void add(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    lines_.insert(line);
  }

  // Adds "what: count", unless the count is 0.
  void add_count(const std::string& what, std::uint64_t count) {
    if (count > 0) add(what + ": " + std::to_string(count));
  }

  // It also gathers the textures that were read, since every reader is given one of these.
  void add_texture_file(const std::filesystem::path& file) {
    const std::scoped_lock lock(mutex_);
    texture_files_.push_back(file);
  }

  const std::vector<std::filesystem::path>& texture_files() const { return texture_files_; }
  std::vector<std::string> lines() const { return {lines_.begin(), lines_.end()}; }

 private:
  std::mutex mutex_;
  std::set<std::string> lines_;
  std::vector<std::filesystem::path> texture_files_;
};

}  // namespace warpath::import
