// Reading whole files, and replacing files so that a failure never harms the old one.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace warpath {

std::string read_file(const std::filesystem::path& file);

// Throws unless `file` could be written now. Leaves nothing behind.
void require_writable(const std::filesystem::path& file);

// Has `write` fill a new file beside `file`, flushes that to the disk and renames it into place.
void replace_file(const std::filesystem::path& file, const std::function<void(const std::filesystem::path&)>& write);
void replace_file(const std::filesystem::path& file, std::string_view contents);

// The file's extension in lower case, with its dot.
std::string lowercase_extension(const std::filesystem::path& file);

}  // namespace warpath
