// Errors for files that are not models, or are incomplete.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <warpath/error.h>

namespace warpath::import {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);

// At most `size` bytes from the start of a file, for checks that must not depend on the memory for all of it.
std::string read_start(const std::filesystem::path& file, std::size_t size);

// Throws if the first bytes show an empty file, a Git LFS pointer, a web page, an archive, or a modelling program's
// native file. `extension` is in lower case.
void refuse_non_model(std::string_view start, const std::string& extension);

// Throws if a file that should be UTF-8 text starts like UTF-16.
void refuse_utf16(std::string_view start);

// Throws if text ends in zero bytes, as an unfinished download into a preallocated file does.
void refuse_zero_tail(std::string_view text);

Error truncated();
Error no_triangles();
Error only_points_and_lines();

}  // namespace warpath::import
