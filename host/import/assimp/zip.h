// Reads files from a ZIP archive in memory, with libzip.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpath::import::assimp {

// The contents of the entries whose names end in `suffix`, as far as they can be read; none if the archive is damaged.
// Throws, before it decompresses anything, if the sizes of all entries add up to more than the limit.
std::vector<std::string> unzip_matching(std::string_view archive, std::string_view suffix);

}  // namespace warpath::import::assimp
