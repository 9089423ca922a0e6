// Reference-counted bytes, and memory-mapped files.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace warpath {

struct SharedBytes {
  std::string_view view;
  std::shared_ptr<const void> owner;  // null if something else keeps the bytes alive
};

SharedBytes share(std::string bytes);

// As read_file, but a large file is mapped into memory, and must not shrink while it is.
SharedBytes map_file(const std::filesystem::path& file);

}  // namespace warpath
