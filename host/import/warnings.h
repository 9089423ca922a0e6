// What was repaired, approximated or ignored. Any thread may add a line; the result is sorted and without repeats.
#pragma once

#include <cstdint>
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

  // For Scene::corrections. Call it wherever a file gives another scene than it gave in version 0.1.
  void add_correction(const char* clause) {
    const std::scoped_lock lock(mutex_);
    corrections_.insert(clause);
  }

  std::vector<std::string> lines() const { return {lines_.begin(), lines_.end()}; }
  std::vector<std::string> corrections() const { return {corrections_.begin(), corrections_.end()}; }

 private:
  std::mutex mutex_;
  std::set<std::string> lines_;
  std::set<std::string> corrections_;
};

}  // namespace warpath::import
